# What a build needs and the agent lacks. These stand above the compilers, which report some of them as errors.

- id: header_or_library_missing
  classification: dependency
  kind: specific
  cause: A header or a library that the code needs is not installed.
  advice: Install its development package where the build runs. If it is the project's own, correct the search path.
  near_miss: 'checking for zlib.h... no'
  watched:
    'fatal error: [\w./+-]+: No such file or directory': 'src/io.c:4:10: fatal error: zlib.h: No such file or directory'
    'fatal error: ''[\w./+-]+'' file not found': 'src/io.c:4:10: fatal error: ''zlib.h'' file not found'
    'ld(\.\w+)?: (error: )?(cannot find|unable to find library|library not found for) -l': '/usr/bin/ld: cannot find -lssl: No such file or directory'
    'error while loading shared libraries: ': './tool: error while loading shared libraries: libffi.so.7: cannot open shared object file'
    'version .GLIBC(XX)?_[\d.]+. not found': 'node: /lib64/libc.so.6: version `GLIBC_2.28'' not found (required by node)'
  lines:
    'error C1083: Cannot open include file': 'io.c(4): fatal error C1083: Cannot open include file: ''zlib.h'''
    '^ImportError: \S+: cannot open shared object': 'ImportError: libGL.so.1: cannot open shared object file'

- id: configure_requirement_missing
  classification: dependency
  kind: specific
  cause: Configuring the build stopped at a requirement that is not installed, or not in the right version.
  advice: Install it where the build runs, and declare it among the build's requirements.
  near_miss: '-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)'
  watched:
    '^Could NOT find \w': '  Could NOT find OpenSSL (missing: OPENSSL_INCLUDE_DIR)'
    '^(A required package was|The following required packages were) not found': '  A required package was not found'
    '^No CMAKE_\w+_COMPILER could be found': '  No CMAKE_CXX_COMPILER could be found.'
    '^CMake [\d.]+ or higher is required': '  CMake 3.25 or higher is required.  You are running version 3.16.3'
    '^Project ERROR: (Unknown module|\S+ development package not found)': 'Project ERROR: Unknown module(s) in QT: svg'
    '^The system library .* required by crate .* was not found': '  The system library `alsa` required by crate `alsa-sys` was not found.'
  lines:
    '^Unable to find the requested Boost libraries': '  Unable to find the requested Boost libraries.'
    '^Could not find a (package configuration file provided by|configuration file for package)': '  Could not find a package configuration file provided by "fmt" with any of'
    'ERROR: (Dependency|Program|C(\+\+)? (shared or static )?(library|header)) .*(not found|failed)': 'meson.build:14:0: ERROR: Dependency "glib-2.0" not found, tried pkgconfig'
    'ERROR: (Unknown compiler|Invalid version of dependency|Automatic wrap-based subproject downloading is disabled)': 'meson.build:1:0: ERROR: Unknown compiler(s): [[''cc'']]'
    '^configure: error: .*(?i:not found|not met|required|requires|missing|(not|cannot|can.t|unable to) (find|locate)|no acceptable|install|need)': 'configure: error: Package requirements (libxml-2.0) were not met:'
    '^Error: pg_config executable not found': 'Error: pg_config executable not found.'
    '^ERROR: dependenc(y|ies) .* not available for package': 'ERROR: dependency ‘curl’ is not available for package ‘shop’'

- id: toolchain_version
  classification: dependency
  kind: specific
  cause: The agent's version of a language or build tool is not one that the project can use.
  advice: Run the stage with the version that the message asks for, or change what the project requires.
  near_miss: 'npm warn EBADENGINE Unsupported engine {'
  watched:
    'Unsupported class file major version \d': '> Unsupported class file major version 65'
    '^(> )?(No matching toolchains found|Cannot find a Java installation|Minimum supported Gradle version is)': '> No matching toolchains found for requested specification: {languageVersion=21}'
    '^go: .*requires go >= ': 'go: go.mod requires go >= 1.23 (running go 1.21.5; GOTOOLCHAIN=local)'
    '^Your Ruby version is .* but your Gemfile': 'Your Ruby version is 3.0.2, but your Gemfile specified 3.3.0'
  lines:
    'UnsupportedClassVersionError: ': 'java.lang.UnsupportedClassVersionError: shop/Main has been compiled by a more recent version'
    '(invalid (target|source) release: |release version \d+ not supported)': '[ERROR] Fatal error compiling: error: release version 21 not supported'
    'npm (ERR!|error) code (EBADENGINE|ENOTSUP)': 'npm error code EBADENGINE'
    '^error .*The engine "\w+" is incompatible': 'error vite@5.0.0: The engine "node" is incompatible with this module.'
    '^ERROR: Package .* requires a different Python': 'ERROR: Package ''shop'' requires a different Python: 3.8.10 not in ''>=3.11'''
    '^error: (package .* requires rustc |rustc \S+ is not supported by)': 'error: package `clap v4.5.0` cannot be built because it requires rustc 1.74 or newer'
    'error NETSDK1045': 'Sdk.targets(166,5): error NETSDK1045: The current .NET SDK does not support targeting .NET 9.0.'
