"""The part of the bundle that a build's tests and scanners supply."""

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.results import Report, read_test_report
from ariadne_triage.errors import AriadneError
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.text import clip
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import JobSettings
from ariadne_triage.model.results import FailedTest, Results

MAX_TESTS = 20


def read_results(jenkins: Jenkins, ref: BuildRef, settings: JobSettings, redact: Redactor) -> tuple[Results, list[str]]:
    """The results, and the gaps in them that forbid acting."""
    try:
        report = read_test_report(jenkins, ref)
    except AriadneError as error:
        return Results(), [f"the test report could not be read: {error}"]
    if report is None:
        return Results(), []
    return Results(failed_tests=tuple(_failed_tests(report, redact)), failed_test_count=report.fail_count), []


def _failed_tests(report: Report, redact: Redactor) -> list[FailedTest]:
    return [
        FailedTest(
            name=clip(redact(".".join(filter(None, (case.class_name, case.name)))), 200),
            message=clip(redact((case.error_details or "")[:10_000]), 500),
            stages=tuple(clip(redact(name), 100) for name in suite.enclosing_block_names[:3]),
        )
        for suite, case in report.failures[:MAX_TESTS]
    ]
