"""The `jenkins` section of the bundle, from a live build or from a saved console."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.clients.jenkins.stages import read_stages
from ariadne_triage.errors import AriadneError, PermanentError
from ariadne_triage.evidence import failures
from ariadne_triage.evidence.agents import agent_pods
from ariadne_triage.evidence.console import Console
from ariadne_triage.evidence.excerpt import excerpt
from ariadne_triage.evidence.green import learn_from_green_builds
from ariadne_triage.evidence.lines import read_pieces
from ariadne_triage.evidence.piece import Piece
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.results import read_results
from ariadne_triage.evidence.watched import Watched
from ariadne_triage.model.evidence import JenkinsEvidence
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.results import FailedTest


def from_jenkins(
    jenkins: Jenkins, ref: BuildRef, build: Build, *, policy: Policy, watched: Watched, redact: Redactor, now: datetime
) -> JenkinsEvidence:
    gaps: list[str] = []
    green = learn_from_green_builds(jenkins, ref, watched)
    console = Console(_as_far_as_readable(read_pieces(jenkins.text(ref)), gaps), watched)
    console.result = build.result  # The line that says so is written a moment after the API does.
    results, unread = read_results(jenkins, ref, policy.settings_for(ref.job), redact)
    gaps += unread
    tests, exact = results.failed_tests, None
    try:
        if build.is_pipeline and (stages := read_stages(jenkins, ref)):
            console.add_started(node.name for node in stages.nodes if node.has_run)
            exact = failures.from_stages(stages, console, tests, watched, redact)
    except AriadneError as error:
        gaps.append(f"the stages could not be read: {error}")
    found = exact or failures.from_console(console, tests, redact)
    return _of_console(ref, console, found, redact, now).model_copy(
        update={
            "source": "jenkins",
            "url": jenkins.url_of(ref),
            "branch": build.branch,
            "commit": build.commit,
            "started_at": build.started_at,
            "ended_at": build.ended_at,
            "result": build.result,
            "baseline_builds": green,
            **dict(results),
            "first_failed_stage": _first_failed_stage(found, tests),
            "gaps": tuple(dict.fromkeys(gaps + found.gaps)),
        }
    )


def from_log(
    chunks: Iterable[bytes], ref: BuildRef, *, watched: Watched, redact: Redactor, now: datetime
) -> JenkinsEvidence:
    console = Console(read_pieces(chunks), watched)
    return _of_console(ref, console, failures.from_console(console, (), redact), redact, now)


def _of_console(
    ref: BuildRef, console: Console, found: failures.Failures, redact: Redactor, now: datetime
) -> JenkinsEvidence:
    return JenkinsEvidence(
        source="file",
        retrieved_at=now,
        job=ref.job,
        build=ref.number,
        result=console.result,
        first_failed_stage=_first_failed_stage(found, ()),
        started_stages=tuple(dict.fromkeys(map(redact, console.started))),
        failed_steps=tuple(found.steps),
        console_excerpt=excerpt(console, redact),
        agent_pods=agent_pods(console.notices),
        gaps=tuple(found.gaps),
    )


def _as_far_as_readable(pieces: Iterator[Piece], gaps: list[str]) -> Iterator[Piece]:
    try:
        yield from pieces
    except PermanentError as error:
        gaps.append(f"the console could not be read to its end: {error}")


def _first_failed_stage(found: failures.Failures, tests: Iterable[FailedTest]) -> str | None:
    names = [*(step.stage for step in found.steps), *(test.stages[0] for test in tests if test.stages)]
    return next(filter(None, names), None)
