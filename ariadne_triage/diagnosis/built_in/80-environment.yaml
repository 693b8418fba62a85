# These lines often stand harmless in a build that fails for another reason, so they are tried late.

- id: sonarqube
  classification: quality_gate_sonarqube
  kind: specific
  cause: The SonarQube analysis failed, so its quality gate was not checked.
  advice: Check the scanner's settings and the server's address.
  near_miss: 'INFO: ANALYSIS SUCCESSFUL, you can find the results at https://sonar.example'
  watched:
    'SonarQube server .* can not be reached': 'ERROR: SonarQube server [https://sonar.example] can not be reached'
    'No previous SonarQube analysis found': 'java.lang.IllegalStateException: No previous SonarQube analysis found on this pipeline execution.'
    'Failed to execute goal org\.sonarsource': '[ERROR] Failed to execute goal org.sonarsource.scanner.maven:sonar-maven-plugin:4.0:sonar'
    'Error during Sonar(Qube )?Scanner execution': 'ERROR: Error during SonarScanner execution'
  lines:
    'Execution failed for task ''\S*:sonar(qube)?''': 'Execution failed for task '':sonar''.'

- id: tool_missing
  classification: dependency
  kind: specific
  only_at_the_end: true
  cause: A tool is not installed on the agent.
  advice: Add it to the agent's image, or run the stage on an agent that has it.
  near_miss: 'checking for cache: entry: not found'
  watched:
    ': command not found$': 'script.sh: line 2: helm: command not found'
    '(sh|: (line )?\d+): [\w.+/-]+: not found$': '/ws/app@tmp/durable-1f/script.sh: 2: helm: not found'
    'is not recognized as (an internal or external command|(the|a) name of a cmdlet)': '''mvn'' is not recognized as an internal or external command,'
    'executable file not found in [$%]PATH': 'exec: "gcc": executable file not found in $PATH'
    '^g?make(\[\d+\])?: [\w.+/-]+: (Command not found|No such file or directory)$': 'make: protoc: No such file or directory'
    '^(/usr/bin/)?env: \S+: No such file or directory': '/usr/bin/env: ‘node’: No such file or directory'
    '(?i:no acceptable C compiler)': 'error: no acceptable C compiler found in $PATH'
    '^docker: (''\w+'' is not a docker command|unknown command)': 'docker: ''compose'' is not a docker command.'
  lines:
    'Cannot run program "[^"]+".*error=2,': 'java.io.IOException: Cannot run program "docker": error=2, No such file or directory'
    '^error: (linker `\S+` not found|command ''\S+'' failed: No such file)': 'error: linker `cc` not found'
    'JAVA_HOME (is not set and|is set to an invalid|environment variable is not defined)': 'ERROR: JAVA_HOME is not set and no ''java'' command could be found in your PATH.'

- id: docker_daemon_missing
  classification: dependency
  kind: specific
  only_at_the_end: true
  cause: The agent has no Docker daemon that answers.
  advice: Start the daemon or its sidecar and check DOCKER_HOST, or run the stage on an agent that has one.
  near_miss: Sending build context to Docker daemon  2.048kB
  lines:
    'Cannot connect to the Docker daemon': 'Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?'
    'Could not find a valid Docker environment': 'java.lang.IllegalStateException: Could not find a valid Docker environment.'

- id: not_executable
  classification: source_defect
  kind: specific
  only_at_the_end: true
  cause: A script cannot be run.
  advice: Check its path, and commit it with `git update-index --chmod=+x` and with Unix line ends.
  near_miss: 'find: ''/root'': Permission denied'
  watched:
    ': (line )?\d+: \./[\w./-]+: Permission denied$': 'script.sh: 1: ./gradlew: Permission denied'
    ': bad interpreter: ': './build.sh: /bin/bash^M: bad interpreter: No such file or directory'
    ': (line )?\d+: \S+\.sh: No such file or directory$': 'script.sh: line 1: ./ci/build.sh: No such file or directory'

- id: revision_missing
  classification: unknown
  kind: specific
  cause: The repository does not hold what the job asks for.
  advice: Check the job's repository address and branch, and that everything was pushed.
  near_miss: Checking out Revision 0a1b2c3 (origin/main)
  watched:
    'Couldn.t find any revision to build': 'ERROR: Couldn''t find any revision to build. Verify the repository and branch configuration for this job.'
    '[Cc]ouldn.t find remote ref ': 'fatal: couldn''t find remote ref refs/heads/gone'
    'fatal: (repository ''.*'' not found|Remote branch \S+ not found|reference is not a tree|remote error: upload-pack: not our ref)': 'fatal: repository ''https://git.example/ap.git/'' not found'
    'Object does not exist on the server': 'Error downloading object: logo.png: [404] Object does not exist on the server'

- id: merge_conflict
  classification: source_defect
  kind: specific
  only_at_the_end: true
  cause: The branch does not merge into its target.
  advice: Merge or rebase on your machine, resolve the conflict, and push.
  near_miss: Merge made by the 'ort' strategy.
  watched:
    '^(stdout: )?CONFLICT \([\w/]+\): ': 'CONFLICT (content): Merge conflict in src/cart.py'

- id: left_over_state
  classification: unknown
  kind: specific
  only_at_the_end: true
  cause: Something that an earlier or a concurrent build left on the agent is in the way.
  advice: Remove it, clean up in a `post` block, and give each build its own names and ports.
  near_miss: Container cart-db-1 Started
  lines:
    'container name "[^"]+" is already in use': 'docker: Error response from daemon: Conflict. The container name "/cart" is already in use by container "0a1b".'
    '(port is already allocated|bind: address already in use|listen EADDRINUSE)': 'Error response from daemon: Bind for 0.0.0.0:8080 failed: port is already allocated'
    'Unable to create ''.*\.lock'': File exists': 'fatal: Unable to create ''/ws/.git/index.lock'': File exists.'
    '^error: Your local changes to the following files would be overwritten': 'error: Your local changes to the following files would be overwritten by checkout:'

- id: package_manager_locked
  classification: unknown
  kind: specific
  only_at_the_end: true
  cause: Another process on the agent holds apt's lock, most often an automatic upgrade or a concurrent build.
  advice: Have apt wait with `-o DPkg::Lock::Timeout=300`, switch off automatic upgrades, or put the package in the agent's image.
  near_miss: 'Waiting for cache lock: Could not get lock /var/lib/dpkg/lock-frontend.'
  watched:
    '^E: Could not get lock /var/': 'E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 812 (apt-get)'

- id: checkout_too_slow
  classification: unknown
  kind: specific
  cause: Git was still at work when the checkout's time limit stopped it.
  advice: Make the clone shallow, use a reference repository, or raise the timeout in the checkout's clone options.
  near_miss: ' > git fetch origin # timeout=10'
  lines:
    '^ERROR: Timeout after \d+ minutes': "ERROR: Timeout after 10 minutes\nReceiving objects:  63% (6300/10000)"
  needs: '(Receiving objects|Resolving deltas|Updating files): +\d\d?%|remote: (Enumerating|Counting|Compressing) objects'

- id: script_vanished
  classification: unknown
  kind: specific
  cause: Jenkins lost track of the step's script, which was killed or stalled. The agent itself stayed connected.
  advice: Look for a kill or a restart in the agent's container, and for a slow workspace volume. The script may still be running.
  near_miss: 'wrapper script finished'
  watched:
    '^wrapper script does not seem to be touching the log file': 'wrapper script does not seem to be touching the log file in /ws/app@tmp/durable-1f'
  unless: 'Agent was removed|ChannelClosed|Evicted|evicted|was deleted|offline|agent to come back'

- id: host_unknown
  classification: unknown
  kind: specific
  only_at_the_end: true
  cause: DNS answered that a host's name does not exist.
  advice: Correct the name, or run the stage on an agent whose DNS knows it.
  near_miss: 'dial tcp: lookup images.example: Temporary failure in name resolution'
  watched:
    '(Name or service not known|nodename nor servname provided)': 'ssh: Could not resolve hostname gti.example: Name or service not known'
  lines:
    'lookup \S+( on \S+)?: no such host': 'Error response from daemon: dial tcp: lookup imagez.example: no such host'
    '(getaddrinfo|npm (ERR!|error) code) ENOTFOUND': 'npm error code ENOTFOUND'

- id: download_missing
  classification: dependency
  kind: specific
  only_at_the_end: true
  cause: A file that the build downloads is not at its address.
  advice: Correct the address or the version in it.
  near_miss: 'curl: (22) The requested URL returned error: 503'
  watched:
    '^curl: \(22\) .*error: 4(04|10)': 'curl: (22) The requested URL returned error: 404'
  lines:
    '^ERROR 404: Not Found': 'ERROR 404: Not Found.'

- id: results_missing
  classification: unknown
  kind: specific
  cause: Jenkins found none of the files that it should publish, so an earlier command did not write them.
  advice: Look for an earlier failure in the stage, and then check the step's glob.
  near_miss: Recording test results
  lines:
    '^ERROR: .*No (artifacts found that match|files included in stash)': 'ERROR: No artifacts found that match the file pattern "dist/*.whl". Configuration error?'

- id: time_limit
  classification: unknown
  kind: specific
  cause: The build ran into its own time limit.
  advice: See which command was still running, and whether it hangs or is only slow.
  near_miss: Timeout set to expire in 30 min
  watched:
    '^Timeout has been exceeded': 'Timeout has been exceeded'
    '^Build timed out \(after': 'Build timed out (after 30 minutes). Marking the build as failed.'
    '(Pod|Job) was active (on the node )?longer than (the )?specified deadline': 'ci/app-x7k2p Pod just failed (Reason: DeadlineExceeded, Message: Pod was active on the node longer than the specified deadline)'
