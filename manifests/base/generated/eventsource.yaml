apiVersion: argoproj.io/v1alpha1
kind: EventSource
metadata:
  name: ariadne
spec:
  service:
    ports:
    - port: 12000
  template:
    container:
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
    securityContext:
      runAsGroup: 65532
      runAsNonRoot: true
      runAsUser: 65532
      seccompProfile:
        type: RuntimeDefault
    serviceAccountName: ariadne-webhook
  webhook:
    jenkins:
      authSecret:
        key: token
        name: ariadne-webhook
      endpoint: /jenkins
      method: POST
      port: '12000'
