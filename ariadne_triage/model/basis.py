"""What a diagnosis rests on, and what it cost. It stands beside the diagnosis, whose schema is fixed."""

from typing import Literal, NamedTuple

from ariadne_triage.model.diagnosis import Diagnosis
from ariadne_triage.model.record import Record

# A rule or a memory matches or it does not. These confidences rank kinds of match, and are not measured probabilities.
OPERATOR_SIGNATURE, REMEMBERED, SPECIFIC, GENERIC = 0.99, 0.95, 0.9, 0.6


class SkillDelivery(Record):
    name: str
    how: Literal["instructions", "skill_view", "unconfirmed"]
    sha256: str | None = None


class Basis(Record):
    rule: str | None = None
    specific: bool = False
    """Whether that rule names the very cause, and not only the kind of failure."""
    remembered_from: str | None = None
    """The incident on which a remembered conclusion was proved or confirmed."""
    model: str | None = None
    skill: SkillDelivery | None = None
    unverified_facts: tuple[int, ...] = ()
    """The positions, from 0, of a model's facts that were not found in the bundle."""


class Answered(NamedTuple):
    diagnosis: Diagnosis
    basis: Basis


class Usage(Record):
    service: Literal["hermes", "model", "embeddings"]
    requests: int = 0
    tokens: int = 0
    seconds: float = 0
    rate_limited: int = 0
    """How many requests were answered with 429."""
