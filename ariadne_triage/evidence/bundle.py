"""Putting the sections together, redacted as a whole and within the size that the store allows."""

from datetime import datetime

from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.model.context import LogEvidence
from ariadne_triage.model.evidence import Bundle, JenkinsEvidence
from ariadne_triage.model.identity import BuildRef

# The Evidence record holds a bundle twice, once escaped again inside the prompt, and must stay under 256 KiB.
MAX_BUNDLE_BYTES = 60 * 1024


def assemble(build: JenkinsEvidence, logs: LogEvidence, redact: Redactor, now: datetime) -> Bundle:
    incident_id = BuildRef(build.job, build.build).id
    bundle = redact.record(Bundle(incident_id=incident_id, generated_at=now, jenkins=build, log_evidence=logs))
    while len(bundle.model_dump_json().encode()) > MAX_BUNDLE_BYTES:
        bundle = _smaller(bundle)
    return bundle


def _smaller(bundle: Bundle) -> Bundle:
    """Give up what matters least."""
    logs, build = bundle.log_evidence, bundle.jenkins
    if logs.records:
        least = min(logs.records, key=lambda record: record.matched_by == "incident_id")
        records = tuple(record for record in logs.records if record is not least)
        return bundle.model_copy(
            update={"log_evidence": logs.model_copy(update={"records": records, "truncated": True})}
        )
    gaps = ("the evidence was cut to fit its size limit",)
    change: dict[str, object]
    if build.failed_tests:
        change = {"failed_tests": build.failed_tests[:-1]}
    elif build.failed_steps:
        change = {"failed_steps": build.failed_steps[1:], "gaps": gaps}
    else:
        change = {"started_stages": (), "branch": None, "commit": None, "result": None, "url": None, "gaps": gaps}
    return bundle.model_copy(update={"jenkins": build.model_copy(update=change)})
