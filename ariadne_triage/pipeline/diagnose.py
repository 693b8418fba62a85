"""The diagnose step: the job's tiers in turn, until one settles the case."""

from ariadne_triage.diagnosis import rules
from ariadne_triage.diagnosis.advisers import Advisers
from ariadne_triage.diagnosis.catalogue import rules_for
from ariadne_triage.model.basis import Answered
from ariadne_triage.model.diagnosis import UNKNOWN, Tier
from ariadne_triage.model.incident import Kind
from ariadne_triage.model.reasons import Reason
from ariadne_triage.pipeline.consult import Silence, ask
from ariadne_triage.pipeline.routing import Onward, Outcome
from ariadne_triage.pipeline.run import Run


def diagnose(run: Run, advisers: Advisers) -> Outcome:
    if run.incident().diagnosis:
        return Onward.DIAGNOSED
    bundle = run.evidence().bundle
    best: Answered | None = None
    silence = Silence(Reason.HERMES_NOT_CONFIGURED, "this job's only tier is hermes; set HERMES_API_URL")
    for tier in run.policy.settings_for(run.ref.job).tiers:
        if tier is Tier.RULES:
            answer: Answered | Silence | None = rules.diagnose(bundle, run.policy, rules_for(run.policy, run.ref.job))
        else:
            answer = ask(run, advisers, tier, bundle, ())
        if isinstance(answer, Silence):
            silence = answer
            run.note(Kind.TIER_FAILED, answer.detail, reason=answer.reason, tier=tier)
        elif answer and (best is None or answer.diagnosis.classification != UNKNOWN):
            best = answer
        if best and (not best.diagnosis.human_required or best.diagnosis.tier is not Tier.RULES):
            break
    if best is None:
        return run.hand_over(*silence)
    said = f"{best.diagnosis.classification} at {best.diagnosis.confidence:g}, by {best.diagnosis.tier}"
    run.record(run.event(Kind.DIAGNOSED, said), diagnosis=best.diagnosis, basis=best.basis)
    return Onward.DIAGNOSED
