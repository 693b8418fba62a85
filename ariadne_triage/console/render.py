"""An incident for a terminal: what failed, why, what was done, and what to do."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ariadne_triage.evidence.text import clip, one_line
from ariadne_triage.model.basis import Basis
from ariadne_triage.model.diagnosis import Diagnosis, Tier
from ariadne_triage.model.evidence import Bundle, JenkinsEvidence
from ariadne_triage.model.incident import Kind, State
from ariadne_triage.model.recollection import Recollection
from ariadne_triage.model.report import IncidentReport

if TYPE_CHECKING:
    from ariadne_triage.demo.names import ScenarioName
    from ariadne_triage.demo.play import DemoResult

Row = tuple[str, str]

_LISTED, _DETAIL_LINES = 5, 6
_ACTS = {
    Kind.AUTHORIZED: "Gate",
    Kind.REPAIR_REQUESTED: "Repair",
    Kind.REPAIR_FINISHED: "",
    Kind.REBUILD_REQUESTED: "Rebuild",
    Kind.REBUILD_FINISHED: "",
}


def incident(report: IncidentReport) -> str:
    rows = [*(_build(report.evidence) if report.evidence else ()), *_story(report)]
    if report.diagnosis and report.diagnosis.human_required and report.diagnosis.reason:
        rows.append(("Next", report.diagnosis.reason))
    return "\n".join(f"{label:<10} {one_line(text)}" for label, text in rows if text)


def demo(scenario: "ScenarioName", result: "DemoResult") -> str:
    from ariadne_triage.demo.scenarios import SCENARIOS

    counted = f"The Jenkins stand-in counted {result.repairs} repair(s) and {result.rebuilds} rebuild(s)."
    return "\n\n".join((SCENARIOS[scenario].story, incident(result.incident), counted))


def _build(bundle: Bundle) -> Iterator[Row]:
    build = bundle.jenkins
    name = bundle.incident_id if build.source == "jenkins" else build.job
    stage = f" in stage {build.first_failed_stage}" if build.first_failed_stage and build.result != "SUCCESS" else ""
    yield "Build", f"{name}: {build.result or 'result unknown'}{stage}"
    failed = [below for below in build.downstream if below.url][:_LISTED]
    yield from (("Downstream", f"{below.job}/{below.build}: {below.result} {below.url}") for below in failed)


def _results(build: JenkinsEvidence) -> Iterator[Row]:
    for test in build.failed_tests[:1]:
        detail = [line for line in test.detail.split("\n") if line.strip() and line.strip() not in test.message]
        marks = " (newly failing)" * bool(test.newly_failing) + " (known to be flaky)" * bool(test.known_flaky)
        yield "Test", test.name + marks
        yield from (("", line) for line in detail[:_DETAIL_LINES])
    for flaky in build.flaky_tests[:_LISTED]:
        yield "Flaky", f"{flaky.name} {'passed' if flaky.certain else 'seems to have passed'} on a rerun"
    for scan in build.scanner_reports[:_LISTED]:
        counts = ", ".join(f"{count} {severity}" for severity, count in scan.counts.items()) or "no findings"
        yield "Report", f"{scan.file}: {scan.scanner}, {f'gate {scan.gate}' if scan.gate else counts}"
    yield from (("Not read", f"{unread.file}: {unread.cause}") for unread in build.unread_reports)


def _story(report: IncidentReport) -> Iterator[Row]:
    if report.diagnosis:
        yield from _diagnosis(report.diagnosis, report.basis or Basis())
    if report.evidence:
        yield from _results(report.evidence.jenkins)
    if report.memory:
        yield from _memory(report.memory)
    if report.diagnosis:
        silent = (event for event in report.events if event.kind is Kind.TIER_FAILED)
        yield from (((event.tier or Tier.HERMES).capitalize(), f"no answer: {event.detail}") for event in silent)
        yield from ((_ACTS[event.kind], event.detail) for event in report.events if event.kind in _ACTS)
    if report.evidence and report.evidence.jenkins.source == "file" and report.diagnosis:
        if report.diagnosis.requested_action:
            yield "Action", f"{report.diagnosis.requested_action.id} would suit, but a log file is never acted on"
        return
    ending = next((event for event in reversed(report.events) if event.kind.value == report.state.value), None)
    if report.reason and ending:
        yield "Outcome", f"{report.state} ({report.reason}): {ending.detail}"
    else:
        yield "Outcome", f"{report.state}: another run is working on it, or was killed"
    if report.state is State.HUMAN_REQUIRED and report.verdict and report.verdict.action:
        yield from (("", f"also: {check.detail}") for check in report.verdict.refusals[1:])


def _diagnosis(diagnosis: Diagnosis, basis: Basis) -> Iterator[Row]:
    who = f"{diagnosis.tier} {basis.model}" if diagnosis.tier is Tier.MODEL and basis.model else diagnosis.tier
    yield "Diagnosis", f"{diagnosis.classification} (by {who}, confidence {diagnosis.confidence:g})"
    yield from (("", inference) for inference in diagnosis.inferences)
    for index, fact in enumerate(diagnosis.facts):
        mark = "[not found in the evidence] " if index in basis.unverified_facts else ""
        yield "" if index else "Evidence", f"{mark}{fact.reference}: {fact.statement}"


def _memory(memory: Recollection) -> Iterator[Row]:
    for past in memory.similar:
        known = f"{past.classification} ({past.trust})" if past.classification else ""
        if past.by == "fingerprint":
            reopens = f"reopens {memory.reopens}" if memory.reopens else f"last in {past.incident_id}"
            yield "Seen", "; ".join(filter(None, (f"{past.seen} time(s) before, {reopens}", known, past.resolution)))
        else:
            yield (
                "Similar",
                f"{past.incident_id} ({past.similarity:.0%} alike, by {past.by}): {clip(past.failure, 100)}",
            )
            yield "", "; ".join(filter(None, (known, past.resolution)))
