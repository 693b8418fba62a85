"""Reads Jenkins and OpenSearch, and creates the incident and its evidence."""

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.opensearch import OpenSearch
from ariadne_triage.pipeline.evidence import evidence
from ariadne_triage.pipeline.routing import Outcome
from steps.pod import Pod, main


def step(pod: Pod) -> Outcome:
    return evidence(pod.run, Jenkins.configured(pod.settings), OpenSearch.configured(pod.settings))


if __name__ == "__main__":
    main("evidence", step)
