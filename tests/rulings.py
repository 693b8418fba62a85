"""What the rules say of a console, by way of the real reader."""

from ariadne_triage.clock import Clock
from ariadne_triage.diagnosis.catalogue import rules_for
from ariadne_triage.diagnosis.rules import diagnose
from ariadne_triage.diagnosis.watching import watched_for
from ariadne_triage.evidence.build import from_log
from ariadne_triage.evidence.bundle import assemble
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.model.context import Context, LogEvidence
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.results import Results
from ariadne_triage.model.rules import why_not_transient
from tests.consoles import SH, pipeline, stage
from tests.world import SIGNATURE


def own_rule(classification="dependency", **changes):
    """An operator's rule for STALE_LOCK."""
    return {"classification": classification, "signature": SIGNATURE, "cause": "A lock.", "advice": "Wait.", **changes}


def failed_step(*lines, **options):
    return pipeline(stage("Test", SH, "+ make", *lines), **options)


def ruling(console, *, job="app", results=None, context=None, **policy):
    """The diagnosis and its basis. The gate's own look at the bundle must agree on whether it is transient."""
    policy, redact, now = Policy.model_validate(policy), Redactor(), Clock().now()
    watched, rules = watched_for(policy, job), rules_for(policy, job)
    build = from_log(
        [console.encode()], BuildRef(job, 1), results or Results(), watched=watched, redact=redact, now=now
    )
    bundle = assemble(build, Context(log_evidence=LogEvidence(), **(context or {})), redact, now)
    answered = diagnose(bundle, policy, rules)
    assert (why_not_transient(bundle, rules) is None) == (answered.diagnosis.classification == "transient_infra")
    return answered
