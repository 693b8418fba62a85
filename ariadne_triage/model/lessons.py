"""What a failure's history says against acting on it again. Each lesson returns that in words, or None."""

from datetime import datetime, timedelta
from itertools import pairwise

from ariadne_triage.model.diagnosis import UNKNOWN
from ariadne_triage.model.memory import MemoryCell

WEEK = timedelta(days=7)


def corrected(cell: MemoryCell, classification: str) -> str | None:
    verdict = cell.verdict
    if verdict is None or verdict.classification == classification:
        return None
    instead = f"not {classification}" if verdict.classification == UNKNOWN else verdict.classification
    return f"{verdict.by} said on {verdict.incident_id} that this failure is {instead}"


def futile(cell: MemoryCell, action: str, limit: int, now: datetime) -> str | None:
    """A green rebuild of another commit, or a red one with another failure, says nothing of the action."""
    tried = [r for r in cell.rebuilds if r.action == action and (r.same_commit if r.green else r.recurred) is not False]
    last = [r for r in tried if not cell.resumed_at or r.at > cell.resumed_at][-limit:]
    if limit and len(last) == limit and now - last[-1].at < WEEK and not any(rebuilt.green for rebuilt in last):
        return f"the last {limit} rebuild(s) met this failure again, the newest for {last[-1].incident_id}"
    return None


def chronic(cell: MemoryCell, limit: int, now: datetime) -> str | None:
    """Once it is, it stays so, although no more is retried: until a person resumes, or it stays away for a week."""
    seen = [day.day for day in cell.days if day.seen]
    start = max((later for earlier, later in pairwise([*seen, now.date()]) if later - earlier > WEEK), default=None)
    recovered = [
        day.day
        for day in cell.days
        if day.recovered_at
        and not (start and day.day < start)
        and not (cell.resumed_at and day.recovered_at < cell.resumed_at)
    ]
    runs = zip(recovered, recovered[limit - 1 :], strict=False) if limit else ()
    for first, last in runs:
        if last - first < WEEK:
            return f"a rebuild hid this failure on {limit} days from {first} to {last}, so its cause needs mending"
    return None
