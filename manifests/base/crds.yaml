# Ariadne's records. Flux must never prune these: removing a definition deletes every record of its kind.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: incidents.ariadne-triage.dev
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  group: ariadne-triage.dev
  scope: Namespaced
  names: {kind: Incident, plural: incidents, categories: [ariadne]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Incident, type: string, jsonPath: .status.incident}
        - {name: State, type: string, jsonPath: .status.state}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Classification, type: string, jsonPath: .status.classification}
        - {name: Tier, type: string, jsonPath: .status.tier, priority: 1}
        - {name: Owner, type: string, jsonPath: .spec.owner, priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: One failed build, with its diagnosis, verdict and events.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [format_version, job, build, owner, events]
              properties:
                format_version: {type: integer}
            status:
              type: object
              additionalProperties: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: evidences.ariadne-triage.dev
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  group: ariadne-triage.dev
  scope: Namespaced
  names: {kind: Evidence, plural: evidences, categories: [ariadne]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Incident, type: string, jsonPath: .spec.bundle.incident_id}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: An incident's redacted bundle, and what a model was sent and said.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [format_version, bundle]
              properties:
                format_version: {type: integer}
            status:
              type: object
              additionalProperties: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: claims.ariadne-triage.dev
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  group: ariadne-triage.dev
  scope: Namespaced
  names: {kind: Claim, plural: claims, categories: [ariadne]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Incident, type: string, jsonPath: .status.incident}
        - {name: Act, type: string, jsonPath: .spec.act}
        - {name: Action, type: string, jsonPath: .spec.action}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The right to repair, or to rebuild, once.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [format_version, job, build, act, action, owner, at]
              properties:
                format_version: {type: integer}
                job: {type: string}
                build: {type: integer}
                act: {type: string}
                action: {type: string}
                owner: {type: string}
                at: {type: string}
              x-kubernetes-validations:
                - {rule: self == oldSelf, message: a claim is never changed}
            status:
              type: object
              additionalProperties: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: counters.ariadne-triage.dev
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  group: ariadne-triage.dev
  scope: Namespaced
  names: {kind: Counter, plural: counters, categories: [ariadne]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Used, type: string, jsonPath: .status.used}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The incidents that have used one action on one day.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [format_version, slots]
              properties:
                format_version: {type: integer}
            status:
              type: object
              additionalProperties: {type: string}
