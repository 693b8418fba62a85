"""Where and when to look for a build's context."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.model.context import Window
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import JobSettings

MARGIN = timedelta(minutes=5)
MAX_AGENTS = 20

_AGENT = re.compile(r"(?:(?P<namespace>[^/]+)/)?(?P<pod>[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?)")


class Scope(NamedTuple):
    ref: BuildRef
    window: Window
    ended_at: datetime
    namespaces: tuple[str, ...]
    agents: tuple[tuple[str, str], ...]
    """Each is one of `namespaces`, and a valid name for a pod."""

    @classmethod
    def of(cls, ref: BuildRef, build: Build, agent_pods: Iterable[str], settings: JobSettings) -> Self:
        namespaces = tuple(dict.fromkeys(settings.namespaces))
        window = Window(start=build.started_at - MARGIN, end=build.ended_at + MARGIN)
        agents = tuple(dict.fromkeys(_agents(agent_pods, namespaces)))
        return cls(ref, window, build.ended_at, namespaces, agents[:MAX_AGENTS])

    def agents_in(self, namespace: str) -> list[str]:
        return [pod for where, pod in self.agents if where == namespace]


def _agents(named: Iterable[str], namespaces: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The names come from the console, where a build can print anything."""
    for match in filter(None, map(_AGENT.fullmatch, named)):
        yield from ((namespace, match["pod"]) for namespace in namespaces if match["namespace"] in (None, namespace))
