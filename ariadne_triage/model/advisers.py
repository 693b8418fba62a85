"""The policy's settings for the models, and for what they may cost."""

from pydantic import Field

from ariadne_triage.model.record import Record

# The longest that a policy may let each wait. The diagnose step's time limit lies just above their sum.
MAX_HERMES_SECONDS = 600
MAX_MODEL_SECONDS = 600


class HermesSettings(Record):
    skill: str = Field("triage-titan-test-failures", pattern=r"^[A-Za-z0-9._-]{1,64}$")
    deadline_seconds: float = Field(120, gt=0, le=MAX_HERMES_SECONDS)


class ModelSettings(Record):
    name: str | None = Field(None, max_length=200, description="The chat model, as its endpoint calls it.")
    embedding_name: str | None = Field(None, max_length=200, description="The embedding model.")
    deadline_seconds: float = Field(120, gt=0, le=MAX_MODEL_SECONDS)


class Budgets(Record):
    daily_tokens: int = Field(2_000_000, strict=True, ge=0)
    requests_per_minute: int = Field(180, strict=True, ge=0, le=1000)
    concurrent_runs: int = Field(4, strict=True, ge=0, le=100)
