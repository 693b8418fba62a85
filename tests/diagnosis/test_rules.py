import json

import pytest

from ariadne_triage.demo.jenkins.jobs import Stage
from tests.reports import semgrep, sonar_gate, sonar_issues, trivy
from tests.world import NETWORK_FAULT, STALE_LOCK, shell


@pytest.mark.parametrize(
    ("output", "classification"),
    [
        (NETWORK_FAULT, "transient_infra"),
        (f"FAILED t.py::test_x - boom\n{NETWORK_FAULT}", "source_defect"),
        (f"{NETWORK_FAULT}\n+ true\n+ ./check\nboom", "unknown"),
        (f"{NETWORK_FAULT}" + "\nworking" * 50 + "\nboom", "unknown"),
        ("3 failing".rjust(11) + "\nworking" * 50 + f"\n{NETWORK_FAULT}", "source_defect"),
        ("curl: (56) Recv failure\nmirror 2 ok\nKeyError: 'version'", "source_defect"),
        ("curl: (56) Recv failure\ne: A.kt: Unresolved reference\nBUILD FAILED in 2s", "source_defect"),
        (
            f"#7 2.1 {NETWORK_FAULT}\n#7 2.1 npm error network aborted\n------\nmake: *** [all] Error 1",
            "transient_infra",
        ),
        ("".join(f"{n}%\r" for n in range(900)) + "fatal: No space left on device", "storage_or_hardware"),
        (f"+ grep -v '{NETWORK_FAULT}' out", "unknown"),
        ("curl: (28) Failed to connect to localhost port 5432", "source_defect"),
        ("WARNING: Retrying after pip._vendor.urllib3.exceptions.ReadTimeoutError\nboom", "unknown"),
        ("error: timed out waiting for the condition", "kubernetes_or_flux"),
    ],
    ids=lambda value: value[:40],
)
def test_a_fault_is_transient_only_if_it_is_what_ended_the_command(world, output, classification):
    diagnosis = world.triage(world.red(output)).diagnosis
    assert (diagnosis.classification, diagnosis.tier) == (classification, "rules")


def test_an_unknown_failure_quotes_its_command_and_its_error(world):
    facts = world.triage(world.red("starting\nwidget: cannot frob\nbye")).diagnosis.facts
    assert [fact.statement for fact in facts] == ["+ make", "widget: cannot frob", "ERROR: script returned exit code 1"]
    assert all(fact.reference.startswith("console line ") for fact in facts)


def test_a_known_failure_belongs_only_to_its_actions_jobs(world):
    world.with_repair(jobs=["other"])
    assert world.triage(world.red(STALE_LOCK)).diagnosis.classification == "unknown"


TRIVY, TOTAL = "trivy image --exit-code 1 app", "Total: 2 (HIGH: 1, CRITICAL: 1)"
FINDINGS, COMPILE_ERROR = [trivy("HIGH", "CRITICAL")], "a.c:1:2: error: unknown type"


def scanned(world, reports, *stages):
    def archive(build):
        build.artifacts.update({f"sonar-{n}.json": json.dumps(report).encode() for n, report in enumerate(reports)})

    return world.triage(world.build(world.job(Stage("Archive", archive), *stages))).diagnosis


@pytest.mark.parametrize(
    ("command", "output", "reports", "classification", "confidence"),
    [
        (TRIVY, f"{TOTAL}\n│ curl │ CVE-2031-1 │ wrongly takes 401 Unauthorized │", [], "quality_gate_trivy", 0.9),
        (TRIVY, "", [], "quality_gate_trivy", 0.9),
        ("make scan", f"{TOTAL}\nmake: *** [scan] Error 1", [], "quality_gate_trivy", 0.9),
        ("make scan", "CRITICAL: GitHub (github-pat)", [], "quality_gate_trivy", 0.9),
        ("semgrep scan --json -o r.json", "", [*FINDINGS, semgrep()], "quality_gate_semgrep", 0.9),
        ("semgrep scan --error", "Ran 2 rules on 1 file: 2 findings.", [], "quality_gate_semgrep", 0.9),
        ("make", "  Has findings for blocking rules so exiting with code 1", [], "quality_gate_semgrep", 0.9),
        ("./check", "the quality gate failed", [sonar_gate("ERROR")], "quality_gate_sonarqube", 0.9),
        ("./check", "", FINDINGS, "quality_gate_trivy", 0.6),
        ("./check", "", [sonar_gate("OK"), sonar_issues({})], "unknown", 0),
        ("./check", "", [trivy()], "unknown", 0),
        ("make", f"{TOTAL}\n{COMPILE_ERROR}", FINDINGS, "source_defect", 0.9),
        ("make", f"{TOTAL}\nFAILED t.py::test_x - boom", FINDINGS, "source_defect", 0.9),
        ("make", f"{TOTAL}\n{NETWORK_FAULT}", FINDINGS, "transient_infra", 0.9),
        ("make", "widget: cannot frob", FINDINGS, "unknown", 0),
        (TRIVY, "FATAL\tinit error: failed to download vulnerability DB", FINDINGS, "unknown", 0),
        (TRIVY, "script.sh: 1: trivy: not found", FINDINGS, "dependency", 0.9),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_a_scanner_is_blamed_only_if_it_failed_the_build_or_nothing_else_did(
    world, command, output, reports, classification, confidence
):
    world.switches["ARIADNE_HERMES_AUTOREMEDIATION_ENABLED"] = "false"
    diagnosis = scanned(world, reports, shell(output, 1, command))
    assert (diagnosis.classification, diagnosis.confidence) == (classification, confidence)


@pytest.mark.parametrize(
    ("output", "classification"),
    [(NETWORK_FAULT, "quality_gate_trivy"), (COMPILE_ERROR, "source_defect"), ("boom", "unknown")],
)
def test_a_caught_scan_forbids_a_retry_and_hides_no_later_failure(world, output, classification):
    diagnosis = scanned(world, FINDINGS, Stage("Scan", shell(TOTAL, 1, TRIVY), catch_error=True), shell(output, 1))
    assert (diagnosis.classification, world.posts) == (classification, [])


def test_the_facts_cite_the_report(world):
    facts = scanned(world, [sonar_gate("ERROR")], shell("ERROR: QUALITY GATE STATUS: FAILED", 1)).facts
    cited = [fact.statement for fact in facts if fact.reference == "report sonar-0.json"]
    assert cited == ["the quality gate failed", "new_coverage is 61.5, under 80"]
