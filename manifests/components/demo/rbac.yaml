apiVersion: v1
kind: ServiceAccount
metadata: {name: demo-agent, namespace: hermes-triage-demo}
---
# What the Jenkinsfile's agent needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: demo-agent, namespace: hermes-triage-demo}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [demo-fixture], verbs: [get, patch]}
  - {apiGroups: [batch], resources: [cronjobs], resourceNames: [test-runner], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: demo-agent, namespace: hermes-triage-demo}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: demo-agent}
subjects:
  - {kind: ServiceAccount, name: demo-agent, namespace: hermes-triage-demo}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: fixture-repair, namespace: hermes-triage-demo}
---
# What the repair Job needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: fixture-repair, namespace: hermes-triage-demo}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [demo-fixture], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: fixture-repair, namespace: hermes-triage-demo}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fixture-repair}
subjects:
  - {kind: ServiceAccount, name: fixture-repair, namespace: hermes-triage-demo}
