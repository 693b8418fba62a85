"""An incident is its append-only events; `Incident.state` is the one function that turns them into a state."""

from datetime import datetime
from enum import StrEnum
from typing import ClassVar, Self

from pydantic import model_validator

from ariadne_triage.model.basis import Basis, Usage
from ariadne_triage.model.diagnosis import Diagnosis, Tier
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.reasons import Reason
from ariadne_triage.model.recollection import Recollection
from ariadne_triage.model.record import Record, Stored
from ariadne_triage.model.verdict import Verdict


class State(StrEnum):
    DETECTED = "detected"
    DIAGNOSED = "diagnosed"
    REPAIRING = "repairing"
    REBUILDING = "rebuilding"
    RESOLVED = "resolved"
    HUMAN_REQUIRED = "human_required"
    STOOD_DOWN = "stood_down"


class Kind(StrEnum):
    DETECTED = "detected"
    EVIDENCE_COLLECTED = "evidence_collected"
    MODEL_RUN_STARTED = "model_run_started"
    TIER_FAILED = "tier_failed"
    DIAGNOSED = "diagnosed"
    AUTHORIZED = "authorized"
    REPAIR_REQUESTED = "repair_requested"
    REPAIR_QUEUED = "repair_queued"
    REPAIR_FINISHED = "repair_finished"
    REBUILD_REQUESTED = "rebuild_requested"
    REBUILD_QUEUED = "rebuild_queued"
    REBUILD_STARTED = "rebuild_started"
    REBUILD_FINISHED = "rebuild_finished"
    OWN_BUILD_FAILED = "own_build_failed"
    STEP_FAILED = "step_failed"
    FEEDBACK = "feedback"
    RESOLVED = "resolved"
    HUMAN_REQUIRED = "human_required"
    STOOD_DOWN = "stood_down"


OPEN = frozenset({State.DETECTED, State.DIAGNOSED, State.REPAIRING, State.REBUILDING})

# An event's kind: the states in which it moves an incident, and where to. Other events are only notes.
_MOVES: dict[Kind, tuple[frozenset[State], State]] = {
    Kind.DIAGNOSED: (frozenset({State.DETECTED}), State.DIAGNOSED),
    Kind.REPAIR_REQUESTED: (frozenset({State.DIAGNOSED}), State.REPAIRING),
    Kind.REBUILD_REQUESTED: (frozenset({State.DIAGNOSED, State.REPAIRING}), State.REBUILDING),
    Kind.RESOLVED: (frozenset({State.REBUILDING, State.HUMAN_REQUIRED}), State.RESOLVED),
    Kind.HUMAN_REQUIRED: (OPEN, State.HUMAN_REQUIRED),
    Kind.STOOD_DOWN: (OPEN, State.STOOD_DOWN),
}


class Event(Record):
    at: datetime
    kind: Kind
    detail: str = ""
    reason: Reason | None = None
    run_id: str | None = None
    queue_id: int | None = None
    build: int | None = None
    commit: str | None = None
    same_commit: bool | None = None
    succeeded: bool | None = None
    recurred: bool | None = None
    """Whether a red rebuild met the failure that its action is for."""
    tier: Tier | None = None
    by: str | None = None
    agrees: bool | None = None
    """In feedback, whether the person found the diagnosis right. The last feedback on an incident counts."""
    classification: str | None = None

    @model_validator(mode="after")
    def _endings_are_justified(self) -> Self:
        if self.kind is Kind.RESOLVED and not (self.build and self.commit):
            raise ValueError("resolved needs the number and commit of a green build")
        if self.kind in (Kind.HUMAN_REQUIRED, Kind.STOOD_DOWN) and self.reason is None:
            raise ValueError(f"{self.kind} needs a reason code")
        return self


class Incident(Stored):
    kind: ClassVar[str] = "Incident"
    plural: ClassVar[str] = "incidents"

    build: int
    owner: str
    diagnosis: Diagnosis | None = None
    basis: Basis | None = None
    memory: Recollection | None = None
    usage: tuple[Usage, ...] = ()
    verdict: Verdict | None = None
    events: tuple[Event, ...]

    @property
    def ref(self) -> BuildRef:
        return BuildRef(self.job, self.build)

    @property
    def state(self) -> State:
        return self._fold()[0]

    @property
    def last_move(self) -> Event:
        """The event that put the incident in its state."""
        return self._fold()[1]

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def is_settled(self) -> bool:
        """Closed, and nothing that it asked for can still be running."""
        pairs = ((Kind.REPAIR_REQUESTED, Kind.REPAIR_FINISHED), (Kind.REBUILD_REQUESTED, Kind.REBUILD_FINISHED))
        return not self.is_open and all(self.last(end) or not self.last(start) for start, end in pairs)

    def last(self, kind: Kind) -> Event | None:
        return next((event for event in reversed(self.events) if event.kind is kind), None)

    def summary(self) -> dict[str, str]:
        verdict = "" if self.verdict is None else "authorized" if self.verdict.authorized else "refused"
        return {
            "incident": self.ref.id,
            "state": self.state,
            "reason": self.last_move.reason or "",
            "classification": self.diagnosis.classification if self.diagnosis else "",
            "tier": self.diagnosis.tier if self.diagnosis else "",
            "verdict": verdict,
        }

    def _fold(self) -> tuple[State, Event]:
        state, cause = State.DETECTED, self.events[0]
        for event in self.events:
            sources, target = _MOVES.get(event.kind, (frozenset(), state))
            if state in sources:
                state, cause = target, event
        return state, cause
