# Mistakes in the files that say how to build: Dockerfiles, spec files, POMs and Makefiles.

- id: path_missing
  classification: source_defect
  kind: specific
  cause: A Dockerfile copies a path that is not in its context.
  advice: Correct the path or the build context, and check .dockerignore.
  near_miss: '#7 [3/4] COPY app.jar /app.jar'
  watched:
    'failed to (compute cache key|calculate checksum).*not found': 'ERROR: failed to solve: failed to compute cache key: "/app.jar": not found'
    '^(COPY|ADD) failed: ': 'COPY failed: file not found in build context or excluded by .dockerignore'
  lines:
    '^error building image: .*(failed to get fileinfo|lstat ).*no such file': 'error building image: failed to get fileinfo for /ws/app.jar: lstat /ws/app.jar: no such file or directory'
    '^Error: building at STEP "(COPY|ADD) .*no such file': 'Error: building at STEP "COPY app.jar /": copier: stat: "/app.jar": no such file or directory'

- id: dockerfile_invalid
  classification: source_defect
  kind: specific
  cause: The Dockerfile is missing or cannot be parsed, or an image's name is not valid.
  advice: Check the Dockerfile's path and the line that is named, and that no variable in the tag is empty.
  near_miss: '#1 [internal] load build definition from Dockerfile'
  lines:
    '[Dd]ockerfile parse error': 'ERROR: failed to solve: dockerfile parse error on line 4: unknown instruction: RUNN'
    '(failed to read dockerfile|unable to evaluate symlinks in Dockerfile path|error resolving dockerfile path)': 'ERROR: failed to solve: failed to read dockerfile: open Dockerfile: no such file or directory'
    '(ERROR|docker|Error|invalid argument)\b.*invalid reference format': 'ERROR: invalid tag "shop:": invalid reference format'

- id: patch_rejected
  classification: source_defect
  kind: specific
  cause: A patch no longer applies.
  advice: Rebase the patch on the new sources, or drop it if they now include it.
  near_miss: 'Hunk #1 succeeded at 41 (offset 2 lines).'
  watched:
    '^\d+ out of \d+ hunks? (FAILED|ignored)': '1 out of 2 hunks FAILED -- saving rejects to file cart.c.rej'
  lines:
    '^error: .*: patch does not apply': 'error: src/cart.c: patch does not apply'

- id: rpm_files_mismatch
  classification: source_defect
  kind: specific
  cause: The spec file's %files does not agree with what the build installed.
  advice: Add the files that are named to %files, or remove the entries for those that are no longer installed.
  near_miss: 'warning: File listed twice: /usr/bin/cart'
  lines:
    '^error: Installed \(but unpackaged\) file': 'error: Installed (but unpackaged) file(s) found:'
    '^error: (File|Directory) not found( by glob)?: /': 'error: File not found: /build/BUILDROOT/usr/bin/cart'
    '^error: Empty %files file': 'error: Empty %files file /build/debugsourcefiles.list'

- id: rpm_spec_invalid
  classification: source_defect
  kind: specific
  cause: The spec file is wrong, or names a source that is not there.
  advice: Fix the line that is named, and check the Source entries and the folder given to %setup.
  near_miss: 'warning: line 12: Possible unexpanded macro in: Requires: %{name}'
  watched:
    'rpm-tmp\.\w+: line \d+: (cd: .*No such file|fg: no job control)': '/var/tmp/rpm-tmp.Ab12Cd: line 41: cd: cart-1.0: No such file or directory'
  lines:
    '^error: line \d+: ': 'error: line 12: Unknown tag: Licence: MIT'
    '^error: (Bad (source|file): |File \S+: No such file)': 'error: Bad file: /build/SOURCES/cart-1.0.tar.gz: No such file or directory'
    '^ERROR +\d{4}: file .* contains .*r(un)?path': 'ERROR   0002: file ''/usr/bin/cart'' contains an invalid runpath ''/build/lib'''
    'ERROR: ambiguous python shebang': '*** ERROR: ambiguous python shebang in /usr/bin/cart: #!/usr/bin/python.'

- id: build_file_invalid
  classification: source_defect
  kind: specific
  cause: The build tool cannot find or read its build file, or has no such target.
  advice: Check the step's directory and the target's name, and fix the build file where the message points.
  near_miss: 'make: Nothing to be done for ''all''.'
  watched:
    '^g?make(\[\d+\])?: \*\*\* No (rule to make target|targets specified)': 'make: *** No rule to make target ''tests''.  Stop.'
    '^Task ''.*'' not found in (root )?project': 'Task ''biuld'' not found in root project ''shop''.'
    '^(> )?Could not (compile build file|find method |get unknown property)': '> Could not find method compile() for arguments [shop:cart:1.0]'
    '^go: (go\.mod file not found|errors parsing go\.mod)': 'go: go.mod file not found in current directory or any parent directory'
    '^(No Rakefile found|Don.t know how to build task |Could not locate Gemfile)': 'Don''t know how to build task ''biuld'''
  lines:
    '^\[(ERROR|FATAL)\] .*(there is no POM in this directory|Non-parseable POM|Malformed POM|Unknown lifecycle phase)': '[ERROR] Unknown lifecycle phase "biuld".'
    '^npm (ERR!|error) ([Mm]issing script: |code EJSONPARSE|enoent .*package\.json)': 'npm error Missing script: "biuld"'
    '^ERROR: Could not open requirements file': 'ERROR: Could not open requirements file: [Errno 2] No such file or directory: ''requirements.txt'''
    '^error: (could not find `Cargo\.toml`|failed to parse manifest)': 'error: could not find `Cargo.toml` in `/ws` or any parent directory'
    'error MSB(1003|1009|4025|4057)': 'MSBUILD : error MSB1009: Project file does not exist.'
    '^CMake Error: The source directory .* does not (appear to contain|exist)': 'CMake Error: The source directory "/ws" does not appear to contain CMakeLists.txt.'
