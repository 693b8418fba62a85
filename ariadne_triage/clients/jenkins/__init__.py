"""Jenkins. Only names and numbers are taken from its replies: every URL is built again on the configured base."""
