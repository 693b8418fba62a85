import gzip
import json

import pytest

from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.reports.gathering import Gathering
from tests.reports import sarif, semgrep, sonar_gate, sonar_issues, trivy


def read(*reports):
    gathering = Gathering(Redactor())
    for n, report in enumerate(reports):
        gathering.add_scan(f"{n}.json", [report if isinstance(report, bytes) else json.dumps(report).encode()])
    return gathering.finish()[0]


def only(report):
    [summary] = read(report).scanner_reports
    return summary


def rows(report):
    return [tuple(dict(finding).values()) for finding in only(report).findings]


@pytest.mark.parametrize(
    ("report", "scanner", "gate", "counts"),
    [
        (trivy("LOW", "HIGH", "HIGH"), "trivy", None, {"high": 2, "low": 1}),
        (trivy("LOW")["Results"], "trivy", None, {"low": 1}),
        ([{"Target": "app", "Vulnerabilities": None}], "trivy", None, {}),
        ({"SchemaVersion": 2, "ArtifactName": "app"}, "trivy", None, {}),
        (semgrep(), "semgrep", None, {"high": 1}),
        (semgrep(is_ignored=True), "semgrep", None, {}),
        ({"results": [], "errors": []}, "semgrep", None, {}),
        (sonar_gate("ERROR"), "sonarqube", "failed", {"high": 1}),
        (sonar_gate("OK"), "sonarqube", "passed", {}),
        (sonar_gate("NONE"), "sonarqube", None, {}),
        (sonar_issues({"severity": "CRITICAL"}, {"status": "CLOSED"}), "sonarqube", None, {"high": 1}),
        (sonar_issues({"impacts": [{"severity": "LOW"}, {"severity": "BLOCKER"}]}), "sonarqube", None, {"critical": 1}),
        (sarif({}, tool="Semgrep OSS"), "semgrep", None, {"medium": 1}),
        (sarif(), "codeql", None, {}),
    ],
)
def test_a_report_is_known_by_its_content(report, scanner, gate, counts):
    summary = only(report)
    assert (summary.scanner, summary.gate, summary.counts) == (scanner, gate, counts)


def test_findings_say_what_and_where_worst_first():
    check = {"ID": "DS2", "Severity": "HIGH", "Message": "Set a user", "CauseMetadata": {"StartLine": 7}}
    assert rows(trivy("LOW", Misconfigurations=[check, {**check, "Status": "PASS"}])) == [
        ("high", "DS2", "app:7", "Set a user"),
        ("low", "CVE-2031-0", "app", "zlib 1, no fix yet"),
    ]
    assert rows(sonar_gate("ERROR")) == [("high", "new_coverage", "", "is 61.5, under 80")]
    assert rows(sonar_issues({"severity": "MAJOR"})) == [("medium", "py:S1", "a.py:3", "Simplify")]
    assert rows(semgrep()) == [("high", "no-eval", "a.py:5", "eval is unsafe")]


@pytest.mark.parametrize(
    ("result", "severities"),
    [
        ({"ruleId": "quiet"}, ["low"]),
        ({"ruleIndex": 0}, ["low"]),
        ({"rule": {"id": "quiet"}}, ["low"]),
        ({"ruleId": "quiet", "level": "error"}, ["high"]),
        ({"ruleId": "scored", "level": "warning"}, ["critical"]),
        ({"ruleId": "other", "ruleIndex": -1}, ["medium"]),
        ({"kind": "pass"}, []),
        ({"baselineState": "absent"}, []),
        ({"suppressions": [{"kind": "inSource"}]}, []),
        ({"suppressions": [{"kind": "external", "status": "underReview"}]}, ["medium"]),
    ],
)
def test_a_sarif_result_takes_from_its_rule_what_it_does_not_say(result, severities):
    quiet = {"id": "quiet", "defaultConfiguration": {"level": "note"}}
    scored = {"id": "scored", "properties": {"security-severity": 9.1}}
    assert [row[0] for row in rows(sarif(result, rules=[quiet, scored]))] == severities


@pytest.mark.parametrize(
    "report",
    [
        trivy(Secrets=[{"RuleID": "a", "Match": "x Tr0ub4dor", "Code": {"Lines": [{"Content": "Tr0ub4dor"}]}}]),
        semgrep("hardcoded-password", "found Tr0ub4dor"),
        semgrep("odd-name", "found Tr0ub4dor", metadata={"cwe": ["CWE-798: Use of Hard-coded Credentials"]}),
        semgrep(message="the call sends password=Tr0ub4dor"),
        sarif({"ruleId": "aws", "message": {"text": "Secret AWS\nMatch: Tr0ub4dor"}}, tool="Trivy"),
        sarif({"ruleId": "generic", "message": {"text": "saw Tr0ub4dor"}}, tool="Gitleaks"),
    ],
)
def test_a_matched_secret_is_counted_and_never_kept(report):
    assert len(only(report).findings) == 1
    assert "Tr0ub4dor" not in read(report).model_dump_json()


def test_all_reports_share_one_budget_and_each_keeps_its_worst():
    reports = read(*[trivy(*["LOW"] * 50, "CRITICAL")] * 12, sonar_gate("ERROR")).scanner_reports
    assert sum(len(report.model_dump_json()) for report in reports) <= 8192
    assert [report.findings[0].rule for report in reports] == ["new_coverage"] + ["CVE-2031-50"] * 12
    assert reports[-1].counts == {"critical": 1, "low": 50}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_report_reads_the_same_however_it_was_saved(encoding):
    saved = json.dumps(semgrep(message="größer"), indent=1, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    assert read(saved) == read(gzip.compress(saved)) == read(semgrep(message="größer"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>Sign in</html>", "HTML page"),
        (b"Total: 3", "not a report"),
        (b'{"name": "app"}', "JSON, but not a report"),
        (json.dumps(trivy("LOW")).encode()[:-9], "cut short"),
        (b"{,}", "not well-formed"),
        (b'{"runs": [{"results": 3}]}', "runs.0.results"),
        (b"[" * 500, "bounded memory"),
        (gzip.compress(b'{"a": "' + b"a" * 4_300_000, 1), "a value of over 4 MiB"),
        (b"[" + b"1" * 5000 + b"]", "not well-formed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_report_is_reported_with_its_cause(content, cause):
    results = read(content, semgrep())
    assert cause in results.unread_reports[0].cause
    assert len(results.scanner_reports) == 1
