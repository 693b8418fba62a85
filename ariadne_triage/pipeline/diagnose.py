"""The diagnose step: the job's tiers in turn, until one settles the case."""

from typing import NamedTuple

from ariadne_triage.clients.hermes import Hermes
from ariadne_triage.diagnosis import rules
from ariadne_triage.diagnosis.catalogue import built_in_rules
from ariadne_triage.diagnosis.hermes import Consultation
from ariadne_triage.diagnosis.prompt import compose
from ariadne_triage.model.diagnosis import UNKNOWN, Diagnosis, Tier
from ariadne_triage.model.evidence import Bundle, Evidence, Exchange
from ariadne_triage.model.incident import Kind
from ariadne_triage.model.reasons import Reason
from ariadne_triage.pipeline.routing import Onward, Outcome
from ariadne_triage.pipeline.run import Run
from ariadne_triage.store.protocol import update


class _Silence(NamedTuple):
    reason: Reason
    detail: str


def diagnose(run: Run, hermes: Hermes | None) -> Outcome:
    if run.incident().diagnosis:
        return Onward.DIAGNOSED
    bundle = run.evidence().bundle
    best: Diagnosis | None = None
    silence = _Silence(Reason.HERMES_NOT_CONFIGURED, "this job's only tier is hermes; set HERMES_API_URL")
    for tier in run.policy.settings_for(run.ref.job).tiers:
        if tier is Tier.RULES:
            answer: Diagnosis | _Silence = rules.diagnose(bundle, run.policy, built_in_rules())
        elif hermes:
            answer = _ask(run, hermes, bundle)
        else:
            continue
        if isinstance(answer, _Silence):
            silence = answer
            run.note(Kind.TIER_FAILED, answer.detail, reason=answer.reason)
        elif best is None or answer.classification != UNKNOWN:
            best = answer
        # A case that is bound for a person goes on to Hermes, whose word is then the last.
        if best and (not best.human_required or best.tier is Tier.HERMES):
            break
    if best is None:
        return run.hand_over(*silence)
    said = f"{best.classification} at {best.confidence:g}, by {best.tier}"
    run.record(run.event(Kind.DIAGNOSED, said), diagnosis=best)
    return Onward.DIAGNOSED


def _ask(run: Run, hermes: Hermes, bundle: Bundle) -> Diagnosis | _Silence:
    def keep(exchange: Exchange) -> None:
        update(run.store, Evidence, run.ref.name, lambda record: record.model_copy(update={"exchange": exchange}))

    def note_start(run_id: str) -> None:
        run.note(Kind.MODEL_RUN_STARTED, f"Hermes run {run_id}", run_id=run_id)

    exchange = compose(bundle, run.policy)
    keep(exchange)
    consultation = Consultation(hermes, exchange, run.policy, run.clock, run.redact, note_start)
    answer = consultation.run()
    keep(exchange.model_copy(update={"attempts": tuple(consultation.attempts)}))
    return _Silence(answer, consultation.attempts[-1].error or "") if isinstance(answer, Reason) else answer
