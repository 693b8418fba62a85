"""Argo's resources, written with Hera. `make manifests` renders them into manifests/base/generated."""
