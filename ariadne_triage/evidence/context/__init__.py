"""What went on around a build: pod logs, metrics, the cluster and the commits."""
