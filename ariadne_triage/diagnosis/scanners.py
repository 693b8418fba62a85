"""Whether a scanner failed the build. Its findings alone do not say so: most builds that have some are green."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ariadne_triage.evidence.log.kinds import ASSERTING, kind_of, speaks_of_failure
from ariadne_triage.model.diagnosis import Fact
from ariadne_triage.model.evidence import FailedStep, JenkinsEvidence
from ariadne_triage.model.results import ScannerReport
from ariadne_triage.model.rules import Rule, explain
from ariadne_triage.model.signature import is_echo


class Scanner(NamedTuple):
    name: str
    mention: str
    command: str
    """A command that runs it, directly or in a container."""
    summary: str
    """What it prints when it has findings, whether or not they fail the build."""
    advice: str

    @property
    def classification(self) -> str:
        return f"quality_gate_{self.name.lower()}"


SCANNERS = (
    Scanner(
        "Trivy",
        "(?i)trivy",
        r"trivy\S{0,100} (?:\S+ ){0,8}(?:image|fs|filesystem|config|repo|repository|rootfs|sbom|k8s|convert)(?: |$)",
        r"^(?:Total|Failures): [1-9]\d* \((?:UNKNOWN|LOW|MEDIUM|HIGH|CRITICAL): "
        r"|[│|] (?:CVE-\d{4}|GHSA)-[\w-]+ +[│|]|https://avd\.aquasec\.com/"
        r"|^(?:LOW|MEDIUM|HIGH|CRITICAL): \w+ \([a-z0-9]+(?:-[a-z0-9]+)+\)$",
        "Update what is vulnerable, correct the configuration, or revoke the secret. Building again will not help.",
    ),
    Scanner(
        "Semgrep",
        "(?i)semgrep",
        r"semgrep\S{0,100} (?:scan|ci|--config|--error|-c)\b",
        r"Ran \d+ rules? on \d+ files?: [1-9]\d* finding|[Ff]indings?(?:: \d+)? \([1-9]\d* blocking\)",
        "Fix the code that the rules point at. Building again will not help.",
    ),
    Scanner(
        "SonarQube",
        "(?i)sonar|quality.?gate",
        r"api/qualitygates/project_status",
        r"QUALITY GATE STATUS: FAILED",
        "Open the project in SonarQube, and mend the conditions that failed. Building again will not help.",
    ),
)
_CRASH = re.compile(r"\bFATAL\b|^Traceback |^\[ERROR\] |^(?:docker|Error): |[Uu]nknown flag|^Usage:")
_NO_OTHER_CAUSE = re.compile(
    r"(?i)^\s*[│|]|\bscan|\bgate\b|finding|vulnerab|misconfig|security|^g?make\b|exit(?:ed with)? (?:code|status)"
)


class Blame(NamedTuple):
    scanner: Scanner
    step: FailedStep | None
    """None if the scanner is blamed only because nothing else explains the failure."""
    lines: Sequence[str] = ()


def blame(build: JenkinsEvidence, rules: Sequence[Rule]) -> Blame | None:
    explained = {step: rule for step in build.failed_steps if (rule := _specific_rule(step, rules))}
    proven = {
        step: Blame(scanner, step, lines)
        for step in sorted(build.failed_steps, key=lambda step: not step.ended_build)
        for scanner in SCANNERS
        if (lines := _proof(step, scanner, build, explained.get(step), rules)) is not None
    }
    if first := next(iter(proven), None):
        rivals = [explained.get(step) for step in build.failed_steps if step.ended_build and step not in proven]
        outranked = any(not rule.transient if rule else not first.ended_build for rule in rivals)
        return None if outranked else proven[first]
    if explained or build.result in ("SUCCESS", "ABORTED"):
        return None
    suspects = (
        scanner for report in build.scanner_reports for scanner in SCANNERS if report in against(build, scanner)
    )
    if (suspect := next(suspects, None)) and not any(_tells_of_more(step, suspect) for step in build.failed_steps):
        return Blame(suspect, None)
    return None


def against(build: JenkinsEvidence, scanner: Scanner) -> list[ScannerReport]:
    """The scanner's reports that could fail a build. Issues cannot, where the gate is known to have passed."""
    own = [report for report in build.scanner_reports if report.scanner == scanner.name.lower()]
    gates = {report.gate for report in own}
    if "passed" in gates and "failed" not in gates:
        return []
    return [report for report in own if report.counts or report.gate == "failed"]


def cite(report: ScannerReport, most: int) -> list[Fact]:
    counts = ", ".join(f"{count} {severity}" for severity, count in report.counts.items())
    said = ["the quality gate failed" if report.gate == "failed" else f"{report.scanner} found {counts}"]
    for found in report.findings[:most]:
        where = f" in {found.place}" if found.place else ""
        said.append(
            f"{found.rule} {found.message}"
            if report.gate
            else f"{found.severity}: {found.rule}{where}: {found.message}"
        )
    return [Fact(statement=text, source="jenkins", reference=f"report {report.file}") for text in said]


def _specific_rule(step: FailedStep, rules: Sequence[Rule]) -> Rule | None:
    finding = explain(step, rules)
    return finding.rule if finding and finding.rule.specific else None


def _proof(
    step: FailedStep, scanner: Scanner, build: JenkinsEvidence, rule: Rule | None, rules: Sequence[Rule]
) -> list[str] | None:
    """The console's lines that show that this step failed on this scanner's findings."""
    lines = step.ending.split("\n")
    command = lines[0] if is_echo(lines[0]) else ""
    summary = [line for line in lines if not is_echo(line) and re.search(scanner.summary, line)][:1]
    reported = bool(against(build, scanner))
    if re.search(scanner.command, command):
        if not summary and any(map(_CRASH.search, lines[1:])):
            return None
        # What it printed about the code, or what other steps printed, can look like any other failure.
        own_fault = _specific_rule(FailedStep(ending=step.ending, error=step.error), rules)
        silent = len(lines) == 1 and re.search(r"--exit-code[ =][1-9]|--error\b", command)
        return [command, *summary] if summary or (not own_fault and (reported or silent)) else None
    named = reported and re.search(scanner.mention, f"{step.stage}\n{step.ending}\n{step.error}")
    if rule or not (summary or named) or _tells_of_more(step, scanner, amid_findings=bool(summary)):
        return None
    return summary


def _tells_of_more(step: FailedStep, scanner: Scanner, *, amid_findings: bool = False) -> bool:
    """A failure that no rule knows is still a failure, and findings must not hide it. They mention errors too."""
    return any(
        _CRASH.search(line) or not (_NO_OTHER_CAUSE.search(line) or re.search(scanner.mention, line))
        for line in f"{step.ending}\n{step.highlights}".split("\n")
        if (kind_of(line) in ASSERTING if amid_findings else speaks_of_failure(line))
        and not re.search(scanner.summary, line)
    )
