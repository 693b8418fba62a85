- id: credential_missing
  classification: auth_or_secret
  kind: specific
  cause: A credential that the build needs is missing.
  advice: Create it, or correct its id or path, and check that this job's folder can see it.
  near_miss: using credential registry
  watched:
    'Could not find (credentials entry|credentials matching|specified credentials)': 'ERROR: Could not find credentials entry with ID ''registry'''
    'unable to read (client-cert|client-key|certificate-authority)': '* unable to read client-key /home/ci/client.key for ci'
    'Unable to locate credentials': 'Unable to locate credentials. You can configure credentials by running "aws configure".'
    'could not read (Username|Password) for': 'fatal: could not read Username for ''https://git.example'': terminal prompts disabled'
    'no basic auth credentials': 'no basic auth credentials'
    '^gpg: .*failed: (No secret key|Bad passphrase|secret key not available)': 'gpg: signing failed: No secret key'
  lines:
    'Credentials .* is of type .* where .* was expected': 'ERROR: Credentials ''registry'' is of type ''Secret text'' where ''StandardUsernamePasswordCredentials'' was expected'
    '(No valid credential sources found|NoCredentialProviders)': 'Error: No valid credential sources found'
    '(do not currently have an active account|[Cc]ould not find default credentials)': 'ERROR: (gcloud.run.deploy) You do not currently have an active account selected.'
    'Please run .az login. to': 'ERROR: Please run ''az login'' to setup account.'
    'npm (ERR!|error) code (ENEEDAUTH|EOTP)': 'npm error code ENEEDAUTH'
    '^Error(:| from server \(NotFound\):) secrets? "[^"]+" not found': 'Error from server (NotFound): secrets "registry" not found'
    '^Error: Cannot perform an interactive login': 'Error: Cannot perform an interactive login from a non TTY device'

- id: access_refused
  classification: auth_or_secret
  kind: specific
  cause: A service refused the build's credentials.
  advice: Check that the credential has not expired and has the permission it needs.
  near_miss: Downloaded 401 packages
  watched:
    '\b(401:? \(?Unauthorized|403:? \(?Forbidden)': 'Error: failed to fetch https://charts.example/index.yaml : 401 Unauthorized'
    '(Error|returned error:|status code:?|Return code is:|npm (ERR!|error) code) E?40[13]\b': 'curl: (22) The requested URL returned error: 403'
    'Authentication failed for ': 'fatal: Authentication failed for ''https://git.example/app.git/'''
    '^remote: (HTTP Basic: Access denied|Invalid username or|Permission to \S+ denied)': 'remote: HTTP Basic: Access denied'
    'Permission denied \(publickey': 'git@git.example: Permission denied (publickey).'
    'Host key verification failed': 'Host key verification failed.'
    '(unauthorized|UNAUTHORIZED|DENIED): ': 'unauthorized: authentication required'
    'denied: (requested access|access forbidden|Your authorization token|Permission ")': 'denied: requested access to the resource is denied'
    'An error occurred \((AccessDenied\w*|ExpiredToken\w*|InvalidClientTokenId|InvalidAccessKeyId|SignatureDoesNotMatch|Un(authorizedOperation|recognizedClientException))\)': 'An error occurred (ExpiredToken) when calling the GetCallerIdentity operation'
    'HTTP 401: Bad credentials': 'HTTP 401: Bad credentials (https://git.example/api/graphql)'
  lines:
    '\b40[13] Client Error: ': 'requests.exceptions.HTTPError: 401 Client Error: Unauthorized for url: https://api.example'
    '(Error from server \(Forbidden\)|is forbidden: User "|You must be logged in to the server)': 'error: You must be logged in to the server (Unauthorized)'
    'is not authorized to perform: ': 'Error: creating queue: User: ci is not authorized to perform: sqs:CreateQueue'
    '^ERROR: .*(PERMISSION_DENIED|invalid_grant|AuthorizationFailed|AADSTS\d+)': 'ERROR: (gcloud.run.deploy) PERMISSION_DENIED: The caller does not have permission'
    'Not authorized\. (Please check|Analyzing this project)': 'ERROR: Not authorized. Please check the user token in the property ''sonar.token''.'

- id: certificate_refused
  classification: auth_or_secret
  kind: specific
  only_at_the_end: true
  cause: A server's TLS certificate has expired, is for another name, or is not trusted by the agent.
  advice: Renew the certificate, or add its authority to the agent's trust store. Do not turn the check off.
  near_miss: 'net/http: TLS handshake timeout'
  lines:
    'x509: certificate (has expired|signed by unknown|is valid for|is not valid)': 'Error response from daemon: Get "https://images.example/v2/": x509: certificate has expired'
    'PKIX path (building|validation) failed': 'javax.net.ssl.SSLHandshakeException: PKIX path building failed'
    '(SSL certificate problem: |server certificate verification failed)': 'fatal: unable to access ''https://git.example/a.git/'': SSL certificate problem: self-signed certificate'
    'certificate verify failed': 'ssl.SSLCertVerificationError: [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed'
    'npm (ERR!|error) code (CERT_HAS_EXPIRED|\w*SELF_SIGNED_CERT\w*|UNABLE_TO_(GET_ISSUER|VERIFY)\w+)': 'npm error code CERT_HAS_EXPIRED'

- id: docker_socket_refused
  classification: auth_or_secret
  kind: specific
  cause: The agent's user may not use the Docker daemon.
  advice: Give that user access to the daemon's socket, or build with a tool that needs no daemon.
  near_miss: Connected to the Docker daemon socket
  watched:
    'permission denied while trying to connect to the [Dd]ocker': 'permission denied while trying to connect to the Docker daemon socket at unix:///var/run/docker.sock'
