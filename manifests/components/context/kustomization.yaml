# The right to read pod states, events and Flux's conditions. It takes effect only in the namespaces where you bind it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [rbac.yaml]
