- id: workload_unhealthy
  classification: kubernetes_or_flux
  kind: specific
  cause: A workload did not become ready.
  advice: Read the events and logs of its pods. Building again will not mend it.
  near_miss: deployment "cart" successfully rolled out
  watched:
    'timed out waiting for the condition': 'error: timed out waiting for the condition'
    'exceeded its progress deadline': 'error: deployment "cart" exceeded its progress deadline'
    '\b(CrashLoopBackOff|ImagePullBackOff|ErrImagePull|CreateContainerConfigError)\b': 'cart-5d9c7-x7k2p   0/1   CrashLoopBackOff   4   2m'
    '(UPGRADE|INSTALLATION) FAILED: .*(context deadline exceeded|not ready|has been (rolled back|uninstalled))': 'Error: UPGRADE FAILED: context deadline exceeded'
    'Job has reached the specified backoff limit': 'Warning  BackoffLimitExceeded  job/migrate  Job has reached the specified backoff limit'

- id: helm_failed
  classification: kubernetes_or_flux
  kind: specific
  cause: Helm could not render or apply the release.
  advice: Run `helm template` with the same values, and check `helm history` for a release that is stuck.
  near_miss: 'Release "cart" has been upgraded. Happy Helming!'
  watched:
    '(UPGRADE|INSTALLATION) FAILED': 'Error: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress'
  lines:
    '^Error: (template: \S+/templates/|(YAML parse|parse|execution) error (on|at) \(?\S+/templates/)': 'Error: template: cart/templates/service.yaml:8:18: nil pointer evaluating interface {}.port'
    '^Error: \d+ chart\(s\) linted, [1-9]': 'Error: 1 chart(s) linted, 1 chart(s) failed'

- id: flux_not_ready
  classification: kubernetes_or_flux
  kind: specific
  cause: Flux or Kustomize could not build or reconcile the manifests.
  advice: Run `kustomize build` on the path, and read the object's conditions with `flux get`.
  near_miss: '✔ Kustomization reconciliation completed'
  lines:
    '^✗ .*(reconciliation failed|health check failed|context deadline exceeded|timeout waiting for|is not ready|dry-run failed|retries exhausted)': '✗ Kustomization reconciliation failed: ''Deployment/shop/cart dry-run failed'''
    'kustomize build failed': '✗ kustomize build failed: missing metadata.name in object'
    '^[Ee]rror: accumulating (resources|components)': 'Error: accumulating resources: accumulation err=''accumulating resources from ''cart.yaml'''''

- id: cluster_unreachable
  classification: kubernetes_or_flux
  kind: specific
  cause: The cluster could not be reached.
  advice: Check the kubeconfig's server and context, and the network from the agent to it.
  near_miss: Kubernetes control plane is running at https://192.0.2.1:6443
  watched:
    'Unable to connect to the server: ': 'Unable to connect to the server: dial tcp 192.0.2.1:6443: i/o timeout'
    'The connection to the server .* was refused': 'The connection to the server localhost:8080 was refused - did you specify the right host or port?'
    '[Kk]ubernetes cluster unreachable': 'Error: Kubernetes cluster unreachable: Get "https://192.0.2.1:6443/version": EOF'
    '^error: .*failed to download openapi': 'error: error validating "cart.yaml": failed to download openapi: unknown'
  lines:
    '^error: (no context exists with the name|context "[^"]+" does not exist|current-context is not set)': 'error: no context exists with the name: "staging"'

- id: cluster_refused
  classification: kubernetes_or_flux
  kind: specific
  cause: The cluster refused a manifest or a request.
  advice: Validate the manifest with a server-side dry run, and check the namespace's objects and quota.
  near_miss: deployment.apps/cart configured (server dry run)
  watched:
    '^error: error (validating|parsing) ': 'error: error validating "cart.yaml": unknown field "replica"'
    'no matches for kind "': 'error: resource mapping not found: no matches for kind "Ingress" in version "v1beta1"'
    '^The \w+ "[^"]+" is invalid: ': 'The Deployment "cart" is invalid: spec.selector: field is immutable'
  lines:
    '^Error from server \((NotFound|Invalid|BadRequest|AlreadyExists|Conflict)\)': 'Error from server (NotFound): namespaces "shop" not found'
    'admission webhook "[^"]+" denied the request': 'Error from server: admission webhook "policy.example" denied the request: no limits'
    'is forbidden: (exceeded quota|violates PodSecurity)': 'Error creating: pods "cart-x7k2p" is forbidden: exceeded quota: compute'

- id: agent_never_started
  classification: kubernetes_or_flux
  kind: specific
  cause: The agent's pod could not start, or could not run the step.
  advice: Check the pod template's images, requests and working directory, and that its containers have a shell.
  near_miss: 'Created Pod: kubernetes ci/app-x7k2p'
  watched:
    '^process apparently never started in ': 'process apparently never started in /ws/app@tmp/durable-1f'
  lines:
    '^ERROR: Unable to pull (Docker|container) image': 'ERROR: Unable to pull container image "tools:9". Check if image tag name is spelled correctly.'

- id: terraform_state_locked
  classification: unknown
  kind: specific
  cause: Terraform's state is locked by another run.
  advice: Wait for the run that holds the lock. Unlock by force only if that run is dead.
  near_miss: Acquiring state lock. This may take a few moments...
  lines:
    '^Error: Error (acquiring the state lock|locking state)': '│ Error: Error acquiring the state lock'

- id: terraform_invalid
  classification: source_defect
  kind: specific
  cause: Terraform, or its provider, refuses the configuration.
  advice: Run `terraform validate` and `terraform plan`, and fix the block that the error names.
  near_miss: '│ Warning: Argument is deprecated'
  lines:
    '^Error: (Unsupported (argument|attribute|block type)|Missing required argument|Reference to undeclared|No value for required variable|Duplicate (resource|variable|output)|Cycle: |Invalid (reference|index|function argument|value for|resource type|count argument|for_each argument))': '│ Error: Unsupported argument'
    '^Error: .*(InvalidParameter\w*|ValidationException|ValidationError): ': '│ Error: creating Subnet: api error InvalidParameterValue: bad CIDR block'
