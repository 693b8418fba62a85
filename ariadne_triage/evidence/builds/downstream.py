"""Following a build into the builds that it started, down to the failures that caused its own."""

import time
from collections.abc import Callable
from typing import NamedTuple

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.errors import AriadneError
from ariadne_triage.evidence.builds.children import Finder, Mention, mentions
from ariadne_triage.evidence.builds.failures import Failures
from ariadne_triage.evidence.builds.relays import relays
from ariadne_triage.evidence.builds.summing import summed
from ariadne_triage.evidence.log.console import Console
from ariadne_triage.evidence.log.tally import Tally
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.results import Results

MAX_DEPTH = 3
MAX_LOOKED_UP, MAX_READ = 100, 30
MAX_SECONDS = 120
_TOO_MANY = "there are more downstream builds than were read"


class Reading(NamedTuple):
    ref: BuildRef
    build: Build
    console: Console
    tally: Tally
    results: Results
    failures: Failures


class Family(NamedTuple):
    """A build and all below it. A step that only passed on a failure has given way to that failure's own steps."""

    steps: list[FailedStep]
    results: Results
    members: list[Reading]
    gaps: list[str]


Read = Callable[[BuildRef, Build], Reading]


def follow(jenkins: Jenkins, own: Reading, read: Read, watched: Watched) -> Family:
    walk = _Walk(Finder(jenkins), read, watched, own.ref)
    steps, results = walk.below(own, 0) if own.build.result != "SUCCESS" else (own.failures.steps, own.results)
    return Family(steps, results, walk.members, walk.gaps)


class _Walk:
    def __init__(self, finder: Finder, read: Read, watched: Watched, root: BuildRef) -> None:
        self.members: list[Reading] = []
        self.gaps: list[str] = []
        self._finder, self._read, self._causes, self._root = finder, read, watched.causes, root
        self._seen, self._looked_up, self._deadline = {root}, 0, time.monotonic() + MAX_SECONDS

    def below(self, parent: Reading, depth: int) -> tuple[list[FailedStep], Results]:
        own, in_pipeline = parent.failures.steps, parent.build.is_pipeline
        steps: list[FailedStep] = []
        replaced: list[FailedStep] = []
        results, unattributed = [], False
        for ref, build, shown in self._children(parent, depth):
            if (child := self._member(ref, build)) is None:
                continue
            its_steps, its_results = self.below(child, depth + 1)
            explains = build.has_failed and (its_steps or its_results.failed_test_count)
            names = {ref.job, shown}
            passed_on = [s for s in own if relays(s, names, ref.number, in_pipeline=in_pipeline, causes=self._causes)]
            ended = bool(explains) and any(step.ended_build for step in passed_on)
            replaced += passed_on if explains else ()
            # Only a Pipeline says which child ended it. One that failed by its tests alone has no step to be a rival.
            unattributed |= build.has_failed and not (its_steps or in_pipeline)
            for step in its_steps:
                moved = {"build": step.build or ref.id, "ended_build": ended and step.ended_build}
                steps.append(step.model_copy(update=moved))
            results.append(its_results)
        if unattributed:
            steps = [step.model_copy(update={"ended_build": False}) for step in steps]
        where = "" if parent.ref == self._root else f" in {parent.ref.id}"
        together = summed(parent.results, results, where, own_includes_theirs=parent.build.sums_up_tests)
        return [*steps, *(step for step in own if step not in replaced)], together

    def _children(self, parent: Reading, depth: int) -> list[tuple[BuildRef, Build, str]]:
        """Those that failed come first, so that a limit cuts off the others."""
        named, gaps = mentions(parent.build, parent.console, parent.tally)
        self._doubt(parent.ref, *gaps)
        if named and depth == MAX_DEPTH:
            self.gaps.append(f"downstream builds are followed {MAX_DEPTH} levels deep, and there are more")
            return []
        found = filter(None, (self._child(parent.ref, mention) for mention in named))
        return sorted(found, key=lambda child: not child[1].has_failed)

    def _child(self, parent: BuildRef, mention: Mention) -> tuple[BuildRef, Build, str] | None:
        self._looked_up += 1
        if self._looked_up > MAX_LOOKED_UP or time.monotonic() > self._deadline:
            self.gaps.append(_TOO_MANY)
            return None
        try:
            child = self._finder.child(parent, mention)
        except AriadneError as error:
            self._doubt(parent, f"{mention.ref.id} could not be read: {error}")
            return None
        if child is None:
            self._doubt(parent, f"it names {mention.ref.id}, which is gone or hidden, or which it did not start")
        return child and (*child, mention.shown or child[0].job)

    def _member(self, ref: BuildRef, build: Build) -> Reading | None:
        if ref in self._seen:
            return None
        self._seen.add(ref)
        if len(self.members) == MAX_READ or time.monotonic() > self._deadline:
            self.gaps.append(_TOO_MANY)
            return None
        if not build.is_terminal:
            self._doubt(ref, "it is still running")
            return None
        if not build.has_failed and build.result != "SUCCESS":
            self._doubt(ref, f"it ended as {build.result} before it could pass or fail")
        try:
            self.members.append(self._read(ref, build))
        except AriadneError as error:
            self._doubt(ref, f"it could not be read: {error}")
            return None
        self._doubt(ref, *self.members[-1].failures.gaps)
        return self.members[-1]

    def _doubt(self, ref: BuildRef, *gaps: str) -> None:
        self.gaps += (f"{ref.id}: {gap}" for gap in gaps)
