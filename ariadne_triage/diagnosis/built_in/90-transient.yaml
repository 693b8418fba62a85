# A transient rule is tried on the last lines of the command that failed. Every line after its match must be in its
# `aftermath`, because anything else may mean that the command got over the fault and failed for another reason. Its
# `prelude` is the errors with which the same tool leads up to the fault. model/faults.py has what all of them share.
# Where another program could print the same words, `needs` is a line that only this tool prints, and `unless` a command
# or a line that rules the fault out.

- id: pod_evicted
  classification: transient_infra
  kind: specific
  cause: Kubernetes took the agent's pod from its node.
  advice: Build again. If it recurs, give the pod requests that cover what it uses, or keep it off spot nodes.
  near_miss: 'ci/app-x7k2p Pod just failed (Reason: null, Message: null)'
  lines:
    'Pod ((just )?failed \(Reason: |\[Failed\] ?\[)(Evicted|Preempting|NodeShutdown|Shutdown|NodeLost|Terminated)\b': 'ci/app-x7k2p Pod just failed (Reason: Evicted, Message: The node was low on resource: memory.)'
    'Pod was evicted by the Kubernetes Eviction API': 'Pod was evicted by the Kubernetes Eviction API'
  aftermath: &agent
    - '^(FATAL: |ERROR: (Step ‘.*’ (failed: no workspace|aborted due to exception)|Issue with creating launcher|Build step failed with exception|\S+ is offline; cannot|Cannot resume build|Connection was broken)|(Caused: |Caused by: )?(java\.(io\.(IO|EOF)|nio|lang\.(IllegalState|Interrupted))|hudson\.remoting|org\.jenkinsci))'
    - '^(ERROR: )?(Agent was removed|Timeout waiting for agent to come back)|^Agent \S+ was deleted; |^Could not connect to \S+ to send interrupt|^Cannot contact \S+: |^Agent went offline during the build'
    - '^\S+ (seems to be removed or offline|has been removed (or offline )?for )|^- \S+ -- (running|terminated)'
  prelude: ['^ERROR: Failed to launch ']

- id: agent_lost
  classification: transient_infra
  kind: specific
  cause: Jenkins lost the agent, or restarted, during the build.
  advice: Build again. If it recurs, look for evictions and restarts.
  near_miss: '‘agent-7’ is offline'
  lines:
    '^(ERROR: )?Agent was removed': 'Agent was removed'
    '^(ERROR: )?Timeout waiting for agent to come back': 'Timeout waiting for agent to come back'
    '^((ERROR|FATAL|Caused|Caused by): )?(hudson|org\.jenkinsci)\S*(ChannelClosed|RequestAborted|AgentOffline)Exception': 'Caused: hudson.remoting.ChannelClosedException: Remote call on agent-7 failed'
    '^FATAL: java\.nio\.channels\.ClosedChannelException': 'FATAL: java.nio.channels.ClosedChannelException'
    '^((FATAL|Caused|Caused by): )?java\.io\.IOException: (Unexpected termination of the channel|Backing channel .* is disconnected)': 'Caused: java.io.IOException: Unexpected termination of the channel'
    '^\S+ has been removed (or offline )?for .* assuming it is not coming back': 'agent-7 has been removed for 5 min 0 sec; assuming it is not coming back, and terminating node step'
    '^FATAL: Jenkins\.instance is missing': 'FATAL: Jenkins.instance is missing. Read the documentation.'
    '^\S+\.SynchronousResumeNotSupportedException': 'org.jenkinsci.plugins.workflow.steps.SynchronousResumeNotSupportedException: Resume after a restart not supported'
  aftermath: *agent
  # An agent that reports a script's own exit code is still there, so the words were the script's.
  unless: '^(ERROR: )?script returned exit code \d\d?$'

- id: rate_limited
  classification: transient_infra
  kind: specific
  cause: A service asked for fewer requests.
  advice: Build again. If it recurs, log in to the service, or put a mirror or a cache in front of it.
  near_miss: 'Rate limit: 4,212 of 5,000 requests remain'
  lines:
    '^((docker: )?Error|ERROR|error|FATAL)\b.*(toomanyrequests|TOOMANYREQUESTS|(from daemon|failed to solve|docker://|/v2/\S+/(manifests|blobs)/).*429 Too Many Requests)': 'Error response from daemon: toomanyrequests: You have reached your pull rate limit.'
    '^toomanyrequests: ': 'toomanyrequests: Rate exceeded'
    '^(gh: |GraphQL: |HTTP 4(03|29): )(API rate limit (already )?exceeded|You have exceeded a secondary rate limit)': 'HTTP 403: API rate limit exceeded for installation ID 1.'
    '^An error occurred \((Throttling\w*|RequestLimitExceeded|TooManyRequestsException|SlowDown)\)': 'An error occurred (ThrottlingException) when calling the DescribeImages operation (reached max retries: 4): Rate exceeded'
  aftermath: &docker
    - '^(See|Run) ''docker run --help''|^View build details: |^\* .*TOOMANYREQUESTS'
  prelude: &no_image ['^Error( response from daemon)?: No such (object|image): ']
  unless: 'Data limit exceeded|--endpoint-url|calling the Invoke'

- id: git_unreachable
  classification: transient_infra
  kind: specific
  cause: The Git server did not answer.
  advice: Build again. If it recurs, check the repository's address, the Git server and the network to it.
  near_miss: 'fatal: unable to access ''https://git.example/app.git/'': The requested URL returned error: 404'
  lines:
    'unable to access ''.*'': .*([Tt]imed out|after \d{5,} ms: Could( not|n.t) connect|Connection (was )?reset|Empty reply from server|non-properly terminated|returned error: (429|50[0234]))': 'fatal: unable to access ''https://git.example/app.git/'': The requested URL returned error: 503'
    # Git has these words both for a wrong name and for a resolver that is down. A remote is seldom misspelt.
    '^(stderr: )?fatal: unable to access ''.*'': Could not resolve host: [\w-]+\.[\w.-]+': 'stderr: fatal: unable to access ''https://git.example/app.git/'': Could not resolve host: git.example'
    '^(stderr: )?ssh\w*: ((connect to host|Connection to) \S+ port \d+: (Connection|Operation) timed out|Could not resolve hostname \S+ (Temporary failure in name resolution|Try again))': "stderr: ssh: connect to host git.example port 22: Connection timed out\nfatal: Could not read from remote repository."
    '^(stderr: )?(kex|ssh)_exchange_identification: .*Connection (reset|closed)': "kex_exchange_identification: read: Connection reset by peer\nfatal: Could not read from remote repository."
    '^(stderr: )?error: RPC failed; (curl (18|28|56|92)|HTTP 50[234])': 'error: RPC failed; curl 92 HTTP/2 stream 5 was not closed cleanly: CANCEL (err 8)'
    '^(stderr: )?fatal: early EOF': "fatal: early EOF\nfatal: index-pack failed"
    '^ERROR: Timeout after \d+ minutes': "ERROR: Timeout after 20 minutes\nERROR: Error cloning remote repo 'origin'"
  aftermath:
    - '^(ERROR: )?(Error (cloning|fetching) remote repo|Maximum checkout retry attempts reached)|^(Caused by: |Caused: )?hudson\.plugins\.git\.GitException|^std(out|err):$'
    - '^fatal: (Could not read from remote repository|[Tt]he remote end hung up|(fetch-pack: invalid )?index-pack|expected flush|expected ''packfile'')|^fetch-pack: unexpected disconnect|^error: \d+ bytes of body|^Please make sure you have the correct access rights|^and the repository exists|^Connection (reset|closed) by \S+ port \d+$'
    - '^fatal: clone of ''.*'' into submodule path |^Failed to clone ''.*'' a second time'
  needs: 'fatal: (unable to access|Could not read from remote repository)|(index|fetch)-pack|unpack-objects|error: RPC failed; |hudson\.plugins\.git\.|Error (cloning|fetching) remote repo'
  unless: 'repository corruption on the remote side'

- id: registry_unreachable
  classification: transient_infra
  kind: specific
  cause: An image registry did not answer.
  advice: Build again. If it recurs, put a mirror in front of the registry.
  near_miss: 'Error response from daemon: Get "https://images.example/v2/": http: server gave HTTP response to HTTPS client'
  lines:
    '(Error response from daemon|failed to (solve|do request)|error (pulling image|building image|pushing image|checking push permissions)|Error: (initializing source|creating build container|copying system image|writing blob)|failed to download vulnerability DB).*(TLS handshake timeout|i/o timeout|connection reset by peer|Client\.Timeout exceeded|server misbehaving|Temporary failure in name resolution|50[0234] (Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time-?out))': 'Error response from daemon: Get "https://images.example/v2/": net/http: TLS handshake timeout'
    'Error response from daemon: (Get|Head) "?https://\S+/v2/\S* (context deadline exceeded|EOF)': 'Error response from daemon: Get "https://images.example/v2/": context deadline exceeded'
    '^(Get|Head|Put|Post|Patch) "?https://[^/ ]+/v2/("?:|\S+/(blobs|manifests)/).*(TLS handshake timeout|i/o timeout|connection reset by peer|Client\.Timeout exceeded|context deadline exceeded)': 'Put "https://images.example/v2/shop/blobs/uploads/1": net/http: TLS handshake timeout'
    '^received unexpected HTTP status: 50[0234] ': 'received unexpected HTTP status: 503 Service Unavailable'
  aftermath: *docker
  prelude: *no_image
  # The daemon has the same words for its log drivers, volumes and networks.
  needs: '/v2/|/token\b|docker://|[Pp]ull(ing)? |[Pp]ush(ing)? |source metadata|writing blob|vulnerability DB|received unexpected HTTP status'
  # A registry whose name has no dot is most often a container that the build started.
  unless: 'https?://[\w-]+(:\d+)?/v2/'

- id: npm_download
  classification: transient_infra
  kind: specific
  cause: A download by npm, Yarn or pnpm broke off, or its server did not answer.
  advice: &download Build again. If it recurs, check the package mirror, the proxy and DNS.
  near_miss: npm error code ELIFECYCLE
  lines:
    'npm (ERR!|error) code (ECONNRESET|ETIMEDOUT|EAI_AGAIN|ESOCKETTIMEDOUT|ERR_SOCKET_TIMEOUT|EIDLETIMEOUT|E429|E50[0234])$': 'npm error code ECONNRESET'
    '^error (An unexpected error occurred: "|Error: )https?://\S+ .*(ESOCKETTIMEDOUT|ETIMEDOUT|ECONNRESET|EAI_AGAIN|Request failed \\?"(429|50[0234]))': 'error An unexpected error occurred: "https://packages.example/cart-1.0.tgz: ESOCKETTIMEDOUT".'
    '^.?(ERR_PNPM_FETCH_(429|50[0234])|(ERR_PNPM_META_FETCH_FAIL|ECONNRESET|ETIMEDOUT|EAI_AGAIN).* request to .*(ECONNRESET|ETIMEDOUT|EAI_AGAIN|socket hang up))': ' ERR_PNPM_FETCH_503  GET https://packages.example/cart: Service Unavailable - 503'
    '^➤ YN0001: .{0,4}(RequestError|ReadError|TimeoutError): .*(ECONNRESET|ETIMEDOUT|EAI_AGAIN|socket hang up|Timeout awaiting)': '➤ YN0001: │ RequestError: socket hang up'
    '^➤ YN0035: .{0,4}Response Code: (429|50[0234]) ': '➤ YN0035: │   Response Code: 502 (Bad Gateway)'
  aftermath:
    - '^npm (notice|(ERR!|error)($| (network|errno|syscall|request to|Invalid response body|Idle timeout|429 |50[0234] |A complete log|\s*\S+/_logs/)))'
    - '^info (If you think this is a bug|Visit https)|^This error happened while installing'
    - '^➤ YN0000: (└ Completed|(· )?Failed with errors)|^➤ YN0035: .{0,4}Request (Method: GET|URL: )|^at \S+:\d+:\d+$'
  unless: '^\++ npm (run|run-script|test|start|publish)\b|npm notice Publishing to '

- id: jvm_download
  classification: transient_infra
  kind: specific
  cause: A download by Maven or Gradle broke off, or its server did not answer.
  advice: *download
  near_miss: '[ERROR] Could not transfer artifact shop:cart:pom:1.0 from/to mirror: Blocked mirror for repositories'
  lines:
    'Could not transfer (artifact|metadata) .*(Connection reset|[Tt]imed out|Premature end of|Temporary failure in name resolution|failed to respond|(status code:?|status:|Return code is:) (429|50[0234]))': '[ERROR] Failed to execute goal on project shop: Could not resolve dependencies for project shop:shop:jar:1.0: Could not transfer artifact shop:cart:jar:1.0 from/to mirror: Connection reset'
    'Could not (GET|HEAD) ''.*(Connection reset|[Tt]imed out|status code (429|50[0234]))': '> Could not GET ''https://packages.example/cart-1.0.pom''. Received status code 502 from server: Bad Gateway'
    '^> ((Read|[Cc]onnect) timed out$|Connection reset$|Connect to \S+ .*failed: .*timed out|\S+: Temporary failure in name resolution)': "   > Could not GET 'https://packages.example/cart-1.0.pom'.\n      > Read timed out"
    '^Exception in thread "main" java\.io\.IOException: (Downloading from \S+/gradle-\S+\.zip failed: timeout|Server returned HTTP response code: (429|50[0234]) for URL: \S+/gradle-\S+\.zip)': 'Exception in thread "main" java.io.IOException: Downloading from https://files.example/gradle-8.9-bin.zip failed: timeout (10000ms)'
  aftermath:
    - '^Caused by: java\.net\.SocketTimeoutException: '
    - '^\[ERROR\]($| (-> )?\[Help \d\]| To see the full stack trace| Re-run Maven using| For more information about| After correcting the problems| +mvn <)'
    - '^\* (Try:|Get more help)|^(> )?(Run with --|Get more help)|^BUILD FAILED in |^\d+ actionable task|^Deprecated Gradle features|^You can use ''--warning-mode|^For more on this'
  prelude:
    - '^FAILURE: Build (failed|completed) with|^Execution failed for task|^> Task \S+ FAILED|^(> )?Could not (resolve|download|get resource|GET|HEAD|determine the dependencies) '
    - '^\[ERROR\] +(Failed to execute goal on project \S+ Could not (resolve|collect) dependencies|Failed to read artifact descriptor|dependency: |(\[ERROR\] )?Some problems were encountered while processing the POMs|The build could not read|The project \S+ .* has 1 error)'
  needs: 'Could not (transfer|GET|HEAD|get resource|download) |(Downloading from|for URL:) \S+/gradle-\S+\.zip'
  # Maven quotes the `Original error` of a failure that it has cached, and the cut in a long line can hide the rest.
  unless: 'Failed to deploy (artifacts|metadata)|Original error: |….{0,16}Could not transfer'

- id: python_download
  classification: transient_infra
  kind: specific
  cause: A download by pip, uv or conda broke off, or its server did not answer.
  advice: *download
  near_miss: 'urllib3.exceptions.ReadTimeoutError: HTTPSConnectionPool(host=''api.example'', port=443): Read timed out.'
  lines:
    '^pip\._vendor\.urllib3\.exceptions\.(ReadTimeoutError|ProtocolError)': 'pip._vendor.urllib3.exceptions.ReadTimeoutError: HTTPSConnectionPool(host=''packages.example'', port=443): Read timed out.'
    '^ERROR: Could not install packages due to an (OS|Environment)Error: .*(timed out|Connection (reset|broken)|Temporary failure in name resolution|too many (429|50[0234]) error)': 'ERROR: Could not install packages due to an OSError: (''Connection broken: IncompleteRead(12 bytes read)'')'
    '^ERROR: Could not install requirement .* because of HTTP error (429|50[0234]) ': 'ERROR: Could not install requirement cart because of HTTP error 503 Server Error: Service Unavailable'
    '^(╰─▶|Caused by:) (operation timed out|Failed to download distribution due to network timeout|HTTP status server error \(50[0234]|.*lookup address information: Temporary failure)': '  ╰─▶ Failed to download distribution due to network timeout. Try increasing UV_HTTP_TIMEOUT.'
    '^CondaHTTPError: HTTP (429|50[0234]) ': 'CondaHTTPError: HTTP 502 BAD GATEWAY for url <https://packages.example/noarch/repodata.json>'
  aftermath:
    - '^\[notice\] |^WARNING: You are using pip version|^You should consider upgrading|^help: `\S+` .*was included because'
    - '^Elapsed: [\d:.-]+$|^CF-RAY: |^(An HTTP|A remote server) error occurred when trying to retrieve this URL|^HTTP errors are often intermittent|^A 500-type error |^fulfill a valid request\.|^try your request again\. |^of the remote server\.$|^''https?://\S+''$'
  needs: 'pip\._vendor|ERROR: Could not install |Failed to (fetch|download)|CondaHTTPError'
  prelude: ['^ERROR: (Exception:$|HTTP error (429|50[0234]) )|^Traceback \(most recent|^error: Failed to (fetch|download|prepare distributions)|^(\w+\.)*IncompleteRead']

- id: module_download
  classification: transient_infra
  kind: specific
  cause: A download by Go, Cargo, NuGet, Bundler, Composer, Helm or Terraform broke off, or its server did not answer.
  advice: *download
  near_miss: 'go: code.example/cart@v1.2.0: reading https://modules.example/cart/@v/v1.2.0.mod: 410 Gone'
  lines:
    '^(go: |\S+\.go:\d+:\d+: )\S+@v\S+ .*(Get|read|reading) "?https://.*(i/o timeout|TLS handshake timeout|connection reset by peer|unexpected EOF|server misbehaving|: (429|50[0234]) \w)': 'go: code.example/cart@v1.2.0: Get "https://modules.example/cart/@v/v1.2.0.mod": net/http: TLS handshake timeout'
    '^\[(18|28|56)\] (Timeout was reached|Failure when receiving data|Transferred a partial file)': "error: failed to download from `https://packages.example/cart`\n  [28] Timeout was reached (Operation too slow)"
    '(error NU1301|NuGet\.targets\S* error ): .*(Response status code does not indicate success: (429|50[0234])|The HTTP request to .* has timed out)': 'Shop.csproj : error NU1301: Response status code does not indicate success: 503 (Service Unavailable).'
    '^Gem::RemoteFetcher::(FetchError|UnknownHostError):? .*(timed out|ECONNRESET|bad response .* (429|50[0234]))': 'Gem::RemoteFetcher::FetchError: bad response Service Unavailable 503 (https://packages.example/cart-1.0.gem)'
    '^curl error (18|28|56) while downloading ': '  curl error 28 while downloading https://packages.example/packages.json: Operation timed out'
    '^Error: (looks like .* is not a valid chart repository|(failed to fetch|could not download) https?://\S+(\.tgz|/index\.yaml)).*(i/o timeout|TLS handshake timeout|connection reset by peer|: (429|50[0234]) \w)': 'Error: failed to fetch https://charts.example/cart-1.0.tgz : 503 Service Unavailable'
    '^Error while installing \S+ v\S+ .*(i/o timeout|TLS handshake timeout|connection reset by peer|Client\.Timeout exceeded)': '│ Error while installing shop/cart v1.0.0: net/http: TLS handshake timeout'
  aftermath: ['^[│╵]$|^(install|update) \[--|^An error occurred while installing \S+ \(|^continue\.$|^In Gemfile:$']
  prelude: ['^error: failed to (download|get `)|^(│ )?Error: Failed to install provider']
  needs: 'error: failed to (download|get `)|@v\d|NU1301|NuGet\.targets|Gem::|while (downloading|installing) |chart repository|\.tgz|/index\.yaml'

- id: system_package_download
  classification: transient_infra
  kind: specific
  cause: A download by apt, dnf or apk broke off, or its server did not answer.
  advice: *download
  near_miss: 'W: Failed to fetch http://apt.example/InRelease  Temporary failure resolving ''apt.example'''
  lines:
    '^E: Failed to fetch .*(Temporary failure resolving|timed out|Connection failed|Connection reset|Mirror sync in progress| (429|50[0234]) )': 'E: Failed to fetch http://apt.example/cart.deb  503  Service Unavailable'
    '^(Error: Failed to download metadata|(- )?Curl error \(\d+\): ).*(Timeout was reached|Failure when receiving data|Status code: (429|50[0234]))': '  - Curl error (28): Timeout was reached for https://rpm.example/repodata/repomd.xml'
    '^ERROR: [\w.+-]+-r\d+: temporary error \(try again later\)': 'ERROR: cart-1.0-r2: temporary error (try again later)'
  aftermath:
    - '^\d+ errors?; \d+ MiB in \d+ packages$|^\(\d+/\d+\) Installing |^Executing \S+\.(trigger|p\w+-install)$'
    - '^E: (Unable to fetch some archives|Some index files failed)|^Last modification reported: |^Release file created at: |^Hashes of expected file:|^- (Filesize|SHA\d+|MD5Sum):'
    - '^Error: Failed to download metadata for repo .*All mirrors were tried$'

- id: download_interrupted
  classification: transient_infra
  kind: specific
  cause: A download broke off, or its server did not answer.
  advice: Build again. If it recurs, check the address, the server, the proxy and DNS.
  near_miss: 'curl: (6) Could not resolve host: files'
  lines:
    '^curl: \(6\) Could not resolve host: [\w-]+\.[\w.-]+': "curl -O https://files.example/a.tgz\ncurl: (6) Could not resolve host: files.example"
    '^curl: \((18|28|92)\) ': "curl -O https://files.example/a.tgz\ncurl: (18) transfer closed with 512 bytes remaining to read"
    # 56 is also the code for a proxy's refusal, and for a missing client certificate.
    '^curl: \(56\) .*([Rr]eset|timed out|errno 104|unexpected eof|non-properly terminated|Failure when receiving|\b(429|50[234])\b)': "curl -O https://files.example/a.tgz\ncurl: (56) Recv failure: Connection reset by peer"
    '^curl: \(7\) .*(timed out|after \d{5,} ms)': "curl -O https://files.example/a.tgz\ncurl: (7) Failed to connect to files.example port 443: Connection timed out"
    '^curl: \(35\) .*(Connection (was )?reset|SSL_ERROR_SYSCALL)': "curl -O https://files.example/a.tgz\ncurl: (35) Recv failure: Connection reset by peer"
    '^curl: \(22\) .* (429|50[234])\b': "curl -fO https://files.example/a.tgz\ncurl: (22) The requested URL returned error: 503"
    '^ERROR (429|50[234]): [A-Z][\w -]+\.$': "wget https://files.example/a.tgz\nERROR 503: Service Unavailable."
    '^Resolving \S+ .*failed: Temporary failure in name resolution': "wget https://files.example/a.tgz\nResolving files.example (files.example)... failed: Temporary failure in name resolution."
  aftermath: ['^wget: unable to resolve host address', '^(gzip: stdin: unexpected end of file|tar: (Child returned status|Unexpected EOF in archive|Error is not recoverable))']
  only_downloads: true

- id: cloud_unavailable
  classification: transient_infra
  kind: specific
  cause: A cloud provider's API said that it is unavailable.
  advice: Build again. If it recurs, read the provider's status page.
  near_miss: 'An error occurred (NoSuchBucket) when calling the PutObject operation'
  lines:
    '^An error occurred \((ServiceUnavailable\w*|InternalError|InternalFailure|RequestTimeout|50[0234])\) when calling the (Get|BatchGet|List|Describe|Head|AssumeRole|PutObject|UploadPart)': 'An error occurred (ServiceUnavailable) when calling the GetObject operation: Please try again.'
    '^ERROR: \(gcloud\.\S+\) (UNAVAILABLE: |HTTPError 50[0234]\b)': 'ERROR: (gcloud.artifacts.files.list) UNAVAILABLE: The service is currently unavailable.'
  unless: '--endpoint-url|\(gcloud\.\S+\.(call|execute|deploy|create|delete|update|submit|publish)\)'
