"""Finding the builds that one build started. A log can print anything, so each must name its parent as its cause."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.clients.jenkins.urls import build_at
from ariadne_triage.errors import NotFoundError
from ariadne_triage.evidence.builds.relays import COMPLETED
from ariadne_triage.evidence.log.console import Console
from ariadne_triage.evidence.log.tally import Tally
from ariadne_triage.model.identity import BuildRef, is_job_name

_STARTING = re.compile(r"Starting building: (.+) #([1-9][0-9]{0,8})")
_ESCAPED_IN_BRANCHES = re.compile(r"[%/#?\[\]\\]")
_MAX_NAMESAKES, _MAX_FOLDER_DEPTH = 3, 8


class Mention(NamedTuple):
    ref: BuildRef
    shown: str | None = None
    """A console's words for the job, of which `ref` is only the likeliest reading: `team » app » feature/x`."""


def mentions(build: Build, console: Console, tally: Tally) -> tuple[list[Mention], list[str]]:
    """The builds that it names, and the reasons to think that it started more."""
    linked = [build_at(link) if link else None for link in build.links]
    starts = [match for line in console.notices if (match := _STARTING.fullmatch(line.text))]
    found = [Mention(ref) for ref in linked if ref]
    found += (Mention(BuildRef(_likeliest(start[1]), int(start[2])), start[1]) for start in starts)
    gaps = []
    if None in linked or sum(bool(COMPLETED.fullmatch(line.text)) for line in console.notices) > len(found):
        gaps.append("a build that it waited for is gone or hidden, or never started")
    if tally.requests > len({start[0] for start in starts}):
        gaps.append("it asked for a build that it did not wait for, and what that one did is unknown")
    return list(dict.fromkeys(found)), gaps


class Finder:
    def __init__(self, jenkins: Jenkins) -> None:
        self._jenkins, self._display_names = jenkins, cache(jenkins.display_names)

    def child(self, parent: BuildRef, mention: Mention) -> tuple[BuildRef, Build] | None:
        for job in self._readings(mention):
            ref = BuildRef(job, mention.ref.number)
            with suppress(NotFoundError):
                build = self._jenkins.build(ref)
                if any((cause.upstream_project, cause.upstream_build) == parent for cause in build.causes):
                    # Jenkins answers to `Lib` for `lib`, but that build's own children and claims know only `lib`.
                    spelt = build_at(build.url or "")
                    return spelt if spelt and spelt.id.lower() == ref.id.lower() else ref, build
        return None

    def _readings(self, mention: Mention) -> Iterator[str]:
        if is_job_name(mention.ref.job):
            yield mention.ref.job
        if mention.shown and len(parts := mention.shown.split(" » ")) <= _MAX_FOLDER_DEPTH:
            jobs = [""]
            for part in parts:
                jobs = [job for folder in jobs for job in self._shown_as(part, folder)][:_MAX_NAMESAKES]
            yield from (job for job in jobs if job != mention.ref.job)

    def _shown_as(self, shown: str, folder: str) -> list[str]:
        names = (name for name, display in self._display_names(folder).items() if display == shown)
        return list(filter(is_job_name, (f"{folder}/{name}" if folder else name for name in names)))


def _likeliest(shown: str) -> str:
    parts = (_ESCAPED_IN_BRANCHES.sub(lambda c: f"%{ord(c[0]):02X}", part) for part in shown.split(" » "))
    return "/".join(parts)
