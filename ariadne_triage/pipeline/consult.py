"""Every call that the diagnose step makes to a model, with its record and its cost."""

from collections.abc import Sequence
from typing import NamedTuple

from ariadne_triage.diagnosis.advisers import Advisers
from ariadne_triage.diagnosis.hermes import Consultation
from ariadne_triage.diagnosis.prompt import compose
from ariadne_triage.model.basis import Answered, Basis
from ariadne_triage.model.diagnosis import Tier
from ariadne_triage.model.evidence import Bundle, Evidence
from ariadne_triage.model.exchange import Exchange
from ariadne_triage.model.incident import Kind
from ariadne_triage.model.reasons import Reason
from ariadne_triage.model.recollection import Similar
from ariadne_triage.pipeline.run import Run
from ariadne_triage.store.protocol import update


class Silence(NamedTuple):
    reason: Reason
    detail: str


class Embedding(NamedTuple):
    model: str
    vector: Sequence[float]


def ask(
    run: Run, advisers: Advisers, tier: Tier, bundle: Bundle, similar: Sequence[Similar]
) -> Answered | Silence | None:
    """None if the tier is not configured."""
    if tier is not Tier.HERMES or advisers.hermes is None:
        return None

    def keep(exchange: Exchange) -> None:
        update(run.store, Evidence, run.ref.name, lambda record: record.model_copy(update={"exchange": exchange}))

    def note_start(run_id: str) -> None:
        run.note(Kind.MODEL_RUN_STARTED, f"Hermes run {run_id}", run_id=run_id)

    exchange = compose(bundle, run.policy)
    keep(exchange)
    consultation = Consultation(advisers.hermes, exchange, run.policy, run.clock, run.redact, note_start)
    answer = consultation.run()
    keep(exchange.model_copy(update={"attempts": tuple(consultation.attempts)}))
    if isinstance(answer, Reason):
        return Silence(answer, consultation.attempts[-1].error or "")
    return Answered(answer, Basis())


def embed(run: Run, advisers: Advisers, text: str) -> Embedding | Silence | None:
    """None if no endpoint is configured."""
    return None
