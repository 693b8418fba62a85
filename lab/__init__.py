"""Real Kubernetes, Argo, OpenSearch and Hermes on one Linux machine, sealed in namespaces of their own."""
