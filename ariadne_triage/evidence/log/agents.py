"""The pods that a console names as its agents, in the words of Jenkins' Kubernetes plugin."""

import re
from collections.abc import Iterable

from ariadne_triage.evidence.log.piece import Line

MAX_PODS = 20
_NAME = r"[a-z0-9][a-z0-9.-]{0,252}"
_NAMED = (
    re.compile(rf"Created Pod: (?:.* )?(?P<namespace>{_NAME})/(?P<pod>{_NAME})$"),
    re.compile(rf"Created Pod: (?P<pod>{_NAME}) in namespace (?P<namespace>{_NAME})$"),
    re.compile(rf"Agent (?P<pod>{_NAME}) is provisioned from template "),
    # Any agent is announced so. A pod's name ends in five characters from Kubernetes' alphabet for random names.
    re.compile(rf"Running on (?P<pod>{_NAME}-[bcdfghjklmnpqrstvwxz0-9]{{5}}) in "),
)


def agent_pods(notices: Iterable[Line]) -> tuple[str, ...]:
    namespaces: dict[str, str | None] = {}
    for named in filter(None, (pattern.match(line.text) for line in notices for pattern in _NAMED)):
        namespaces[named["pod"]] = namespaces.get(named["pod"]) or named.groupdict().get("namespace")
    return tuple(f"{namespace}/{pod}" if namespace else pod for pod, namespace in namespaces.items())[:MAX_PODS]
