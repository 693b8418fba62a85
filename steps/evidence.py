"""Reads Jenkins and the sources of context, and creates the incident and its evidence."""

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.evidence.context.gathering import Sources
from ariadne_triage.pipeline.evidence import evidence
from ariadne_triage.pipeline.routing import Outcome
from steps.pod import Pod, main


def step(pod: Pod) -> Outcome:
    return evidence(pod.run, Jenkins.configured(pod.settings), Sources.configured(pod.settings, lambda: pod.cluster))


if __name__ == "__main__":
    main("evidence", step)
