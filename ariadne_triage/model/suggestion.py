"""A change of policy that the outcomes speak for. Only a person applies one, in Git."""

from datetime import datetime
from enum import StrEnum
from typing import ClassVar

from ariadne_triage.model.record import Record, Stored


class Change(StrEnum):
    PROMOTE = "promote"
    DEMOTE = "demote"
    LOWER_CONFIDENCE = "lower_confidence"
    RAISE_CONFIDENCE = "raise_confidence"


class Grounds(Record):
    days: int
    right: int
    wrong: int
    unjudged: int
    """Incidents of the same kind that neither a run nor a person has judged."""
    interval: tuple[float, float]
    """Wilson's 95% interval for the share that is right."""
    right_incidents: tuple[str, ...]
    wrong_incidents: tuple[str, ...]


class Suggestion(Stored):
    kind: ClassVar[str] = "Suggestion"
    plural: ClassVar[str] = "suggestions"

    change: Change
    action: str | None = None
    """None for the threshold, which all actions share."""
    detail: str
    edit: str
    """YAML for the policy, or a switch with its value."""
    evidence: Grounds
    first_at: datetime
    last_at: datetime
    ended_at: datetime | None = None

    def summary(self) -> dict[str, str]:
        return {"action": self.action or "", "change": self.change + (" (ended)" if self.ended_at else "")}


class Withheld(Record):
    """A change that is not suggested, and what it lacks."""

    change: Change
    action: str | None = None
    detail: str


def suggestion_name(change: Change, action: str | None) -> str:
    return (f"{change}-{action}" if action else change).replace("_", "-")
