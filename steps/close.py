"""The exit handler: hands an incident that is still open to a person, and writes the result on the Workflow."""

import os

from ariadne_triage.clients.kubernetes import Resource
from ariadne_triage.errors import RefusedError
from ariadne_triage.model.identity import job_label
from ariadne_triage.model.reasons import Reason
from ariadne_triage.model.record import API_GROUP
from ariadne_triage.pipeline.close import close
from steps.pod import Pod, main

SHOWN = ("state", "reason", "classification", "verdict")


def step(pod: Pod) -> dict[str, str]:
    incident = close(pod.run)
    if incident and incident.owner == pod.run.owner:
        summary = incident.summary()
    else:
        said = os.environ["ARIADNE_EVENT_OUTCOME"]
        summary = {"state": "ignored", "reason": said} if said in set(Reason) else {"state": "unrecorded"}
    outputs = {name: summary.get(name) or "none" for name in SHOWN}

    # Argo works out `labelsFrom` only when a workflow starts, so a result can reach its list in no other way.
    shown = {"outcome" if name == "state" else name: summary[name] for name in SHOWN if summary.get(name)}
    labels = {f"{API_GROUP}/{name}": value for name, value in {"job": job_label(pod.run.ref.job), **shown}.items()}
    description = " · ".join(shown.values())
    patch = {"metadata": {"labels": labels, "annotations": {"workflows.argoproj.io/description": description}}}
    try:
        pod.cluster.merge(Resource("argoproj.io/v1alpha1", pod.namespace, "workflows"), pod.workflow, patch)
    except RefusedError as error:
        pod.run.say(f"the Workflow was not labelled: {error}")
    return outputs


if __name__ == "__main__":
    main("close", step)
