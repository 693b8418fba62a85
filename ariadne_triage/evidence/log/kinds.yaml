# What a line of a build's output can be. A line has the first kind that one of its patterns matches (RE2).
# `starts` holds at the start of its text, after any indentation and any prefix that Docker, Compose or a logger adds.
# `holds` holds anywhere.

echo:
  starts:
    - '(\+{1,3}|\$) \S'

# The verdict of whatever ran the command. It marks a place, and seldom gives a cause.
exit:
  starts:
    - '(g|mingw32-)?make(\[\d+\])?: \*\*\* .*(Error \d+|Waiting for unfinished)|ninja: build stopped'
    - 'rake aborted'
    - 'The command .*(exited with [1-9]|failed|returned a non-zero code)|Done\. Your build exited with [1-9]'
    - 'Finished: (FAILURE|UNSTABLE|ABORTED)|Failed in branch '
    - '(\[INFO\] )?BUILD FAIL|FAILURE: Build |\*\* (BUILD|TEST|ARCHIVE) FAILED|Build FAILED|FAIL$'
    - '(exit status|Exited with code|error Command failed with exit code|ERROR: Job failed: exit code) [1-9]'
  holds:
    - '" exited with [1-9]\d*\.$'
    - 'script returned exit code|marked build as (failure|unstable)'
    - 'Bad exit status from'
    - 'Process completed with exit code [1-9]'

# What a tool prints after every failure, whatever its cause.
advice:
  starts:
    - 'npm (ERR!|error)( +(Darwin|Linux|Windows_NT|argv|node|npm|errno|Exit status|code ELIFECYCLE|System|cwd|path|command failed|not ok)\b.*| +\S+(debug|_logs)\S*)?$'
    - 'npm (ERR!|error) +(This is (probably|most likely)|Make sure you have|If you (do|need)|not with npm|Tell the author|You can get|Or if that|There is likely|Please include|A complete log|Additional logging|<https|Test failed|Failed at the)'
    - '\[ERROR\]($| (-> )?\[Help \d\]| To see the full stack| Re-run Maven| For more information| After correcting| +mvn <| Please refer to)'
    - '\* (Try:|Get more help)|(> )?(Run with --|Get more help at)|info Visit https'
    - 'For more information about (this|an) error|note: [Rr]un with'
    - 'Deprecated Gradle features|You can use ''--warning-mode|For more on this, |\d+ actionable tasks?: '
    - '\[Incubating\] '
    - 'Stage ".*" skipped due to|Also: +\S*(ErrorAction|CallSiteStackTrace)'

frame:
  starts:
    - '(\[\w+\] +)?at [^ ]+( ?\(.*\)| \[.*\)|:\d+(:\d+)?|, \S+:\d+| in \S+.*)$'
    - 'at [\w$.<>`+ ,\[\]/@-]+\(.*\)( ~?\[.*\]| in .*)?$|\.\.\. \d+ (more|common frames)'
    - 'File ".*", line \d+|(# |from )?\S+:\d+:in [`'']|#\d+ +0x[0-9a-f]+ |\S+\.go:\d+ \+0x|/\S+\.\w+:\d+$'
    - '\d+: +0x[0-9a-f]+ - |\S+:\d+: in (function|main chunk|\w+$)'
    - '--- End of (inner exception )?stack trace|(Stack [Tt]race|stack (backtrace|traceback)|stacktrace):$'
    - 'goroutine \d+ \['

passed:
  starts:
    - '(--- (PASS|SKIP)|=== (RUN|PAUSE|CONT)|ok |PASS\b|SKIP\b|[✓✔√]|\[\+\] |\[ *(OK|PASSED|RUN|SKIPPED) *\])'
    - 'not ok .*# (TODO|SKIP)'
    - 'test result: ok|(\[INFO\] )?BUILD SUCCESS|(Passed!|OK \(\d+ tests)'
  holds:
    - '(\.\.\.? ?|: +| {2})(ok|OK|PASS|passed|skipped|ignored)( \(.*\)| +\[ *\d+%\])?$'
    - ' (PASSED|SKIPPED|XFAIL|STARTED|UP-TO-DATE|NO-SOURCE|SUCCESS|OK)( .{0,20}[\])])?$'
    - 'Failures: 0, Errors: 0|\b0 failures, 0 errors|exited with 0\.$'

test_failure:
  starts:
    # pytest, unittest
    - '_{3,} \S.* _{3,}$|=+ (FAILURES|ERRORS|short test summary info) =+$|(FAILED|ERROR) \S+\.py'
    - '(FAIL|ERROR): \w+ \([\w.]+\)'
    # Maven and others
    - '(\[ERROR\] )?(Failures|Errors|Failed tests|Tests in error|Failed examples|Failing [Tt]ests|failures|Failure):( |$)'
    # Gradle, xUnit, CTest
    - '\[ *(FAIL|FAILED|-) *\] |(FAIL|FAILED):? +\S'
    # Go, Cargo, TAP, Jest, RSpec, Mocha
    - '--- FAIL: |---- \S+ stdout ----|not ok\b|● \S|[✖✗✘✕×❌] *\D|rspec \./\S+:\d|\d{1,3}\) \S|Failure/Error:'
    - 'There (was|were) \d+ (failure|error)s?:|Failed \S+ \[\d|#\s+Failed test|Test [Cc]ase .* failed'
    # testthat, GoogleTest, Vitest, Cucumber
    - '(──|--) (\d+\. )?(Failure|Error)\b|⎯+ Failed (Tests|Suites)|Failing Scenarios:'
  holds:
    # Maven and others
    - '<<< (FAILURE|ERROR)'
    # Gradle, xUnit, CTest
    - ' (FAILED|FAIL|\[FAIL(ED)?\]|\*\*\* FAILED \*\*\*)( +[\[(].*[\])])?$|\*\*\* ?(FAILED|Failed)'
    - '\bfailed (on|at) line \d'
    # testthat, GoogleTest, Vitest, Cucumber
    - ':\d+: Failure$'

# Of a compiler or a linter.
finding:
  starts:
    - 'error\[E\d+\]'
    - '\[(ERROR|error)\] \S+:\[?\d+|e: \S+|WorkflowScript: \d+: |Undefined symbols|CMake Error|\d+:\d+ +error '
    - '[\w./\\-]+\.\w{1,6}:\d+(:\d+)?:? +(\[?[A-Z]{1,4}\d{3,4}\b|[CEFW]: )'
    - '[\w./\\-]+\.(go|py|rb|js|ts|lua):\d+:\d+: [^wWn]|[A-Z]{1,4}\d{3,4} (\[\*\] )?[A-Z`]'
    - 'In \S+ line \d+:$|[Ww]ould reformat|Diff in \S+|\[warn\] Code style issues'
  holds:
    - '\S:\d+(:\d+)?:? +(- )?(fatal |runtime )?([Ee]rror|ERROR)\b|\(\d+(,\d+)*\) ?: (fatal )?error\b'
    - '\berror (TS|CS|MSB|LNK|NU|C)\d{4}'
    - 'COMPILATION ERROR|undefined reference to'

exception:
  starts:
    - '(\[\w+\] +)?(Caused( by)?: |Uncaught |E +)?([\w$]+(\.|::|\\))*\w*(\w(Error|Exception|Failure)|Exception)( \[\w+\])?(: |:?$)'
    - 'Exception in thread|Traceback \(most recent'
    - '(panic|fatal error): |\*\* \([\w.]+\) |Unhandled [Ee]xception'
  holds:
    - 'panicked at|Segmentation fault|core dumped|\w+Sanitizer: |WARNING: DATA RACE|[Aa]ssertion .*failed'

warning:
  starts:
    - '(\[ *)?(WARN(ING)?|[Ww]arn(ing)?|W|DEPRECAT\w+|note|npm (WARN|warn|notice))\b|\d+:\d+ +warning '
  holds:
    - ': ([Ww]arning|note)\b| WARN(ING)? |\w+Warning: '

error:
  starts:
    - '(\[ *|##\[|\*+ |PHP |npm |\w+: )?(ERROR|Error|error|FATAL|Fatal( error)?|fatal|SEVERE|CRITICAL|ERR!|FAILURE)( *\]|:| |$)'
    - 'E: '
    - '(?i)Error (in|from|while|during|building|running|loading|creating) |Execution halted|(Died|Can''t locate) '
    - '(?i)! \S.*\.$'
    - '\* What went wrong:|Execution failed for task|> \[.*\] .*:$|Error response from daemon'
    - '(Failed|Unable|Could not|Cannot|Couldn''t|Can''t) \w'
  holds:
    - ': (fatal )?(error|Error|ERROR|FATAL): '
    # Structured logs, and Kubernetes' klog
    - '(?i)\b(level|lvl|severity)"?[=:] ?"?(error|fatal|panic|critical)\b'
    - '\b[EF][01]\d{3} \d\d:\d\d:\d\d\.\d{6} '
    - '(?i)\b(result|status): (failure|failed|error)\b'

summary:
  holds:
    - '(?i)\b[1-9]\d* (tests? |specs? |examples? |checks? |files? )?(failed|failing|failures?|errors?|problems?|offenses?|violations?)\b'
    - '(?i)\b(failures|failed|errors)[:=]? ?[1-9]'

detail:
  starts:
    - 'E {2,}|> {3}'
    - '(?i)(\[\w+\] +)?(expected|actual|received|but was|got|want|left|right|diff|reason|messages?|error trace)\b'
    - '[\^~ ]*\^[\^~ ]*$|(> )?\d* *\| |--> \S+:\d|@@ .* @@|(---|\+\+\+) \S|[Aa]ssert'
  holds:
    - '(?i)\bexpected\b.*\b(but|to|got|actual)\b'

# A message with a place in a file, which a passing test may print too.
located:
  starts:
    - '[\w./\\-]+\.\w{1,6}(:\d+(:\d+)?:?|\(\d+(,\d+)?\):) +\S'

fault:
  holds:
    - '(?i)not found|no such (file|host|module|image|device)|permission denied|access denied'
    - '(?i)connection (refused|reset)|timed out|no space left|out of memory|\bkilled\b|unauthorized|forbidden'
    - '(?i)\b(failed to|unable to|could not|couldn''t|cannot|can''t|does not exist|no match(ing)? |not installed|nothing provides|terminated|aborted|has failed|failed with)\b'
    - 'CrashLoopBackOff|ImagePullBackOff|OOMKilled|Evicted|No output has been received|exceeded the maximum'
    - ' (ERROR|FATAL) '

progress:
  starts:
    - '(\[\w+\] +)?(Download|Fetch|Install|Compil|Unpack|Collect|Resolv|Prepar|Select|Sett|Extract|Pull|Copy|Generat|Process|Upload|Receiv|Clon|Configur|Link|Build|Us|Add|Creat|Remov|Writ)(ing|ed) '
    - '(Get|Hit|Ign):? ?\d* ?http|checking |Requirement already|remote: |\[ *\d+(%|/\d+| of \d+)\] |[│├└][─ ]'
    - '\[Pipeline\] |travis_|> git |g?make(\[\d+\])?: (Enter|Leav)ing'
    - '> (Task|Configure project) :|:[\w:-]+$'
    - '#\d+ (DONE|CACHED|CANCELED|\[|sha256:|transferring|exporting|extracting|naming|resolve|\.\.\.)'
    - '[0-9a-f]{12}: \w|---> |Step \d+/\d+ :'
    - '(\S+ +)?\S+ +INFO +(\d+ ---|\[)|\S+/\S+ (unchanged|configured|created)$|\[INFO\]($| --- | -{8})'
    - 'Progress \(\d'
  holds:
    - '\b(DEBUG|TRACE)\b'

mention:
  holds:
    - '(?i)(^|[^\w./-])(errors?|fail(s|ed|ure|ures|ing)?|fatal|exception|invalid|missing|unexpected|undefined|denied|refused|broken|mismatch|violation)([^\w./-]|\.?$|\. )'
