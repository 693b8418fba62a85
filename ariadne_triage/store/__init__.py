"""Where records live. SQLite and Kubernetes pass the same contract tests."""
