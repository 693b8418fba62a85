"""Reads Jenkins, the store and the switches, and records the verdict."""

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.pipeline.gate import gate
from ariadne_triage.pipeline.routing import Outcome
from steps.pod import Pod, main


def step(pod: Pod) -> Outcome:
    return gate(pod.run, Jenkins.configured(pod.settings))


if __name__ == "__main__":
    main("gate", step)
