# Bind this to the account ariadne-evidence with a RoleBinding in each namespace: see docs/context.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ariadne-context}
rules:
  - {apiGroups: [""], resources: [pods, events], verbs: [list]}
  - {apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations], verbs: [list]}
  - {apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [list]}
  - {apiGroups: [source.toolkit.fluxcd.io], resources: [gitrepositories], verbs: [list]}
