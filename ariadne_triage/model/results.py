"""What a build's tests and scanners reported."""

from enum import StrEnum
from typing import Literal

from ariadne_triage.model.record import Record


class FailedTest(Record):
    name: str
    message: str = ""
    stages: tuple[str, ...] = ()
    detail: str = ""
    """The telling lines of its trace, or of its output where it has no trace."""
    newly_failing: bool | None = None
    """Only Jenkins' own report knows."""
    known_flaky: bool = False
    """It has lately both failed and passed on one commit. This failure may be real all the same, and counts."""


class FlakyTest(Record):
    name: str
    message: str = ""
    certain: bool = True
    """False if all that shows it is a pass after a failure under one name, which two tests may share."""


class Severity(StrEnum):
    """Worst first."""

    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    UNKNOWN = "unknown"


class ScannerFinding(Record):
    severity: Severity
    rule: str
    place: str = ""
    message: str = ""


class ScannerReport(Record):
    file: str
    scanner: str
    """`sonarqube`, `semgrep`, `trivy`, or the name that another tool gives itself in SARIF."""
    gate: Literal["passed", "failed"] | None = None
    """Only SonarQube's gate status says. Elsewhere the scanner's exit code decides, which no report holds."""
    counts: dict[Severity, int] = {}  # noqa: RUF012
    suppressed: int = 0
    findings: tuple[ScannerFinding, ...] = ()


class UnreadReport(Record):
    file: str
    cause: str


class Results(Record):
    failed_tests: tuple[FailedTest, ...] = ()
    failed_test_count: int | None = None
    """None where the build published no test report, which does not mean that tests passed."""
    flaky_tests: tuple[FlakyTest, ...] = ()
    scanner_reports: tuple[ScannerReport, ...] = ()
    unread_reports: tuple[UnreadReport, ...] = ()
    """The files that could not be read, or only in part. They block nothing."""
