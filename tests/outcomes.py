"""Each scenario's state, reason, repairs and rebuilds: the same in one process and on Argo."""

OUTCOMES = {
    "repair": ("resolved", "rebuild_passed", 1, 1),
    "transient": ("resolved", "rebuild_passed", 0, 1),
    "unsupported": ("human_required", "diagnosis_requires_human", 0, 0),
    "duplicate": ("resolved", "rebuild_passed", 1, 1),
    "opensearch-timeout": ("resolved", "rebuild_passed", 1, 1),
    "hermes-timeout": ("human_required", "hermes_timeout", 0, 0),
    "hermes-invalid": ("human_required", "hermes_invalid_reply", 0, 0),
    "wrong-model": ("human_required", "evidence_signature_missing", 0, 0),
    "kill-switch": ("human_required", "remediation_disabled", 0, 0),
    "rebuild-fails": ("human_required", "rebuild_failed", 1, 1),
}
