"""Gathering a build's context by itself, with agent pods that a test names."""

from ariadne_triage.evidence.context.gathering import Sources, gather
from ariadne_triage.evidence.context.scope import Scope
from ariadne_triage.evidence.redaction import Redactor


def ask_for(world, namespaces=("ci",), **context):
    world.set_policy(jobs=[{"match": ["*"], "namespaces": namespaces, "context": context}])


def gathered(world, ref, agents=()):
    jenkins = world.client()
    scope = Scope.of(ref, jenkins.build(ref), agents, world.policy.settings_for(ref.job))
    return gather(jenkins, Sources(world.search, world.metrics_url, world.cluster), scope, world.policy, Redactor())
