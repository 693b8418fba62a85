"""The `log_evidence` section of the bundle. The source is optional, so its failure is recorded and blocks nothing."""

import json
import re
from collections.abc import Sequence
from datetime import timedelta

from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.clients.opensearch import PAGE, Hit, OpenSearch
from ariadne_triage.errors import AriadneError
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.text import clip
from ariadne_triage.model.context import LogEvidence, LogRecord, Window
from ariadne_triage.model.policy import OpenSearchSettings

MARGIN = timedelta(minutes=5)
MAX_MESSAGE_BYTES = 1000
MAX_TOTAL_BYTES = 24 * 1024


def pod_logs(
    search: OpenSearch | None,
    incident_id: str,
    build: Build,
    *,
    namespaces: Sequence[str],
    limits: OpenSearchSettings,
    redact: Redactor,
) -> LogEvidence:
    if search is None:
        return LogEvidence(error="OpenSearch is not configured")
    if not namespaces:
        return LogEvidence(error="the policy names no namespaces for this job")
    window = Window(start=build.started_at - MARGIN, end=build.ended_at + MARGIN)
    try:
        page = search.candidates(incident_id, namespaces, window, limits.timeout_seconds)
    except AriadneError as error:
        return LogEvidence(query_window=window, error=clip(redact(str(error)), 500))

    found = [_record(hit, incident_id, redact) for hit in page.hits]
    kept, room = [], MAX_TOTAL_BYTES
    for record in sorted(found, key=lambda record: record.matched_by != "incident_id")[: limits.max_records]:
        room -= len(record.model_dump_json().encode())
        if room >= 0:
            kept.append(record)
    partial = page.timed_out or page.failed_shards > 0
    return LogEvidence(
        query_window=window,
        records=tuple(sorted(kept, key=lambda record: record.timestamp)),
        truncated=partial or len(kept) < len(found) or len(found) >= PAGE,
        error="OpenSearch timed out or lost a shard, and gave a partial result" if partial else None,
    )


def _record(hit: Hit, incident_id: str, redact: Redactor) -> LogRecord:
    message = (hit.message if isinstance(hit.message, str) else json.dumps(hit.message, ensure_ascii=False))[:10_000]
    # The search also returns `other-demo/42`, `team/demo/42` and `demo/420` for `demo/42`.
    in_text = re.search(rf"(?<![\w./%-]){re.escape(incident_id)}(?![0-9A-Za-z]|[./][0-9])", message)
    exact = hit.incident_id == incident_id if hit.incident_id else in_text
    return LogRecord(
        index=hit.index,
        timestamp=hit.timestamp,
        namespace=hit.namespace,
        pod=hit.pod,
        container=hit.container,
        message=clip(redact(message), MAX_MESSAGE_BYTES),
        matched_by="incident_id" if exact else "namespace",
    )
