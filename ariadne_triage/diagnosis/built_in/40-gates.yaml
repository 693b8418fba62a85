# Only lines that say why a tool exits: a summary of findings also appears in green builds. scanners.py weighs those.

- id: semgrep
  classification: quality_gate_semgrep
  kind: specific
  cause: Semgrep has blocking findings.
  advice: Fix the code that the rules point at. Building again will not help.
  near_miss: No blocking findings so exiting with code 0
  watched:
    'Has findings for blocking rules so exiting with code 1': 'Has findings for blocking rules so exiting with code 1'

- id: sonarqube_gate
  classification: quality_gate_sonarqube
  kind: specific
  cause: The project fails its SonarQube quality gate.
  advice: Open the project in SonarQube, and mend the conditions that failed. Building again will not help.
  near_miss: 'INFO: QUALITY GATE STATUS: PASSED'
  watched:
    'QUALITY GATE STATUS: FAILED': 'ERROR: QUALITY GATE STATUS: FAILED - View details on https://sonar.example'
    'quality gate failure': 'ERROR: Pipeline aborted due to quality gate failure: ERROR'
    'Quality gate is ''ERROR''': 'SonarQube task ''AY1'' completed. Quality gate is ''ERROR'''

- id: coverage_too_low
  classification: coverage_or_style_gate
  kind: specific
  cause: Test coverage is under the required level.
  advice: Add tests for the code that changed.
  near_miss: 'Required test coverage of 90% reached. Total coverage: 94.10%'
  watched:
    'Required test coverage of [\d.]+% not reached': 'FAIL Required test coverage of 90% not reached. Total coverage: 84.10%'
    'Coverage failure: total of': 'Coverage failure: total of 84 is less than fail-under=90'
    'coverage threshold for .* not met': 'Jest: "global" coverage threshold for lines (90%) not met: 84.1%'
    'Rule violated for (bundle|package|class)': '[WARNING] Rule violated for bundle shop: lines covered ratio is 0.84, but expected minimum is 0.90'
    'thresholds result: FAILURE': '[JaCoCo plugin] Apply Min/Max thresholds result: FAILURE'
    'is below the expected minimum coverage': 'Line coverage (84.10%) is below the expected minimum coverage (90.00%).'
  lines:
    'ERROR: Coverage for \w+ .* does not meet': 'ERROR: Coverage for lines (84.1%) does not meet global threshold (90%)'
    'Coverage checks have not been met': '[ERROR] Failed to execute goal org.jacoco:jacoco-maven-plugin:0.8.12:check: Coverage checks have not been met.'
    'error : The \w+ \w+ coverage is below the specified': 'coverlet.msbuild.targets(72,5): error : The total line coverage is below the specified 90'

- id: formatting
  classification: coverage_or_style_gate
  kind: specific
  cause: Some files are not formatted as the project requires.
  advice: Run the formatter on your machine, and commit the result.
  near_miss: 33 files would be left unchanged.
  watched:
    '^[1-9]\d* files? would be reformatted': '2 files would be reformatted, 31 files would be left unchanged.'
    '^Code style issues found': '[warn] Code style issues found in 2 files. Run Prettier with --write to fix.'
    'files had format violations': '> The following files had format violations:'
    '^- files were modified by this hook': '- files were modified by this hook'
  lines:
    '^ERROR: .* Imports are incorrectly sorted': 'ERROR: /ws/cart.py Imports are incorrectly sorted and/or formatted.'
    '^Diff in \S+\.rs\b': 'Diff in /ws/src/cart.rs:12:'
    'error (WHITESPACE|IMPORTS|ENDOFLINE|FINALNEWLINE): ': 'Cart.cs(12,5): error WHITESPACE: Fix whitespace formatting.'

- id: style_check
  classification: coverage_or_style_gate
  kind: specific
  cause: A linter found problems.
  advice: Run the linter on your machine, and fix what it names.
  near_miss: '✖ 3 problems (0 errors, 3 warnings)'
  watched:
    '^\[ERROR\].*(You have [1-9]\d* (Checkstyle|PMD) violation|Failed during checkstyle execution|(spot|find)bugs.*failed with \d+ bugs|Too many files with unapproved license)': '[ERROR] Failed to execute goal check on project shop: You have 3 Checkstyle violations.'
    '^✖ \d+ problems? \([1-9]\d* error': '✖ 3 problems (2 errors, 1 warning)'
    '^ESLint found too many warnings': 'ESLint found too many warnings (maximum: 0).'
    '^\[\*\] \d+ fixable with the `--fix`': '[*] 2 fixable with the `--fix` option.'
    '^\d+ files? inspected, [1-9]\d* offenses? detected': '31 files inspected, 2 offenses detected'
    '^FOUND [1-9]\d* ERRORS? .*AFFECTING \d+ LINE': 'FOUND 2 ERRORS AFFECTING 2 LINES'
    '^(\^-*\^? )?SC\d{4}( \((error|warning|info|style)\))?: ': '     ^-- SC2086 (info): Double quote to prevent globbing and word splitting.'
    '^Done linting! Found \d+ violations?, [1-9]\d* serious': 'Done linting! Found 3 violations, 1 serious in 31 files.'
    '^Failed: [1-9]\d* failure\(s\), \d+ warning': 'Failed: 2 failure(s), 0 warning(s) on 12 files.'
    '^standard: Use JavaScript Standard Style': 'standard: Use JavaScript Standard Style'
  lines:
    '^(> )?Execution failed for task ''\S*:(checkstyle|pmd|spotbugs|detekt|ktlint|lint|spotless)\w*''': 'Execution failed for task '':app:checkstyleMain''.'
    '^\S+\.pyi?:\d+:\d+: [A-Z]{1,3}\d{3,4}\b': 'shop/cart.py:12:80: E501 line too long (91 > 79 characters)'
    '^\S+\.go:\d+(:\d+)?: .* \((errcheck|govet|staticcheck|unused|ineffassign|gosimple|revive|gofmt|gofumpt|goimports|gocritic|gosec|lll|misspell)\)$': 'cart/total.go:12:9: Error return value is not checked (errcheck)'
    '^\d+:\d+ +error +\S.* \([a-z-]+\)$': '  12:81     error    line too long (91 > 80 characters)  (line-length)'
    '^\S+\.md:\d+(:\d+)?:? (error )?MD\d{3}': 'README.md:12 MD022/blanks-around-headings Headings should be surrounded by blank lines'

- id: vulnerable_dependency
  classification: dependency
  kind: specific
  only_at_the_end: true
  cause: An audit found a dependency with a known vulnerability.
  advice: Update the dependency that the report names. Building again will not help.
  near_miss: '3 moderate severity vulnerabilities'
  watched:
    '^# npm audit report': '# npm audit report'
    '^Found [1-9]\d* known vulnerabilit': 'Found 2 known vulnerabilities in 1 package'
  lines:
    'dependencies were identified with vulnerabilities that have a CVSS': '[ERROR] One or more dependencies were identified with vulnerabilities that have a CVSS score greater than or equal to ''7.0'':'
    '^error: [1-9]\d* vulnerabilit(y|ies) found': 'error: 1 vulnerability found!'
