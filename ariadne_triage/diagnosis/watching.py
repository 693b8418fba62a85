"""The lines that the rules will look for, which the console's reader must therefore keep."""

from ariadne_triage.diagnosis.catalogue import built_in_rules
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.model.diagnosis import TRANSIENT
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.signature import any_of


def watched_for(policy: Policy, job: str) -> Watched:
    signatures = [action.signature.pattern for action in policy.actions_for(job).values() if action.signature]
    causes = any_of(rule.signature.pattern for rule in built_in_rules() if rule.classification != TRANSIENT)
    return Watched(any_of(signatures) if signatures else "", causes)
