"""The `jenkins` section of the bundle, from a live build or from a saved console."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from ariadne_triage.clients.jenkins.checkouts import read_checkout
from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.clients.jenkins.stages import read_stages
from ariadne_triage.errors import AriadneError, PermanentError
from ariadne_triage.evidence.builds import failures
from ariadne_triage.evidence.builds.downstream import Reading, follow
from ariadne_triage.evidence.builds.green import learn_from_green_builds
from ariadne_triage.evidence.builds.shares import fit
from ariadne_triage.evidence.excerpt.choosing import excerpt
from ariadne_triage.evidence.log.agents import agent_pods
from ariadne_triage.evidence.log.baseline import Baseline
from ariadne_triage.evidence.log.console import Console
from ariadne_triage.evidence.log.lines import read_pieces
from ariadne_triage.evidence.log.piece import Piece
from ariadne_triage.evidence.log.tally import Tally
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.results import read_results
from ariadne_triage.evidence.text import clip
from ariadne_triage.model.evidence import JenkinsEvidence
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import JobSettings, Policy
from ariadne_triage.model.results import FailedTest, Results


def from_jenkins(
    jenkins: Jenkins, ref: BuildRef, build: Build, *, policy: Policy, watched: Watched, redact: Redactor, now: datetime
) -> JenkinsEvidence:
    def read(other_ref: BuildRef, other: Build) -> Reading:
        its_own = replace(watched, baseline=Baseline())  # What is usual for one job is not for another.
        if other.has_failed:
            learn_from_green_builds(jenkins, other_ref, its_own)
        return _read(jenkins, other_ref, other, policy, its_own, redact, judge=other.has_failed)

    green = learn_from_green_builds(jenkins, ref, watched)
    own = _read(jenkins, ref, build, policy, watched, redact, judge=True)
    family = follow(jenkins, own, read, watched)
    steps, downstream, gaps = fit(jenkins, family, watched, redact)
    failed = [member for member in family.members if member.build.has_failed]
    checkout = read_checkout(jenkins, ref, build, _settings(policy, ref, build).repository)
    return _of_console(ref, own.console, own.failures, redact, now).model_copy(
        update={
            "source": "jenkins",
            "url": jenkins.url_of(ref),
            "branch": checkout.branch,
            "commit": checkout.commit,
            "repository": checkout.remote and clip(redact(checkout.remote), 300),
            "started_at": build.started_at,
            "ended_at": build.ended_at,
            "result": build.result,
            "baseline_builds": green,
            **dict(family.results),
            "first_failed_stage": _first_failed_stage(own.failures, own.results.failed_tests),
            "failed_steps": steps,
            "downstream": downstream,
            "agent_pods": agent_pods(line for one in (own, *failed) for line in one.console.notices),
            "gaps": tuple(dict.fromkeys([*own.failures.gaps, *gaps])),
        }
    )


def from_log(
    chunks: Iterable[bytes], ref: BuildRef, results: Results, *, watched: Watched, redact: Redactor, now: datetime
) -> JenkinsEvidence:
    return from_read_log(Console(read_pieces(chunks), watched), ref, results, redact, now)


def from_read_log(
    console: Console, ref: BuildRef, results: Results, redact: Redactor, now: datetime
) -> JenkinsEvidence:
    found = failures.from_console(console, results.failed_tests, redact)
    return _of_console(ref, console, found, redact, now).model_copy(update=dict(results))


def _read(
    jenkins: Jenkins, ref: BuildRef, build: Build, policy: Policy, watched: Watched, redact: Redactor, *, judge: bool
) -> Reading:
    """Unless it is to be judged, only what it started is of interest: its stages, and further builds."""
    gaps: list[str] = []
    tally = Tally()
    console = Console(_as_far_as_readable(read_pieces(tally.of(jenkins.text(ref))), gaps), watched)
    console.result = build.result  # The line that says so is written a moment after the API does.
    results, unread = read_results(jenkins, ref, _settings(policy, ref, build), redact) if judge else (Results(), [])
    tests, found = results.failed_tests, None
    try:
        if build.is_pipeline and (stages := read_stages(jenkins, ref)):
            console.add_started(node.name for node in stages.nodes if node.has_run)
            found = failures.from_stages(stages, console, tally, tests, watched, redact) if judge else None
    except AriadneError as error:
        gaps.append(f"the stages could not be read: {error}")
    found = found or (failures.from_console(console, tests, redact) if judge else failures.unjudged(console))
    return Reading(ref, build, console, tally, results, failures.Failures(found.steps, gaps + unread + found.gaps))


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


def _settings(policy: Policy, ref: BuildRef, build: Build) -> JobSettings:
    return policy.settings_for(ref.job.rpartition("/")[0] if build.is_matrix_run else ref.job)


def _as_far_as_readable(pieces: Iterator[Piece], gaps: list[str]) -> Iterator[Piece]:
    try:
        yield from pieces
    except PermanentError as error:
        gaps.append(f"the console could not be read to its end: {error}")


def _first_failed_stage(found: failures.Failures, tests: Iterable[FailedTest]) -> str | None:
    names = [*(step.stage for step in found.steps), *(test.stages[0] for test in tests if test.stages)]
    return next(filter(None, names), None)
