# Diagnoses, and changes nothing. Your image and your endpoints go here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/demo]
images:
  - {name: ariadne-steps, newName: registry.example/ariadne-steps, newTag: 0.1.0}
configMapGenerator:
  - name: ariadne-endpoints
    namespace: ariadne
    behavior: merge
    literals:
      - JENKINS_BASE_URL=http://jenkins.jenkins.svc:8080
      - OPENSEARCH_URL=http://opensearch.logging.svc:9200
      - ARIADNE_VM_URL=http://victoria-metrics.monitoring.svc:8428
      - HERMES_API_URL=http://hermes.hermes.svc:8642
    options: {disableNameSuffixHash: true}
