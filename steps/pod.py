"""What every step does in its pod: read its surroundings, log, write Argo's outputs, and choose its exit code."""

import json
import logging
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, NoReturn
from urllib.parse import unquote

from ariadne_triage.clients.kubernetes import Kubernetes
from ariadne_triage.config.settings import Settings
from ariadne_triage.config.switches import switches_in_cluster
from ariadne_triage.errors import AriadneError
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.pipeline.run import Run
from ariadne_triage.store.kubernetes import KubernetesStore

OUTPUTS = Path("/tmp/outputs")

log = logging.getLogger("ariadne_triage.step")


class Pod(NamedTuple):
    run: Run
    settings: Settings
    cluster: Kubernetes
    namespace: str
    workflow: str


def main(step: str, work: Callable[[Pod], str | Mapping[str, str]]) -> NoReturn:
    """`work` returns the step's outcome, or all of its outputs. They are enumerations, never outside text."""
    incident_id = unquote(os.environ["ARIADNE_INCIDENT"])
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines(step, incident_id))
    logging.getLogger("ariadne_triage").addHandler(handler)
    logging.getLogger("ariadne_triage").setLevel(logging.INFO)
    pod = None
    try:
        pod = _pod(BuildRef.parse(incident_id))
        result = work(pod)
    except Exception as error:
        # A traceback is for a defect of ours. It shows code and no values, so it holds no secret.
        expected = isinstance(error, AriadneError)
        log.error("%s", pod.run.sanitized(str(error)) if pod else error, exc_info=not expected)
        if pod:
            pod.run.note_failure(step, error)
        sys.exit(error.exit_code if isinstance(error, AriadneError) else 1)
    outputs = {"outcome": result} if isinstance(result, str) else result
    OUTPUTS.mkdir(exist_ok=True)
    for name, value in outputs.items():
        (OUTPUTS / name).write_text(value)
    log.info("%s", ", ".join(f"{name}: {value}" for name, value in outputs.items()))
    sys.exit(0)


def _pod(ref: BuildRef) -> Pod:
    settings, cluster = Settings.read(os.environ), Kubernetes()
    namespace, workflow = os.environ["ARIADNE_NAMESPACE"], os.environ["ARIADNE_WORKFLOW"]
    run = Run(
        ref=ref,
        # A deleted workflow frees its name, so the name alone would let a later one pass for the owner.
        owner=f"workflow/{workflow}/{os.environ['ARIADNE_WORKFLOW_UID']}",
        store=KubernetesStore(cluster, namespace),
        policy=settings.policy(),
        switches=lambda: switches_in_cluster(cluster, namespace),
        redact=Redactor(settings.secrets),
    )
    return Pod(run, settings, cluster, namespace, workflow)


class _JsonLines(logging.Formatter):
    def __init__(self, step: str, incident_id: str) -> None:
        super().__init__()
        self._fixed = {"incident_id": incident_id, "step": step}

    def format(self, record: logging.LogRecord) -> str:
        line = {**self._fixed, "level": record.levelname.lower(), "message": record.getMessage()}
        if record.exc_info and record.exc_info[1]:
            error = record.exc_info[1]
            line["traceback"] = "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])
        return json.dumps(line)
