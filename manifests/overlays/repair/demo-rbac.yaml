# A repair's rights are granted in the namespace that it repairs, and nowhere else.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: ariadne-repair, namespace: hermes-triage-demo}
rules:
  - {apiGroups: [batch], resources: [cronjobs], resourceNames: [fixture-repair], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ariadne-repair, namespace: hermes-triage-demo}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ariadne-repair}
subjects:
  - {kind: ServiceAccount, name: ariadne-repair, namespace: ariadne}
