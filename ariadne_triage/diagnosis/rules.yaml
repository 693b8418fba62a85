# The first rule that matches wins, so the narrower cause stands above the wider one.
# A transient rule is tried last, on the final lines of the command that failed. Every line after its match must be in
# its aftermath, because anything else may mean that the command got over the fault and failed for another reason.

- id: aborted_by_person
  classification: unknown
  cause: A person aborted the build.
  advice: Nothing is broken unless whoever aborted it says so.
  signature:
    pattern: '^Aborted by \S'
    example: Aborted by Release Manager
    near_miss: Transaction aborted by deadlock detector

- id: disk_full
  classification: storage_or_hardware
  cause: A disk is full.
  advice: Free space on the agent, in its workspaces and image cache, or give it a larger volume.
  signature:
    pattern: '(?i)no space left on device|disk quota exceeded|not enough space on the disk'
    example: 'cp: error writing ''dist/app.tar'': No space left on device'
    near_miss: 'Filesystem /dev/sda1: 40G of space left on device'

- id: jenkinsfile_invalid
  classification: source_defect
  cause: The Jenkinsfile is wrong.
  advice: Fix the Jenkinsfile or shared library at the place that the message names.
  signature:
    pattern: '^WorkflowScript: \d+: |No such DSL method ''|groovy\.lang\.Missing(Property|Method)Exception|Scripts not permitted to use '
    example: 'WorkflowScript: 12: Expected a step @ line 12, column 9.'
    near_miss: '    at WorkflowScript.run(WorkflowScript:12)'

- id: compile_error
  classification: source_defect
  cause: The code does not compile.
  advice: Fix the first compiler error; later ones often follow from it.
  signature:
    pattern: '\.\w{1,5}:\d+(:\d+)?: (fatal )?error: |^\[ERROR\] \S+\.(java|kt|scala):\[\d+,\d+\]|^error\[E\d{4}\]|error (TS|CS)\d{4}:|^(E +)?(Syntax|Indentation)Error: |^\S+\.go:\d+:\d+: (undefined|syntax error|cannot use)'
    example: 'src/Cart.java:41: error: cannot find symbol'
    near_miss: 'src/Cart.java:41: warning: [deprecation] error() is deprecated'

- id: failing_test
  classification: source_defect
  cause: A test failed.
  advice: Run the failing test at this commit, and fix the code or the test.
  signature:
    pattern: '^FAILED \S+::\S|^(FAIL|ERROR): \w+ \([\w.]+\)|^\S.* > .* FAILED$|<<< (FAILURE|ERROR)!|Tests run: \d+, Failures: ([1-9]|0, Errors: [1-9])|^\s*--- FAIL: |^not ok \d+ [^#]*$|^test \S+ \.\.\. FAILED|^Tests: +[1-9]\d* failed|^rspec \./\S+:\d+|^\s+[1-9]\d* failing$'
    example: FAILED tests/test_cart.py::test_total - assert 11 == 12
    near_miss: 'Tests run: 14, Failures: 0, Errors: 0, Skipped: 1'

# Only a line that says why it exits. Trivy prints none, and a summary of findings also appears in green builds.
- id: semgrep
  classification: quality_gate_semgrep
  cause: Semgrep has blocking findings.
  advice: Fix the code that the rules point at. Building again will not help.
  signature:
    pattern: 'Has findings for blocking rules so exiting with code 1'
    example: Has findings for blocking rules so exiting with code 1
    near_miss: No blocking findings so exiting with code 0

- id: credential_missing
  classification: auth_or_secret
  cause: A credential that the build needs is missing.
  advice: Create it, or correct its id or path, and check that this job's folder can see it.
  signature:
    pattern: 'Could not find credentials entry|unable to read (client-cert|client-key|certificate-authority)|Unable to locate credentials|could not read Username for|no basic auth credentials'
    example: 'ERROR: Could not find credentials entry with ID ''registry'''
    near_miss: using credential registry

- id: access_refused
  classification: auth_or_secret
  cause: A service refused the build's credentials.
  advice: Check that the credential has not expired and has the permission it needs.
  signature:
    pattern: '\b401 Unauthorized|\b403 Forbidden|(Error|returned error:|status code:?|npm (ERR!|error) code) E?40[13]\b|Authentication failed for |Permission denied \(publickey|unauthorized: |requested access to the resource is denied|Error from server \(Forbidden\)|Host key verification failed'
    example: 'fatal: Authentication failed for ''https://git.example/app.git/'''
    near_miss: Downloaded 401 packages

- id: sonarqube
  classification: quality_gate_sonarqube
  cause: The SonarQube analysis or its quality gate failed.
  advice: Open the project in SonarQube. If the scanner itself failed, check its settings and the server's address.
  signature:
    pattern: 'QUALITY GATE STATUS: FAILED|quality gate failure|SonarQube server .* can not be reached|No previous SonarQube analysis found|Failed to execute goal org\.sonarsource|Error during Sonar(Qube )?Scanner execution'
    example: 'ERROR: QUALITY GATE STATUS: FAILED - View details on https://sonar.example'
    near_miss: 'INFO: QUALITY GATE STATUS: PASSED'

- id: coverage_too_low
  classification: coverage_or_style_gate
  cause: Test coverage is under the required level.
  advice: Add tests for the code that changed.
  signature:
    pattern: 'Required test coverage of [\d.]+% not reached|Coverage failure: total of|[Cc]overage threshold for .* not met|Rule violated for (bundle|package|class)|thresholds result: FAILURE'
    example: 'FAIL Required test coverage of 90% not reached. Total coverage: 84.10%'
    near_miss: 'Required test coverage of 90% reached. Total coverage: 94.10%'

- id: style_check
  classification: coverage_or_style_gate
  cause: A style check failed.
  advice: Run the formatter or linter on your machine, and commit the result.
  signature:
    pattern: '\d+ files? would be reformatted|You have \d+ Checkstyle violation|✖ \d+ problems? \([1-9]\d* error|Code style issues found|files had format violations'
    example: 2 files would be reformatted, 31 files would be left unchanged.
    near_miss: 33 files would be left unchanged.

- id: workload_unhealthy
  classification: kubernetes_or_flux
  cause: A workload did not become ready.
  advice: Read the events and logs of its pods. Building again will not mend it.
  signature:
    pattern: 'timed out waiting for the condition|exceeded its progress deadline|CrashLoopBackOff|ImagePullBackOff|(UPGRADE|INSTALLATION) FAILED'
    example: 'error: deployment "cart" exceeded its progress deadline'
    near_miss: deployment "cart" successfully rolled out

- id: cluster_refused
  classification: kubernetes_or_flux
  cause: The cluster could not be reached, or refused a manifest.
  advice: Check the kubeconfig's server, then validate the manifest with a server-side dry run.
  signature:
    pattern: 'Unable to connect to the server: |The connection to the server .* was refused|error: error validating |Kubernetes cluster unreachable|no matches for kind "'
    example: 'Unable to connect to the server: dial tcp 192.0.2.1:6443: i/o timeout'
    near_miss: Kubernetes control plane is running at https://192.0.2.1:6443

- id: dependency_missing
  classification: dependency
  cause: A package or image that the build asks for does not exist.
  advice: Correct its name or version, or publish it.
  signature:
    pattern: 'No matching distribution found for|Could not find artifact |npm (ERR!|error) code (E404|ETARGET|ERESOLVE)|manifest (for \S+ not found|unknown)|failed to (resolve source metadata for|solve:) [\w./-]+:[\w.-]+: .*not found$|Unable to locate package |ModuleNotFoundError: No module named'
    example: 'ERROR: No matching distribution found for left-pad==9.9'
    near_miss: 'Requirement already satisfied: left-pad==1.0'

- id: tool_missing
  classification: dependency
  cause: A tool is not installed on the agent.
  advice: Add it to the agent's image, or run the stage on an agent that has it.
  signature:
    pattern: ': [\w.+/-]+: (command )?not found$|is not recognized as an internal or external command|executable file not found in \$PATH|(?i)no acceptable C compiler'
    example: '/ws/app@tmp/durable-1f/script.sh: 2: helm: not found'
    near_miss: 'cache entry not found'

- id: path_missing
  classification: source_defect
  cause: A Dockerfile copies a path that is not in its context.
  advice: Correct the path or the build context, and check .dockerignore.
  signature:
    pattern: 'failed to (compute cache key|calculate checksum).*not found|COPY failed: '
    example: 'ERROR: failed to solve: failed to compute cache key: "/app.jar": not found'
    near_miss: '#7 [3/4] COPY app.jar /app.jar'

- id: revision_missing
  classification: unknown
  cause: The repository does not hold what the job asks for.
  advice: Check the job's repository address and branch, and that everything was pushed.
  signature:
    pattern: 'Couldn''t find any revision to build|couldn''t find remote ref |fatal: repository ''.*'' not found|Object does not exist on the server'
    example: 'fatal: couldn''t find remote ref refs/heads/gone'
    near_miss: Checking out Revision 0a1b2c3 (origin/main)

- id: time_limit
  classification: unknown
  cause: The build ran into its own time limit.
  advice: See which command was still running, and whether it hangs or is only slow.
  signature:
    pattern: '^Timeout has been exceeded|^Build timed out \(after'
    example: Timeout has been exceeded
    near_miss: Timeout set to expire in 30 min

- id: agent_lost
  classification: transient_infra
  cause: Jenkins lost the agent, or restarted, during the build.
  advice: Build again. If it recurs, look for evictions and restarts.
  signature:
    pattern: '^(ERROR: )?Agent was removed|^((ERROR|FATAL|Caused|Caused by): )?\S*(ChannelClosedException|ClosedChannelException|AgentOfflineException)|^FATAL: Jenkins\.instance is missing'
    example: 'Caused: hudson.remoting.ChannelClosedException: Remote call on agent-7 failed'
    near_miss: '‘agent-7’ is offline'
  aftermath:
    - &jenkins '^(ERROR: )?script returned exit code|^Build step ''.*'' marked build as failure|^Finished: |^Also: |^Suppressed: hudson\.remoting'
    - '^(FATAL: |ERROR: (Step ‘.*’ failed: no workspace|Issue with creating launcher)|(Caused: |Caused by: )?(java\.(io|nio|lang\.IllegalState)|hudson\.remoting|org\.jenkinsci))'

- id: git_unreachable
  classification: transient_infra
  cause: The Git server did not answer.
  advice: Build again. If it recurs, check the Git server and the network to it.
  signature:
    pattern: 'unable to access ''.*'': .*([Tt]imed out|Connection reset|Could not resolve host|returned error: (429|50[234]))|ssh\w*: .*port \d+: Connection timed out|^(stderr: )?(error: RPC failed; (curl (18|28|56|92)|HTTP 50[234])|fatal: early EOF)|^ERROR: Timeout after \d+ minutes'
    example: 'fatal: unable to access ''https://git.example/app.git/'': The requested URL returned error: 503'
    near_miss: 'fatal: unable to access ''https://git.example/app.git/'': The requested URL returned error: 404'
  aftermath:
    - *jenkins
    - &wrappers '^g?make(\[\d+\])?: (\*\*\* |Leaving )|^(-{6,}|CANCELED|\.\.\.)$|^> \[.*\] .*:$|^(Docker|Container)file\S*:\d+$|^\d+ \|( |$)|process ".*" did not complete successfully|^The command ''.*'' returned a non-zero code'
    - '^(ERROR: )?(Error (cloning|fetching) remote repo|Maximum checkout retry attempts reached)|^(Caused by: |Caused: )?hudson\.plugins\.git\.GitException|^std(out|err):$'
    - '^fatal: (Could not read from remote repository|[Tt]he remote end hung up|(fetch-pack: invalid )?index-pack|expected flush|expected ''packfile'')|^fetch-pack: unexpected disconnect|^error: \d+ bytes of body|^Please make sure you have the correct access rights|^and the repository exists'

- id: registry_unreachable
  classification: transient_infra
  cause: An image registry did not answer, or asked for fewer requests.
  advice: Build again. If it recurs, put a mirror in front of the registry.
  signature:
    pattern: '(Error response from daemon|failed to solve|error pulling image|Error: initializing source).*(TLS handshake timeout|i/o timeout|connection reset by peer|Client\.Timeout exceeded|toomanyrequests|50[234] (Bad Gateway|Service Unavailable|Gateway Time-?out))|^toomanyrequests: '
    example: 'Error response from daemon: Get "https://images.example/v2/": net/http: TLS handshake timeout'
    near_miss: 'Error response from daemon: Get "https://images.example/v2/": x509: certificate has expired'
  aftermath: [*jenkins, *wrappers, '^See ''docker run --help''|^Run ''docker run --help''|^View build details: ']

- id: download_interrupted
  classification: transient_infra
  cause: A download broke off, or its server did not answer.
  advice: Build again. If it recurs, check the package mirror and the proxy.
  signature:
    pattern: 'npm (ERR!|error) code (ECONNRESET|ETIMEDOUT|EAI_AGAIN|ESOCKETTIMEDOUT|E429|E50[234])|(Could not transfer artifact|Could not (GET|HEAD) '').*(Connection reset|[Tt]imed out|(status code:?|Return code is:) (429|50[234]))|pip\._vendor\.urllib3\.exceptions\.ReadTimeoutError|^E: Failed to fetch .*(Temporary failure resolving|timed out|50[234] )|^curl: \((18|28|56)\) |^curl: \(22\) .* (429|50[234])\b'
    example: npm error code ECONNRESET
    near_miss: npm error code ELIFECYCLE
  aftermath:
    - *jenkins
    - *wrappers
    - '^npm (notice|(ERR!|error)($| (network|errno|syscall|request to|429 |50[234] |A complete log|\s*\S+/_logs/)))'
    - '^\[ERROR\]($| (-> )?\[Help \d\]| To see the full stack trace| Re-run Maven using| For more information about| After correcting the problems| +mvn <)'
    - '^\* (Try:|Get more help)|^> (Run with --|Get more help|(Read|[Cc]onnect) timed out|Connection reset)|^BUILD FAILED in |^\d+ actionable task|^Deprecated Gradle features|^You can use ''--warning-mode|^For more on this'
    - '^E: (Unable to fetch some archives|Some index files failed)'
