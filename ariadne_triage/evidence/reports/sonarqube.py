"""Saved replies of SonarQube's `api/qualitygates/project_status` and `api/issues/search`."""

from ariadne_triage.evidence.reports.findings import Found, Part, Scan, place, severity
from ariadne_triage.model.results import Severity

_COMPARATORS = {"LT": "under", "GT": "over", "EQ": "equal to", "NE": "not"}
_SETTLED = ("CLOSED", "RESOLVED", "FIXED", "ACCEPTED", "FALSE_POSITIVE")


class _Condition(Part):
    status: str
    metric_key: str
    comparator: str = ""
    error_threshold: str = ""
    actual_value: str = ""

    def found(self) -> Found:
        message = f"is {self.actual_value}, {_COMPARATORS.get(self.comparator, 'against')} {self.error_threshold}"
        return Found(Severity.HIGH, self.metric_key, "", message)


class _Status(Part):
    status: str
    conditions: tuple[_Condition, ...] = ()


class Gate(Part):
    project_status: _Status

    def scan(self) -> Scan:
        gate = self.project_status
        failed = (condition.found() for condition in gate.conditions if condition.status == "ERROR")
        if gate.status == "NONE":
            return Scan("sonarqube", failed)
        return Scan("sonarqube", failed, "passed" if gate.status in ("OK", "WARN") else "failed")


class _Impact(Part):
    severity: str = ""


class _Issue(Part):
    rule: str
    component: str
    project: str = ""
    line: int | None = None
    message: str = ""
    severity: str = ""
    impacts: tuple[_Impact, ...] = ()
    status: str = ""
    issue_status: str = ""

    def found(self) -> Found:
        words = [self.severity] if self.severity else [impact.severity for impact in self.impacts]
        # SonarQube's CRITICAL is its second level, under BLOCKER.
        levels = (Severity.HIGH if word == "CRITICAL" else severity(word) for word in words)
        worst = min(levels, key=list(Severity).index, default=Severity.UNKNOWN)
        where = place(self.component.removeprefix(f"{self.project}:"), self.line)
        return Found(worst, self.rule, where, self.message, (self.issue_status or self.status) in _SETTLED)


class Issues(Part):
    issues: tuple[_Issue, ...]

    def scan(self) -> Scan:
        return Scan("sonarqube", (issue.found() for issue in self.issues))
