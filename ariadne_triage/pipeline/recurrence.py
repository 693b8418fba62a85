"""Whether a red rebuild shows that its action did not help, or only that something else is broken too."""

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.diagnosis.catalogue import rules_for
from ariadne_triage.diagnosis.watching import watched_for
from ariadne_triage.errors import AriadneError
from ariadne_triage.evidence.build import from_jenkins
from ariadne_triage.evidence.bundle import assemble
from ariadne_triage.memory.fingerprint import fingerprint
from ariadne_triage.model.context import Context, LogEvidence
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import Action
from ariadne_triage.model.rules import fault_in, sight
from ariadne_triage.pipeline.run import Run


def recurred(run: Run, jenkins: Jenkins, action: Action, rebuilt: Build) -> bool | None:
    """None if what can be read of the rebuild does not tell."""
    if not rebuilt.has_failed:
        return False
    ref, policy, now = BuildRef(run.ref.job, rebuilt.number), run.policy, run.clock.now()
    try:
        watched = watched_for(policy, ref.job)
        facts = from_jenkins(jenkins, ref, rebuilt, policy=policy, watched=watched, redact=run.redact, now=now)
        again = assemble(facts, Context(log_evidence=LogEvidence()), run.redact, now)
        first = run.evidence().bundle
    except AriadneError as error:
        run.say(f"build {rebuilt.number} was not read: {error}")
        return None
    if fingerprint(again.jenkins).id == fingerprint(first.jenkins).id:
        return True
    if action.signature is None:
        seen, unread = any(fault_in(step, rules_for(policy, ref.job)) for step in again.jenkins.failed_steps), False
    else:
        seen = sight(action.signature, again) is not None
        # The rebuild's pod logs are not read, since this step has no way to OpenSearch.
        unread = (before := sight(action.signature, first)) is not None and before.source != "jenkins"
    return True if seen else None if unread or again.jenkins.gaps else False
