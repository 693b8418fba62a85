"""Reads the evidence and may ask Hermes. It has no way to Jenkins."""

from ariadne_triage.clients.hermes import Hermes
from ariadne_triage.pipeline.diagnose import diagnose
from ariadne_triage.pipeline.routing import Outcome
from steps.pod import Pod, main


def step(pod: Pod) -> Outcome:
    return diagnose(pod.run, Hermes.configured(pod.settings))


if __name__ == "__main__":
    main("diagnose", step)
