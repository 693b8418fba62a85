"""The stages and steps that really failed, among all that a Pipeline plugin paints red."""

from collections.abc import Sequence
from typing import NamedTuple

from ariadne_triage.clients.jenkins.stages import Node, Stages
from ariadne_triage.evidence.log.console import MAX_FAILURES, Console
from ariadne_triage.evidence.log.tally import Tally
from ariadne_triage.model.results import FailedTest

_MAX_SUSPECTS = 5 * MAX_FAILURES


class Place(NamedTuple):
    stage: Node
    step: Node | None

    @property
    def node(self) -> Node:
        return self.step or self.stage

    def label(self, branch: str | None) -> str:
        """`branch` is the console's word, for where the plugin has none."""
        branch = self.stage.branch or branch
        return self.stage.name if branch in (None, self.stage.name) else f"{self.stage.name} (branch {branch})"


def failed_places(stages: Stages, console: Console, tests: Sequence[FailedTest]) -> tuple[list[Place], bool]:
    """In the order in which they ended, and whether those are all."""
    # Stage View shows the stages that were skipped after a failure as failed too, with the same error.
    skipped = console.skipped - set(console.started)
    suspects = [stage for stage in stages.nodes if stage.went_wrong and stage.name not in skipped]
    suspects.sort(key=lambda stage: stage.was_aborted)  # `failFast` can abort more stages than are read.
    places: list[Place] = []
    bare, complete = [], len(suspects) <= _MAX_SUSPECTS
    for stage in suspects[:_MAX_SUSPECTS]:
        steps, all_listed = stages.steps(stage)
        complete &= all_listed
        if steps:
            console.add_started([stage.name])
        failed = [step for step in steps if step.went_wrong and not _only_reports_tests(step)]
        places += (Place(stage, step) for step in failed)
        if not failed and not any(child.went_wrong for child in stage.children):
            bare.append(stage)
    errors = {place.node.error for place in places if place.node.error}
    tested = {name for test in tests for name in test.stages}
    for stage in bare:
        explained_by_tests = stage.status.lower() == "unstable" and stage.name in tested
        if stage.error not in errors and not explained_by_tests:
            places.append(Place(stage, None))
    return sorted(places, key=lambda place: (place.node.end_millis, place.node.was_aborted)), complete


def without_fail_fast(places: list[Place], tally: Tally) -> list[Place]:
    """`failFast` aborts the other branches when one fails. Neither plugin says why a step was aborted."""
    failed = [place for place in places if not place.node.was_aborted and place.node.status.lower() != "unstable"]
    if not failed or not tally.failed_branches or tally.stops:
        return places
    return [
        place for place in places if not place.node.was_aborted or place.node.end_millis < failed[0].node.end_millis
    ]


def _only_reports_tests(step: Node) -> bool:
    return step.status.lower() == "unstable" and "junit" in (step.title or step.name).lower()
