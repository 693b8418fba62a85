"""The build's failed steps: exactly, where a Pipeline plugin tells, and otherwise as the console suggests."""

from collections.abc import Sequence
from typing import NamedTuple

from ariadne_triage.clients.jenkins.stages import STAGE_VIEW, Stages, StepLog
from ariadne_triage.evidence.builds.places import Place, failed_places, without_fail_fast
from ariadne_triage.evidence.excerpt.choosing import last_lines, passage
from ariadne_triage.evidence.log.console import MAX_FAILURES, POST_STAGE, Console
from ariadne_triage.evidence.log.digest import Digest
from ariadne_triage.evidence.log.lines import read_pieces
from ariadne_triage.evidence.log.piece import Line
from ariadne_triage.evidence.log.sections import Failure
from ariadne_triage.evidence.log.tally import Tally
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.text import clip
from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.results import FailedTest
from ariadne_triage.model.rules import fault_in

_ERROR_BYTES, _ENDING_BYTES, _HIGHLIGHT_BYTES, _CONTEXT_BYTES = 800, 3000, 2500, 2100
_TOO_MANY = "the build has more stages, steps or failures than were read"


class Failures(NamedTuple):
    steps: list[FailedStep]
    gaps: list[str]


def unjudged(console: Console) -> Failures:
    return Failures([], [_TOO_MANY] if console.overflowed else [])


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
    stages: Stages, console: Console, tally: Tally, tests: Sequence[FailedTest], watched: Watched, redact: Redactor
) -> Failures | None:
    """None if the plugin shows no failure, as when a Jenkinsfile does not compile."""
    every, complete = failed_places(stages, console, tests)
    places, failures = without_fail_fast(every, tally), console.failures
    if not places:
        return None
    gaps = [] if complete and len(places) <= MAX_FAILURES and not console.overflowed else [_TOO_MANY]
    if stages.plugin == STAGE_VIEW and tally.failed_branches > len(_ended_stages(every, console)):
        gaps.append("more parallel branches failed than Stage View shows")
    places = places[:MAX_FAILURES]
    fatal = next((failure for failure in failures if failure.error and not failure.caught), None)
    uncaught = [place for place in places if not _was_caught(place, console)]
    decisive = [place for place in uncaught if place.stage.name != POST_STAGE] or uncaught or ([] if fatal else places)
    # The console gives only the error that ended the build, and only the name of the branch that failed first.
    only = fatal if len(decisive) == 1 else None
    said = passage(only.error, _ERROR_BYTES, redact) if only else ""
    first_branch = only.section.stage if only and only.section.interleaved and tally.failed_branches else None

    # A plugin shows a stage as green if `catchError` caught its failure, and misses one outside any stage.
    named = {place.stage.name for place in places}
    unshown = [f for f in failures if f.caught and (f.section.interleaved or f.section.stage not in named)]
    steps = [_guessed(failure, not fatal, redact) for failure in unshown]
    # A branch that `failFast` aborted has no failure of its own, but may have printed one by then.
    aborted = fatal.section.output.causes if fatal and len(places) < len(every) else []
    for place in places:
        ended = place in decisive
        log = stages.log(place.step) if place.step else StepLog(())
        output = _described(_output(log, place, console, watched), redact)
        error = (said if ended else "") or clip(redact(place.node.error or log.error), _ERROR_BYTES)
        stage = clip(redact(place.label(first_branch if ended else None)), 100)
        facts = {"stage": stage, "error": error, "ended_build": ended, "started_at": place.node.started_at}
        around = [*_around_a_lost_agent(error, console, watched), *aborted]
        steps.append(output.model_copy(update={**facts, "context": passage(around, _CONTEXT_BYTES, redact, around)}))
    if fatal and not decisive:
        steps.append(_guessed(fatal, True, redact))
    return Failures(steps, gaps)


def _around_a_lost_agent(error: str, console: Console, watched: Watched) -> list[Line]:
    """Why a pod was stopped is written to the console, and to no step's own log."""
    lost = fault_in(FailedStep(error=error), watched.rules)
    return [line for failure in console.failures for line in failure.section.output.causes] if lost else []


def _was_caught(place: Place, console: Console) -> bool:
    caught = {
        failure.section.stage for failure in console.failures if failure.caught and not failure.section.interleaved
    }
    return place.stage.name in caught or place.node.status.lower() == "unstable"


def _ended_stages(places: Sequence[Place], console: Console) -> set[str]:
    return {p.stage.id for p in places if p.stage.name != POST_STAGE and not _was_caught(p, console)}


def _output(log: StepLog, place: Place, console: Console, watched: Watched) -> Digest:
    """Stage View gives only a log's last 10 KiB. A step in the console that ends in the same way has all of it."""
    output = Digest(watched)
    for piece in read_pieces(log):
        output.add(piece)
    end = [line.text for line in output.tail]
    in_stage = (failure.own_output for failure in console.failures if failure.section.stage == place.stage.name)
    twins = [whole for whole in in_stage if end and [line.text for line in whole.tail] == end]
    return twins[0] if len(twins) == 1 else output


def _guessed(failure: Failure, decisive: bool, redact: Redactor) -> FailedStep:
    own, stage = failure.own_output, failure.section.stage
    shown = {*own.ending, *own.notable}
    around = (line for line in failure.section.output.notable if line not in shown)
    return _described(own, redact).model_copy(
        update={
            "stage": stage and clip(redact(stage), 100),
            "error": passage(failure.error, _ERROR_BYTES, redact),
            "context": passage(around, _CONTEXT_BYTES, redact, failure.section.output.causes),
            "ended_build": decisive,
        }
    )


def _described(output: Digest, redact: Redactor) -> FailedStep:
    ending = last_lines(output.ending, _ENDING_BYTES, redact)
    said = set(ending.split("\n"))
    earlier = (line for line in output.notable if line.text not in said)
    return FailedStep(
        ending=ending,
        highlights=passage(earlier, _HIGHLIGHT_BYTES, redact, output.causes),
        signature_lines=passage(reversed(output.signature_lines), _CONTEXT_BYTES, redact, output.signature_lines),
    )
