# What outlasts an incident. As with crds.yaml, Flux must never prune these.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: memorycells.ariadne-triage.dev
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  group: ariadne-triage.dev
  scope: Namespaced
  names: {kind: MemoryCell, plural: memorycells, categories: [ariadne]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Seen, type: string, jsonPath: .status.seen}
        - {name: Classification, type: string, jsonPath: .status.classification}
        - {name: Trust, type: string, jsonPath: .status.trust}
        - {name: Last, type: string, jsonPath: .status.last}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: One failure, with its counts, outcomes and people's verdicts.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [format_version]
              properties:
                format_version: {type: integer}
            status:
              type: object
              additionalProperties: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: memoryindexes.ariadne-triage.dev
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  group: ariadne-triage.dev
  scope: Namespaced
  names: {kind: MemoryIndex, plural: memoryindexes, categories: [ariadne]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Cells, type: string, jsonPath: .status.cells}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: One part of the index by which similar failures are found.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [format_version]
              properties:
                format_version: {type: integer}
            status:
              type: object
              additionalProperties: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: budgets.ariadne-triage.dev
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  group: ariadne-triage.dev
  scope: Namespaced
  names: {kind: Budget, plural: budgets, categories: [ariadne]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Tokens, type: string, jsonPath: .status.tokens}
        - {name: Requests, type: string, jsonPath: .status.requests}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: What the models have cost, and the runs in flight.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [format_version]
              properties:
                format_version: {type: integer}
            status:
              type: object
              additionalProperties: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: flakytests.ariadne-triage.dev
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  group: ariadne-triage.dev
  scope: Namespaced
  names: {kind: FlakyTests, plural: flakytests, categories: [ariadne]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Job, type: string, jsonPath: .status.job}
        - {name: Tests, type: string, jsonPath: .status.tests}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The tests of one job that both failed and passed on one commit.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [format_version]
              properties:
                format_version: {type: integer}
            status:
              type: object
              additionalProperties: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: suggestions.ariadne-triage.dev
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  group: ariadne-triage.dev
  scope: Namespaced
  names: {kind: Suggestion, plural: suggestions, categories: [ariadne]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Action, type: string, jsonPath: .status.action}
        - {name: Change, type: string, jsonPath: .status.change}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A change of policy that the outcomes speak for. Nothing applies it.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [format_version]
              properties:
                format_version: {type: integer}
            status:
              type: object
              additionalProperties: {type: string}
