"""The lines that the rules will look for, which the console's reader must therefore keep."""

from collections.abc import Sequence

from ariadne_triage.diagnosis.catalogue import entries, joined, rules_for
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.rule import Rule
from ariadne_triage.model.signature import any_of


def watched_for(policy: Policy, job: str) -> Watched:
    return watching(policy, job, rules_for(policy, job))


def watching(policy: Policy, job: str, rules: Sequence[Rule]) -> Watched:
    signatures = [action.signature.pattern for action in policy.actions_for(job).values() if action.signature]
    own = [rule.signature.pattern for rule in rules if rule.own and not rule.transient]
    built_in = joined(pattern for entry in entries() for pattern in entry.to_watch)
    return Watched(
        signatures=any_of(signatures) if signatures else "",
        causes=any_of([*own, built_in]),
        own_causes=any_of(own) if own else "",
        rules=rules,
    )
