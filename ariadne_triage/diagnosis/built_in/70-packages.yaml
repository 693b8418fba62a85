- id: index_unreachable
  classification: dependency
  kind: specific
  cause: pip could not reach its index, and so reports packages as missing.
  advice: Check the index's address, the proxy and DNS, and then build again.
  near_miss: 'WARNING: Retrying (Retry(total=4, connect=None)) after connection broken by ''ReadTimeoutError'': /simple/cart/'
  watched:
    '^WARNING: Retrying \(Retry\(total=0,.*after connection broken': 'WARNING: Retrying (Retry(total=0, connect=None)) after connection broken by ''NewConnectionError'': /simple/cart/'

- id: package_lists_unreachable
  classification: dependency
  kind: specific
  cause: apt or apk could not fetch a repository's list of packages, and so reports packages as missing.
  advice: Check the mirror, the proxy and DNS, and then build again. Doubt the package's name only if every list was fetched.
  near_miss: 'E: Unable to correct problems, you have held broken packages.'
  watched:
    '^E: (Unable to locate package |Package \S+ has no installation candidate)': "W: Failed to fetch http://apt.example/InRelease  Temporary failure resolving 'apt.example'\nE: Unable to locate package cart"
    '^ERROR: (unable to select packages|unsatisfiable constraints)': "WARNING: fetching https://apk.example/main: temporary error (try again later)\nERROR: unable to select packages:"
  needs: '^(W: Failed to fetch .*(Temporary failure|Could not (resolve|connect)|Unable to connect|timed out|Connection failed| (429|50[0234]) )|WARNING: .*: (temporary error \(try again later\)|network error|DNS lookup error))'

- id: channel_unreachable
  classification: dependency
  kind: specific
  only_at_the_end: true
  cause: conda could not connect to a channel. It has the same words for a wrong address, a proxy and an outage.
  advice: Check the channel's address, the proxy, its certificate and DNS, and then build again.
  near_miss: 'CondaHTTPError: HTTP 503 SERVICE UNAVAILABLE for url <https://packages.example/noarch/repodata.json>'
  lines:
    '^CondaHTTPError: HTTP 000 ': 'CondaHTTPError: HTTP 000 CONNECTION FAILED for url <https://packages.example/noarch/repodata.json>'

- id: download_failure_cached
  classification: dependency
  kind: specific
  cause: Maven remembers that a download failed in an earlier build, and did not try it again.
  advice: Run Maven with `-U`, or delete the artifact's `.lastUpdated` files on the agent. A plain rebuild fails in the same way.
  near_miss: '[WARNING] Failure to transfer shop:cart/maven-metadata.xml from https://packages.example was cached in the local repository'
  watched:
    '^\[(ERROR|FATAL)\].*(Failure to transfer \S+ from \S+ was cached|failed to transfer from \S+ during a previous attempt|Original error: Could not transfer)': '[ERROR] Failure to transfer shop:cart:jar:1.0 from https://packages.example was cached in the local repository'

- id: dependency_conflict
  classification: dependency
  kind: specific
  cause: No set of versions meets all the requirements.
  advice: Loosen or update one of the requirements that the resolver names.
  near_miss: npm warn ERESOLVE overriding peer dependency
  watched:
    'npm (ERR!|error) code ERESOLVE': 'npm error code ERESOLVE'
    'version solving failed': 'So, because shop depends on cart (^9.0), version solving failed.'
    '^(Bundler could|Could) not find compatible versions': 'Bundler could not find compatible versions for gem "rack":'
    '^Your requirements could not be resolved': 'Your requirements could not be resolved to an installable set of packages.'
    '^(- |Problem( \d+)?: )(conflicting requests|cannot install both|package \S+ .*(conflicts with|none of the providers can be installed))': '  - package cart-2.0-1.noarch requires libcart, but none of the providers can be installed'
    '^file \S+ .*conflicts (with file from package|between attempted installs)': '  file /usr/bin/cart from install of cart-2.0-1.x86_64 conflicts with file from package trolley-1.0-1.x86_64'
  lines:
    '^ERROR: (ResolutionImpossible|Cannot install .* conflicting dependencies)': 'ERROR: ResolutionImpossible: for help read the user guide'
    'No solution found when resolving': '  × No solution found when resolving dependencies:'
    '^error: failed to select a version for': 'error: failed to select a version for the requirement `cart = "^9"`'
    'error NU1(107|605|202)': 'Shop.csproj : error NU1605: Detected package downgrade: Cart from 9.0.0 to 8.0.0'
    '^Dependency convergence error for': '[ERROR] Dependency convergence error for shop:cart:jar:1.0 paths to dependency are:'
    '^E: (Unable to correct problems|Unmet dependencies)': 'E: Unable to correct problems, you have held broken packages.'
    '^(\w+\.)*(UnsatisfiableError|LibMambaUnsatisfiableError|VersionConflict)\b': 'UnsatisfiableError: The following specifications were found to be incompatible'

- id: lock_file_outdated
  classification: dependency
  kind: specific
  cause: The lock file does not agree with the declared dependencies.
  advice: Update the lock file on your machine, and commit it.
  near_miss: Lockfile is up to date, resolution step is skipped
  watched:
    'YN0028: .*lockfile would have been': '➤ YN0028: The lockfile would have been modified by this install, which is explicitly forbidden.'
    'ERR_PNPM_(OUTDATED_LOCKFILE|NO_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)': ' ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with "frozen-lockfile"'
    '^pyproject\.toml changed significantly since': 'pyproject.toml changed significantly since poetry.lock was last generated.'
    '(missing go\.sum entry|updates to go\.mod needed|go: inconsistent vendoring)': 'go: updates to go.mod needed; to update it:'
  lines:
    '`npm ci` (command )?can only install': 'npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.'
    '^error Your lockfile needs to be updated': 'error Your lockfile needs to be updated, but yarn was run with `--frozen-lockfile`.'
    '^error: [Tt]he lock ?file .*needs to be updated': 'error: the lock file /ws/Cargo.lock needs to be updated but --locked was passed'
    'error NU1004': 'Shop.csproj : error NU1004: The packages lock file is inconsistent with the project dependencies.'

- id: checksum_mismatch
  classification: dependency
  kind: specific
  cause: A download does not have the checksum or signature that was expected.
  advice: Find out why it changed before you accept the new one. Clear the agent's cache, or renew the repository's key.
  near_miss: 'cart-1.0.tar.gz: OK'
  watched:
    '^(go: )?verifying .*: checksum mismatch': 'verifying code.example/cart@v1.2.0: checksum mismatch'
  lines:
    'npm (ERR!|error) code EINTEGRITY': 'npm error code EINTEGRITY'
    '^ERROR: THESE PACKAGES DO NOT MATCH THE HASHES': 'ERROR: THESE PACKAGES DO NOT MATCH THE HASHES FROM THE REQUIREMENTS FILE.'
    '^Error: GPG check FAILED': 'Error: GPG check FAILED'
    '^E: The repository .* is not signed': 'E: The repository ''https://apt.example stable InRelease'' is not signed.'

- id: dependency_missing
  classification: dependency
  kind: specific
  cause: A package that the build asks for does not exist.
  advice: Correct its name or version, add its repository, or publish it.
  near_miss: 'Requirement already satisfied: left-pad==1.0'
  watched:
    'No matching distribution found for': 'ERROR: No matching distribution found for left-pad==9.9'
    '^\[(ERROR|FATAL)\].*(Could not find artifact |Failure to find \S+ in |was not found in \S+ during a previous attempt)': '[ERROR] Failed to execute goal on project shop: Could not find artifact shop:cart:jar:9.9 in central'
    '^(> )?Could not find (any (matches|version)|[\w.-]+:[\w.-]+:\S*\.$)': '   > Could not find shop:cart:9.9.'
    '^Plugin \[id: .*\] was not found': 'Plugin [id: ''shop.cart'', version: ''9.9''] was not found in any of the following sources:'
    'npm (ERR!|error) code (E404|ETARGET)': 'npm error code ETARGET'
    'ERR_PNPM_(NO_MATCHING_VERSION|FETCH_404)': ' ERR_PNPM_NO_MATCHING_VERSION  No matching version found for cart@9.9'
    '(no required module provides package|cannot find module providing package|: cannot find package "|invalid version: unknown revision)': 'main.go:4:2: no required module provides package code.example/cart; to add it:'
    '^E: (Unable to locate package |Package \S+ has no installation candidate|Version \S+ for \S+ was not found|Failed to fetch .* 404 |The repository .* (does not have|no longer has) a Release)': 'E: Unable to locate package cartt'
    '(No matching package to install|No match for argument|Error: Unable to find a match|Error: No Package found for):? ': 'No matching package to install: ''cart-devel >= 9'''
    'nothing provides \S': '  - nothing provides libcart.so.9()(64bit) needed by shop-1.0-1.x86_64'
  lines:
    '^(\w+\.)*(PackagesNotFoundError|ResolvePackageNotFound|DistributionNotFound)\b': 'PackagesNotFoundError: The following packages are not available from current channels:'
    '^error (Couldn.t find (any versions for|package) |.*Request failed \\?"404)': 'error Couldn''t find any versions for "cart" that matches "^9.9"'
    '^error: no matching package (named|found)': 'error: no matching package named `cartt` found'
    'error NU110[123]': 'Shop.csproj : error NU1101: Unable to find package Cartt.'
    '^(Bundler::GemNotFound: )?Could not find (gem ''|\S+-\d\S* in (any of the sources|locally installed))': 'Could not find gem ''cartt'' in locally installed gems.'
    '^ERROR: (unable to select packages|unsatisfiable constraints)': 'ERROR: unable to select packages:'
    '^Error: Failed to (query available provider packages|download module)': '│ Error: Failed to query available provider packages'
    '^Error: .*chart "[^"]+" .*not found in ': 'Error: chart "cart" version "9.9.0" not found in https://charts.example repository'

- id: image_missing
  classification: dependency
  kind: specific
  only_at_the_end: true
  cause: An image that the build asks for does not exist, or not for this platform.
  advice: Correct its name or tag, or push it. A private image also looks like this to a client that has not logged in.
  near_miss: Unable to find image 'tools:9' locally
  watched:
    'manifest (for \S+ not found|unknown)': 'Error response from daemon: manifest for tools:9 not found: manifest unknown'
    'failed to (resolve source metadata for|resolve reference|solve:) "?[\w./-]+:[\w.-]+"?: .*not found$': 'ERROR: failed to solve: tools:9: images.example/tools:9: not found'
    '(no matching manifest for \S+ in|no match for platform in) ': 'no matching manifest for linux/arm64 in the manifest list entries'
  lines:
    '(MANIFEST|NAME)_UNKNOWN': 'error building image: GET https://images.example/v2/tools/manifests/9: MANIFEST_UNKNOWN'
    'pull access denied for \S+, repository does not exist': 'Error response from daemon: pull access denied for toolz, repository does not exist or may require ''docker login'''

- id: module_missing
  classification: dependency
  kind: specific
  cause: The code imports a module that is not installed.
  advice: Declare it as a dependency and install it before this step. If it is the project's own, correct the import.
  near_miss: 'Optional module yaml is not installed, skipping'
  watched:
    '(ModuleNotFound|Import)Error: No module named': 'E   ModuleNotFoundError: No module named ''yaml'''
    '^\S*python[\d.]*: No module named': '/usr/bin/python3: No module named pytest'
  lines:
    '^Error( \[ERR_MODULE_NOT_FOUND\])?: Cannot find (module|package) ''[^./]': 'Error: Cannot find module ''express'''
    '(LoadError: cannot load such file|cannot load such file -- \S+ \(LoadError\))': 'LoadError: cannot load such file -- rack'
    '^Can.t locate \S+\.pm in @INC': 'Can''t locate JSON.pm in @INC (you may need to install the JSON module)'
    '^(Error.*: )?there is no package called': 'Error in library(curl) : there is no package called ‘curl’'

- id: version_exists
  classification: source_defect
  kind: specific
  cause: The version or tag that the build would publish already exists.
  advice: Raise the version. Building again will not help.
  near_miss: '3f2a1b9c8d7e: Layer already exists'
  lines:
    '^npm (ERR!|error) code EPUBLISHCONFLICT': 'npm error code EPUBLISHCONFLICT'
    'Repository does not allow updating assets': '[ERROR] Failed to deploy artifacts: 400 Repository does not allow updating assets: releases'
    '^fatal: tag ''.*'' already exists': 'fatal: tag ''v1.2.0'' already exists'
    '^error: crate .* (is already uploaded|already exists)': 'error: crate version `1.2.0` is already uploaded'
