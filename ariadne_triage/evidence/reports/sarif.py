"""SARIF 2.1. A result leaves to its rule whatever it does not say itself. Snippets of source are never read."""

import re
from collections.abc import Iterator

from pydantic import AliasChoices, AliasPath, Field

from ariadne_triage.evidence.reports.findings import WITHHELD, Found, Part, Scan, is_about_secrets, place, severity
from ariadne_triage.model.results import Severity

_SCANNERS = {"trivy": "trivy", "semgrep": "semgrep", "opengrep": "semgrep", "sonar": "sonarqube"}
_SCORES = ((9.0, Severity.CRITICAL), (7.0, Severity.HIGH), (4.0, Severity.MEDIUM), (0.1, Severity.LOW))
_SCORE = AliasPath("properties", "security-severity")
_PLACE = ("locations", 0, "physicallocation")


class _Rule(Part):
    id: str = ""
    level: str = Field("", validation_alias=AliasPath("defaultconfiguration", "level"))
    title: str = Field("", validation_alias=AliasPath("shortdescription", "text"))
    score: str = Field("", validation_alias=_SCORE)
    tags: tuple[str, ...] = Field((), validation_alias=AliasPath("properties", "tags"))


class _Component(Part):
    name: str = ""
    rules: tuple[_Rule, ...] = ()


class _Suppression(Part):
    status: str = Field("accepted", validation_alias=AliasChoices("status", "state"))


class _Result(Part):
    rule_id: str = Field("", validation_alias=AliasChoices("ruleid", AliasPath("rule", "id")))
    rule_index: int = -1
    kind: str = "fail"
    level: str = ""
    score: str = Field("", validation_alias=_SCORE)
    text: str = Field("", validation_alias=AliasPath("message", "text"))
    path: str = Field("", validation_alias=AliasPath(*_PLACE, "artifactlocation", "uri"))
    line: int | None = Field(None, validation_alias=AliasPath(*_PLACE, "region", "startline"))
    suppressions: tuple[_Suppression, ...] = ()
    baseline_state: str = ""


class _Run(Part):
    driver: _Component = Field(default_factory=_Component, validation_alias=AliasPath("tool", "driver"))
    extensions: tuple[_Component, ...] = Field((), validation_alias=AliasPath("tool", "extensions"))
    results: tuple[_Result, ...] = ()

    @property
    def scanner(self) -> str:
        name = self.driver.name.lower()
        return next((known for hint, known in _SCANNERS.items() if hint in name), name or "sarif")


class Log(Part):
    runs: tuple[_Run, ...]

    def scans(self) -> list[Scan]:
        """One for each tool, since a log may merge several."""
        runs: dict[str, list[_Run]] = {}
        for run in self.runs:
            runs.setdefault(run.scanner, []).append(run)
        return [Scan(name, _all_found(own)) for name, own in (runs or {"sarif": []}).items()]


def _all_found(runs: list[_Run]) -> Iterator[Found]:
    for run in runs:
        rules = run.driver.rules
        by_id = {rule.id: rule for component in (*run.extensions, run.driver) for rule in component.rules}
        for result in run.results:
            if result.kind.lower() == "fail" and result.baseline_state != "absent":
                indexed = rules[result.rule_index] if 0 <= result.rule_index < len(rules) else _Rule()
                yield _found(result, by_id.get(result.rule_id, indexed), run.scanner)


def _found(result: _Result, rule: _Rule, scanner: str) -> Found:
    name = result.rule_id or rule.id
    if is_about_secrets(name, scanner, *rule.tags):
        message = rule.title if scanner == "trivy" else WITHHELD
    elif scanner == "trivy":  # It repeats in its message what other fields say.
        message = re.sub(r"(?m)^(?:Artifact|Type|Severity|Link|Match|Vulnerability)\b.*|^Message: ", "", result.text)
    else:
        message = result.text or rule.title
    suppressed = any(entry.status.lower() == "accepted" for entry in result.suppressions)
    return Found(_severity(result, rule), name, place(result.path, result.line), message, suppressed)


def _severity(result: _Result, rule: _Rule) -> Severity:
    score = result.score or rule.score
    if re.fullmatch(r"[0-9]{1,2}(?:\.[0-9]+)?", score):
        for floor, level in _SCORES:
            if float(score) >= floor:
                return level
    return severity(result.level or rule.level or "warning")
