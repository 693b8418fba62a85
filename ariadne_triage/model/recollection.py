"""What memory knew of an incident's failure when it was diagnosed. None of it can allow an action."""

from datetime import datetime
from typing import Literal

from ariadne_triage.model.record import Record


class Similar(Record):
    """Another failure that resembles this one, or this very one as it was seen before."""

    fingerprint: str
    incident_id: str
    last_seen: datetime
    seen: int
    similarity: float
    by: Literal["fingerprint", "words", "embedding"]
    failure: str
    classification: str | None = None
    trust: Literal["none", "draft", "promoted"] = "none"
    resolution: str = ""


class Recollection(Record):
    fingerprint: str
    seen: int = 0
    """In how many earlier incidents."""
    reopens: str | None = None
    """The incident that had this failure within the six hours before."""
    reopenings: int = 0
    similar: tuple[Similar, ...] = ()
    embedding_error: str | None = None
    """Why, with an endpoint configured, likeness was judged by words alone."""
