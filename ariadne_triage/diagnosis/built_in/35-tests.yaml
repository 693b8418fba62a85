# A test's output can hold any other rule's words, so these stand above the rules for services and packages.

- id: failing_test
  classification: source_defect
  kind: specific
  cause: A test failed.
  advice: Run the failing test at this commit, and fix the code or the test.
  near_miss: 'Tests run: 14, Failures: 0, Errors: 0, Skipped: 1'
  watched:
    '^FAILED \S+::\S': 'FAILED tests/test_cart.py::test_total - assert 11 == 12'
    '^=+ [1-9]\d* failed.* in [\d.]+ ?s': '===== 1 failed, 30 passed in 2.11s ====='
    '^(FAIL|ERROR): \w+ \([\w.]+\)': 'FAIL: test_total (tests.CartTest.test_total)'
    '^\S.* > .* FAILED$': 'CartTest > addsUp() FAILED'
    '<<< (FAILURE|ERROR)!': '[ERROR] shop.CartTest.addsUp -- Time elapsed: 0.02 s <<< FAILURE!'
    'Tests run: \d+, +Failures: ([1-9]|0, Errors: [1-9])': '[ERROR] Tests run: 14, Failures: 0, Errors: 1, Skipped: 0'
    '^\d+ tests? completed, [1-9]\d* failed': '14 tests completed, 1 failed'
    '^--- FAIL: ': '    --- FAIL: TestTotal/empty (0.00s)'
    '^FAIL! -- \d+ Passed': 'FAIL! -- 12 Passed | 1 Failed | 0 Pending | 0 Skipped'
    '^test \S+ \.\.\. FAILED': 'test cart::adds_up ... FAILED'
    '^not ok \d+ [^#]*$': 'not ok 3 adds up'
    '^Tests:? +[1-9]\d* failed': 'Tests:       1 failed, 30 passed, 31 total'
    '^[1-9]\d* (failing|(tests? )?failed)$': '  2 failing'
    'Executed \d+ of \d+ \([1-9]\d* FAILED\)': 'Chrome Headless 120 (Linux): Executed 31 of 31 (1 FAILED) (0.4 secs / 0.3 secs)'
    '^rspec \./\S+:\d+': 'rspec ./spec/cart_spec.rb:12 # Cart adds up'
    '^\d+ (examples?|specs?|tests?|doctests?|runs?), (\d+ \w+, )?([1-9]\d* failures?|0 failures, [1-9]\d* errors?)': '31 runs, 60 assertions, 1 failures, 0 errors, 0 skips'
    '^\d+ scenarios? \(.*\b[1-9]\d* failed': '12 scenarios (1 failed, 11 passed)'
    '^Tests: \d+, Assertions: \d+, (Errors|Failures): [1-9]': 'Tests: 31, Assertions: 60, Failures: 1.'
    '^\[ FAIL [1-9]\d* \| WARN': '[ FAIL 1 | WARN 0 | SKIP 0 | PASS 30 ]'
    '^Failed! +- Failed: +[1-9]': 'Failed!  - Failed:     1, Passed:    30, Skipped:     0, Total:    31'
    '^\d+% tests passed, [1-9]\d* tests? failed': '97% tests passed, 1 tests failed out of 31'
    '^(# (FAIL|ERROR)|Fail): +[1-9]\d*$': '# FAIL:  1'
    '^//\S+ +FAILED in ': '//shop:cart_test      FAILED in 0.4s'
    '^Tests Passed: \d+,? Failed: [1-9]': 'Tests Passed: 30, Failed: 1, Skipped: 0'
    '^Executed \d+ tests?, with [1-9]\d* failures?': '  Executed 31 tests, with 1 failure (0 unexpected) in 0.412 seconds'
  lines:
    '^\S+\.\S.* \[FAIL\]$': '    Shop.CartTests.AddsUp [FAIL]'
    '^\S+\.py::\S+ FAILED': 'tests/test_cart.py::test_total FAILED [ 50%]'
    '^FAILED \((\w+=\d+, )?(failures|errors)=[1-9]': 'FAILED (failures=2)'
    '\*\*\* (\d+ TESTS? )?FAILED \*\*\*': '[info] - adds up *** FAILED ***'
    '^panic: test timed out after': 'panic: test timed out after 10m0s'
    '^WARNING: DATA RACE': 'WARNING: DATA RACE'
    '^test result: FAILED': 'test result: FAILED. 12 passed; 1 failed; 0 ignored'
    '^FAIL +\S+\.(test|spec)\.[cm]?[jt]sx?': ' FAIL  src/cart.test.ts > adds up'
    '^✖ +[1-9]\d* of \d+ failed': '    ✖  1 of 4 failed (25%)     00:41       12       11        1'
    '^#\s+Failed test\b': '#   Failed test ''adds up'''
    '^Failed \S+ \[(< )?\d+ m?s\]': '  Failed Shop.CartTests.AddsUp [12 ms]'
    '^\[  FAILED  \] \S': '[  FAILED  ] Cart.AddsUp (0 ms)'
    '^Test [Cc]ase ''.*'' failed': 'Test Case ''CartTests.testAddsUp'' failed (0.01 seconds)'
    'ERROR: (Address|Leak)Sanitizer: ': '==41==ERROR: AddressSanitizer: heap-use-after-free on address 0x6020'

- id: own_service_unreachable
  classification: source_defect
  kind: specific
  only_at_the_end: true
  cause: The build cannot reach a database or service that it should have started itself.
  advice: Start the service before the tests, wait until it is ready, and check the host and port that they are given.
  near_miss: Connected to db:5432 as shop
  watched:
    '^curl: \((7|28)\) Failed to connect to (localhost|127\.0\.0\.1) ': 'curl: (7) Failed to connect to localhost port 8080 after 0 ms: Connection refused'
  lines:
    '(ECONNREFUSED|ETIMEDOUT) (127\.0\.0\.1|::1):\d': 'Error: connect ECONNREFUSED 127.0.0.1:6379'
    'Connection to \S+:5432 refused': 'org.postgresql.util.PSQLException: Connection to db:5432 refused.'
    '([Ee]rror|Bad): (could not connect to server|connection to server (at|on) .*failed|could not translate host name)': 'psql: error: connection to server at "db" (10.0.0.5), port 5432 failed: Connection timed out'
    '(Can.t connect to (local )?(MySQL )?server (on|through)|Exception: Communications link failure)': 'ERROR 2003 (HY000): Can''t connect to MySQL server on ''db:3306'' (110)'
    'Error: P1001: ': 'Error: P1001: Can''t reach database server at `db:5432`'
    '(Error|error|ERROR|Exception|panic)\b.*:(5432|3306|6379|27017|5672|1433|1521)\b.*([Rr]efused|timed out|timeout)': 'panic: dial tcp db:5432: i/o timeout'
