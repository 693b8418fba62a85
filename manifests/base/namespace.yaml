apiVersion: v1
kind: Namespace
metadata:
  name: ariadne
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}  # The records live here.
