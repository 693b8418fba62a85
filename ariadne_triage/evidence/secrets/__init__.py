"""Finding where the secrets in a text stand. redaction.py removes them.

Every search here is linear: a repeat is bounded, or ends before the place where the next try would begin.
"""
