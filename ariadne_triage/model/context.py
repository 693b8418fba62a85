"""What went on around a build. Each source is optional."""

from datetime import datetime
from typing import Literal

from ariadne_triage.model.record import Record


class LogRecord(Record):
    index: str
    timestamp: datetime
    namespace: str
    pod: str
    container: str
    message: str
    matched_by: Literal["incident_id", "namespace"]


class Window(Record):
    start: datetime
    end: datetime


class LogEvidence(Record):
    query_window: Window | None = None
    records: tuple[LogRecord, ...] = ()
    truncated: bool = False
    error: str | None = None


class Context(Record):
    log_evidence: LogEvidence
