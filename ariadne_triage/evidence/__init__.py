"""Turning a build's console, stages, tests and pod logs into one small, redacted bundle."""
