# These name only a kind of failure. They answer when no specific rule does, and each forbids a retry.

- id: stale_metrics
  classification: stale_quality_telemetry
  kind: generic
  cause: A check says that the metrics which it reads are old or absent.
  advice: Check the job or exporter that publishes them, and their age in quality_metrics.
  near_miss: Removed 3 stale cache entries
  # No common tool has words for this, so these are only what a team's own script is likely to say.
  lines:
    '\b([Mm]etrics?|[Tt]elemetry)( \S+)? (is|are) (stale|too old)': 'ERROR: metric line_coverage is stale (last sample 3 days ago)'
    '\b[Ss]tale (quality |coverage )?(metrics|telemetry)\b': 'ERROR: gate refused: stale quality telemetry'

- id: trivy_said_to_fail
  classification: quality_gate_trivy
  kind: generic
  cause: The Pipeline says that Trivy's findings failed it.
  advice: Read Trivy's report, and update what is vulnerable. Archive it as JSON to have it quoted here.
  near_miss: Trivy found no vulnerabilities
  lines:
    '^(ERROR|FAIL\w*)\b.*[Tt]rivy.*(found|detected).*(vulnerabilit|CRITICAL|HIGH)': 'ERROR: Trivy found 2 CRITICAL vulnerabilities'

- id: process_killed
  classification: storage_or_hardware
  kind: generic
  cause: A process was killed. Most often the kernel did that for memory.
  advice: Look for OOMKilled in the pod's state or the kernel's log, and raise the limit or lower the parallelism.
  near_miss: 'ERROR: script returned exit code 13'
  watched:
    '(exit (code|status|value):?|non-zero code:|\] Error) 137\b': 'ERROR: script returned exit code 137'
    '(^|\d +|signal: )[Kk]illed($|  )': 'script.sh: line 2:    41 Killed                  node build.js'
    'Gradle build daemon disappeared unexpectedly': 'Gradle build daemon disappeared unexpectedly (it may have been killed or may have crashed)'

- id: install_failed
  classification: dependency
  kind: generic
  cause: Dependencies could not be resolved or installed.
  advice: Read the lines above the one quoted for the package, and for why.
  near_miss: Resolving dependencies...
  watched:
    'Could not resolve (dependencies for|all (files|dependencies|artifacts|task dependencies))': '> Could not resolve all files for configuration '':compileClasspath''.'
    '^An error occurred while installing \S+ \(': 'An error occurred while installing pg (1.5.4), and Bundler cannot continue.'
  lines:
    '(Non-resolvable (parent|import) POM|or one of its dependencies could not be resolved|sbt\.\S*ResolveException)': '[FATAL] Non-resolvable parent POM for shop:shop:1.0'
    '^(ERROR: Failed (building wheel|to build)|error: (metadata-generation-failed|subprocess-exited-with-error))': 'ERROR: Failed building wheel for cart'
    '^(npm (ERR!|error) )?gyp ERR! (build|configure) error': 'npm error gyp ERR! build error'
    '^error: (Failed (build )?dependencies|failed to (get|download) )': 'error: Failed build dependencies:'
    '^(Failed to resolve the transaction|E: Sub-process /usr/bin/dpkg returned)': 'E: Sub-process /usr/bin/dpkg returned an error code (1)'
    '^ImportError: cannot import name': 'ImportError: cannot import name ''soft_unicode'' from ''markupsafe'''
    'error NU\d{4}': 'Shop.csproj : error NU1301: Unable to load the service index for source'

- id: check_failed
  classification: coverage_or_style_gate
  kind: generic
  cause: A lint or format task failed.
  advice: Run that task on your machine, and fix what it names.
  near_miss: 'make: *** [Makefile:9: link] Error 1'
  watched:
    '^g?make(\[\d+\])?: \*\*\* \[(\S+ )?[\w-]*(lint|fmt|format|style)[\w-]*\] Error': 'make: *** [Makefile:9: lint] Error 1'
    '^- hook id: ': '- hook id: end-of-file-fixer'
  lines:
    '^npm (ERR!|error) (Failed at the \S+|Lifecycle script) `?(lint|format|prettier)': 'npm error Lifecycle script `lint` failed with error:'

- id: tests_failed
  classification: source_defect
  kind: generic
  cause: The tests failed or could not start, and no test is named.
  advice: Run the tests at this commit. Publish their JUnit XML to have the failures named here.
  near_miss: 'Test Suites: 4 passed, 4 total'
  watched:
    '(There (were failing tests|are test failures)|npm (ERR!|error) Test failed)': '> There were failing tests. See the report.'
    '^Test (Suites:|Files) +[1-9]\d* failed': 'Test Suites: 1 failed, 3 passed, 4 total'
    '^g?make(\[\d+\])?: \*\*\* \[(\S+ )?(check-TESTS|test-suite\.log)\] Error': 'make[2]: *** [Makefile:812: check-TESTS] Error 2'
    'Bad exit status from \S+ \(%check\)': 'error: Bad exit status from /var/tmp/rpm-tmp.Ab12Cd (%check)'
  lines:
    '^(ERROR \S+\.py\b|!+ Interrupted: \d+ errors? during collection)': 'ERROR tests/test_cart.py - KeyError: ''HOME'''
    '^(FAIL\s+\S+\s+[\d.]+s|Result: FAIL|FAILURES!+|\*\* TEST FAILED \*\*|Test Run Failed\.|The following tests FAILED:)$': 'FAIL shop/cart 0.012s'

- id: program_crashed
  classification: source_defect
  kind: generic
  cause: A program crashed, with an error that is most often a mistake in its code.
  advice: Start from the first frame of the trace that is in the project's own code.
  near_miss: 'except KeyError: pass'
  watched:
    ': (line )?\d+: .*([Bb]ad substitution|unbound variable|parameter not set)$': 'script.sh: 2: Bad substitution'
  lines:
    '^(E +|Uncaught )?(Assertion|Attribute|Name|Type|Reference|Index|Key|UnboundLocal|ZeroDivision|NoMethod)Error(:|$| \[)': 'TypeError: Cannot read properties of undefined (reading ''total'')'
    '^Exception in thread "main" java\.lang\.(NullPointer|ClassCast|\w*IndexOutOfBounds)Exception': 'Exception in thread "main" java.lang.NullPointerException'
    '^(panic: runtime error: |thread ''.*'' .*panicked at |(PHP )?Fatal error: +Uncaught )': 'panic: runtime error: index out of range [3] with length 3'
    '(Segmentation fault|Aborted) +\(core dumped\)': 'script.sh: line 2:    41 Segmentation fault      (core dumped) ./cart'

- id: build_failed
  classification: source_defect
  kind: generic
  cause: A step failed on the project's code or its build files.
  advice: Run that step at this commit, and start from its first error.
  near_miss: 'CMake Warning at CMakeLists.txt:12 (message):'
  watched:
    'Bad exit status from \S+ \(%(prep|conf|build|install)\)': 'error: Bad exit status from /var/tmp/rpm-tmp.Ab12Cd (%build)'
    '^on \S+\.tf line \d+, in ': '│   on main.tf line 12, in resource "queue" "cart":'
    '^(> )?Compilation (failed; see|error\. See) ': '> Compilation failed; see the compiler error output for details.'
  lines:
    'MissingContextVariableException: Required context': 'org.jenkinsci.plugins.workflow.steps.MissingContextVariableException: Required context class hudson.FilePath is missing'
    'MultipleCompilationErrorsException: startup failed': 'org.codehaus.groovy.control.MultipleCompilationErrorsException: startup failed:'
    '^\[ERROR\] COMPILATION ERROR': '[ERROR] COMPILATION ERROR :'
    '^(CMake Error\b|configure: error: |\S*meson\.build:\d+:\d+: ERROR: |ninja: build stopped: subcommand failed)': 'CMake Error at CMakeLists.txt:12 (add_executable):'
    '(collect2|clang\S*): error: (ld returned|linker command failed)': 'collect2: error: ld returned 1 exit status'
    '^(Execution failed for task ''\S*:compile\w*''|\*\* BUILD FAILED \*\*|error during build:)': 'Execution failed for task '':app:compileKotlin''.'

- id: unexplained_error
  classification: unknown
  kind: generic
  cause: No rule knows this failure.
  advice: Start from the lines quoted here.
  near_miss: '0 errors, 2 warnings'
  watched:
    '^g?make(\[\d+\])?: \*\*\* .*Error \d+$': 'make: *** [Makefile:2: all] Error 1'
  lines:
    '^(\*\* \(\S+\) |[✗✘✕✖❌] |\[[!-]\] |An error occurr?ed )': '** (throw) the widget does not fit'
    '\s(ERROR|Error): +\S': 'checker 3.0 | Error: the widget does not fit'
    '(?i:\b[1-9]\d* (errors?|failures?|failed)\b|\bfailed:? [1-9]\d*(,|$))': 'widgets: 75 passed, 8 failed'
    ': No such file or directory$': 'cat: widget.txt: No such file or directory'
    '^(\S+: |npm )?(fatal )?(ERROR|Error|error|FATAL|Fatal|fatal|FAIL|FAILED|FAILURE|panic|ERR!)(:| \S|!)': 'ERROR: the widget does not fit'
    '^(\[(ERROR|error|FATAL|FAIL)\]|E:) +\S': '[ERROR] the widget does not fit'
    '^(Caused( by)?: )?([\w$]+(\.|::))*\w*(\wError|Exception)(: |$)': 'shop.WidgetException: it does not fit'
    '^(Traceback \(most recent|Exception in thread )': 'Traceback (most recent call last):'
    ' FAILED$': 'widget check FAILED'
