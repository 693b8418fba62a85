"""The one schema in which every tier answers."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from ariadne_triage.model.record import Record

TRANSIENT = "transient_infra"
UNKNOWN = "unknown"
RETRY_ACTION = "retry_transient_infra"

# No policy can attach an action to these.
DIAGNOSIS_ONLY = (
    "source_defect",
    "coverage_or_style_gate",
    "dependency",
    "quality_gate_sonarqube",
    "quality_gate_semgrep",
    "quality_gate_trivy",
    "kubernetes_or_flux",
    "auth_or_secret",
    "storage_or_hardware",
    UNKNOWN,
)
BUILT_IN_CLASSIFICATIONS = (TRANSIENT, "stale_quality_telemetry", *DIAGNOSIS_ONLY)

MAX_SENTENCE_LENGTH = 1000
MAX_FACTS = 20

Identifier = Annotated[str, Field(pattern=r"^[a-z]([a-z0-9_]{0,48}[a-z0-9])?$")]
Sentence = Annotated[str, Field(max_length=MAX_SENTENCE_LENGTH)]


class Tier(StrEnum):
    RULES = "rules"
    MEMORY = "memory"
    HERMES = "hermes"
    MODEL = "model"


class Fact(Record):
    statement: Sentence
    source: Literal["jenkins", "opensearch", "victoriametrics", "kubernetes", "flux", "gitea"]
    reference: Sentence


class RequestedAction(Record):
    type: Literal["run_ariadne_job"]
    id: Identifier


class Answer(Record):
    """What a tier says. It has no field for the tier, so a model cannot pass itself off as a rule."""

    incident_id: str = Field(max_length=1024)
    classification: Identifier
    confidence: float = Field(ge=0, le=1, allow_inf_nan=False)
    facts: tuple[Fact, ...] = Field(max_length=MAX_FACTS)
    inferences: tuple[Sentence, ...] = Field(max_length=10)
    first_failed_gate: Sentence | None
    requested_action: RequestedAction | None
    human_required: bool
    reason: Sentence


class Diagnosis(Answer):
    tier: Tier
