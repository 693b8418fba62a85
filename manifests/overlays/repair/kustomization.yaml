# The observe overlay, with the right to act and the switch turned on.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../observe, demo-rbac.yaml]
components: [../../components/acting]
configMapGenerator:
  - name: ariadne-switches
    namespace: ariadne
    behavior: merge
    literals:
      - ARIADNE_HERMES_AUTOREMEDIATION_ENABLED=true
    options: {disableNameSuffixHash: true}
