"""The test report that the JUnit plugin attaches to a build."""

from pydantic import AliasPath, Field

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import JenkinsReply
from ariadne_triage.clients.jenkins.urls import build_path
from ariadne_triage.errors import NotFoundError
from ariadne_triage.model.identity import BuildRef

_SUITES = "suites[enclosingBlockNames,cases[className,name,status,errorDetails]]"
_TREE = f"failCount,{_SUITES},childReports[result[{_SUITES}]]"


class Case(JenkinsReply):
    class_name: str | None = None
    name: str
    status: str
    error_details: str | None = None


class Suite(JenkinsReply):
    enclosing_block_names: tuple[str, ...] = ()
    cases: tuple[Case, ...] = ()


class ChildReport(JenkinsReply):
    suites: tuple[Suite, ...] = Field((), validation_alias=AliasPath("result", "suites"))


class Report(JenkinsReply):
    fail_count: int
    suites: tuple[Suite, ...] = ()
    child_reports: tuple[ChildReport, ...] = ()

    @property
    def failures(self) -> list[tuple[Suite, Case]]:
        suites = [*self.suites, *(suite for child in self.child_reports for suite in child.suites)]
        return [(suite, case) for suite in suites for case in suite.cases if case.status in ("FAILED", "REGRESSION")]


def read_test_report(jenkins: Jenkins, ref: BuildRef) -> Report | None:
    try:
        return jenkins.service.parse(Report, "GET", f"{build_path(ref)}/testReport/api/json", params={"tree": _TREE})
    except NotFoundError:
        return None
