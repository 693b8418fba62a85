"""The build's failed steps: exactly, where a Pipeline plugin tells, and otherwise as the console suggests."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ariadne_triage.clients.jenkins.stages import Node, Stages
from ariadne_triage.evidence.console import MAX_FAILURES, POST_STAGE, Console, Failure
from ariadne_triage.evidence.digest import Digest
from ariadne_triage.evidence.excerpt import last_lines, passage
from ariadne_triage.evidence.lines import read_pieces
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.text import clip
from ariadne_triage.evidence.watched import Watched
from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.results import FailedTest

_ERROR_BYTES, _ENDING_BYTES, _HIGHLIGHT_BYTES, _CONTEXT_BYTES = 800, 3000, 2500, 2000
_TOO_MANY = "the build has more stages, steps or failures than were read"


class Failures(NamedTuple):
    steps: list[FailedStep]
    gaps: list[str]


class _Place(NamedTuple):
    stage: Node
    step: Node | None

    @property
    def node(self) -> Node:
        return self.step or self.stage


def from_console(console: Console, tests: Sequence[FailedTest], redact: Redactor) -> Failures:
    failures, gaps = console.failures, [_TOO_MANY] if console.overflowed else []
    if not any(failure.error for failure in failures):
        if tests and console.result == "UNSTABLE":
            return Failures([], gaps)
        if console.is_pipeline:
            gaps.append("the console names no error, so a script or a plugin set the result")
    if any(failure.section.interleaved for failure in failures):
        gaps.append("parallel branches share the console, and no plugin tells which step failed")
    if any(failure.section.shells > 1 and failure.own_output.tail for failure in failures) or console.post_failed:
        gaps.append("several commands may have failed, and no plugin tells which did")
    # A freestyle build stops at its first failure. A Pipeline carries on past those that it catches.
    decisive = failures[-1] if console.is_pipeline else failures[0]
    return Failures([_guessed(failure, failure is decisive, redact) for failure in failures], gaps)


def from_stages(
    stages: Stages, console: Console, tests: Sequence[FailedTest], watched: Watched, redact: Redactor
) -> Failures | None:
    """None if the plugin shows no failure, as when a Jenkinsfile does not compile."""
    gaps: list[str] = []
    places = sorted(_places(stages, console, tests, gaps), key=lambda place: place.node.end_millis)
    if console.overflowed:
        gaps.append(_TOO_MANY)
    if not places:
        return None
    if len(places) > MAX_FAILURES:
        gaps.append(_TOO_MANY)
        places = places[:MAX_FAILURES]
    fatal = next((failure for failure in console.failures if failure.error and not failure.caught), None)
    uncaught = [place for place in places if not _was_caught(place, console)]
    decisive = [place for place in uncaught if place.stage.name != POST_STAGE] or uncaught or ([] if fatal else places)
    # Graph View gives no error's text, and the console gives only the one that ended the build.
    said = passage(fatal.error, _ERROR_BYTES, redact) if fatal and len(decisive) == 1 else ""

    # A plugin shows a stage as green if `catchError` caught its failure, and misses one outside any stage.
    named = {place.stage.name for place in places}
    steps = [_guessed(f, not fatal, redact) for f in console.failures if f.caught and f.section.stage not in named]
    for place in places:
        error = (said if place in decisive else "") or clip(redact(place.node.error or ""), _ERROR_BYTES)
        facts = {"error": error, "ended_build": place in decisive, "started_at": place.node.started_at}
        output = _described(_output(stages, place, console, watched), redact)
        steps.append(output.model_copy(update={"stage": clip(redact(place.stage.name), 100), **facts}))
    if fatal and not decisive:
        steps.append(_guessed(fatal, True, redact))
    return Failures(steps, gaps)


def _was_caught(place: _Place, console: Console) -> bool:
    caught = {failure.section.stage for failure in console.failures if failure.caught}
    return place.stage.name in caught or place.node.status.lower() == "unstable"


def _places(stages: Stages, console: Console, tests: Sequence[FailedTest], gaps: list[str]) -> Iterator[_Place]:
    # Stage View shows the stages that were skipped after a failure as failed too, with the same error.
    skipped = console.skipped - set(console.started)
    suspects = [stage for stage in stages.nodes if stage.went_wrong and stage.name not in skipped]
    if len(suspects) > 3 * MAX_FAILURES:
        gaps.append(_TOO_MANY)
    errors, bare = set(), []
    for stage in suspects[: 3 * MAX_FAILURES]:
        steps, complete = stages.steps(stage)
        if not complete:
            gaps.append(_TOO_MANY)
        if steps:
            console.add_started([stage.name])
        failed = [step for step in steps if step.went_wrong and not _only_reports_tests(step)]
        errors |= {step.error for step in failed if step.error}
        yield from (_Place(stage, step) for step in failed)
        if not failed and not any(child.went_wrong for child in stage.children):
            bare.append(stage)
    tested = {name for test in tests for name in test.stages}
    for stage in bare:
        explained_by_tests = stage.status.lower() == "unstable" and stage.name in tested
        if stage.error not in errors and not explained_by_tests:
            yield _Place(stage, None)


def _only_reports_tests(step: Node) -> bool:
    return step.status.lower() == "unstable" and "junit" in step.name.lower()


def _output(stages: Stages, place: _Place, console: Console, watched: Watched) -> Digest:
    """Stage View gives only a log's last 10 KiB. A step in the console that ends in the same way has all of it."""
    output = Digest(watched)
    for piece in read_pieces(stages.log(place.step) if place.step else ()):
        output.add(piece)
    end = [line.text for line in output.tail]
    in_stage = (failure.own_output for failure in console.failures if failure.section.stage == place.stage.name)
    twins = [whole for whole in in_stage if end and [line.text for line in whole.tail] == end]
    return twins[0] if len(twins) == 1 else output


def _guessed(failure: Failure, decisive: bool, redact: Redactor) -> FailedStep:
    own, stage = failure.own_output, failure.section.stage
    shown = {*own.tail, *own.notable}
    around = (line for line in failure.section.output.notable if line not in shown)
    return _described(own, redact).model_copy(
        update={
            "stage": stage and clip(redact(stage), 100),
            "error": passage(failure.error, _ERROR_BYTES, redact),
            "context": passage(around, _CONTEXT_BYTES, redact),
            "ended_build": decisive,
        }
    )


def _described(output: Digest, redact: Redactor) -> FailedStep:
    ending = last_lines(output.ending, _ENDING_BYTES, redact)
    said = set(ending.split("\n"))
    earlier = (line for line in output.notable if line.text not in said)
    return FailedStep(
        ending=ending,
        highlights=passage(earlier, _HIGHLIGHT_BYTES, redact),
        signature_lines=passage(reversed(output.signature_lines), _CONTEXT_BYTES, redact),
    )
