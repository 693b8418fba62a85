import pytest

from ariadne_triage.diagnosis.facts import unverified
from ariadne_triage.model.diagnosis import Fact
from tests.desk import NOON, bundle_of
from tests.world import answer

AT = {"namespace": "ci", "agent": True, "at": NOON}
RECORD = {"index": "kube-1", "timestamp": NOON, "namespace": "ci", "container": "c", "matched_by": "incident_id"}
FLUX = {"namespace": "f", "ready": False, "suspended": False, "revision": "", "since": None}
COMMIT = {"id": "7c3e1f0a9b2d", "build": 1, "author": "a", "paths": ["basket.py"], "more_paths": False}
BUNDLE = bundle_of(
    {
        "log_evidence": {"records": [{**RECORD, "pod": "db-0", "message": "too many connections"}]},
        "quality_metrics": {"items": [{"name": "coverage", "value": "71.3"}]},
        "runtime_context": {
            "pods": {"items": [{**AT, "pod": "web-1", "reason": "OOMKilled", "exit_code": 137}]},
            "events": {"items": [{**AT, "object": "Pod/web-2", "reason": "Evicted", "message": "", "count": 1}]},
            "flux": {"items": [{**FLUX, "object": "HelmRelease/shop", "reason": "UpgradeFailed", "message": ""}]},
            "commits": {"items": [{**COMMIT, "subject": "Round the total"}]},
        },
    },
    console_excerpt="…\n10: Cloning the repository\n…\n40: npm error code ECONNRESET\n41: exit code 1",
    started_stages=["Checkout", "Test"],
    failed_tests=[{"name": "shop.BasketTest.test_total", "message": "basket.py line 88: 11 != 12"}],
    failed_test_count=1,
    scanner_reports=[{"file": "t.json", "scanner": "trivy", "findings": [{"severity": "high", "rule": "CVE-2026-1"}]}],
    downstream=[{"job": "lib", "build": 3, "console_excerpt": "7: No space left on device"}],
)
FOUND = [
    ("jenkins", "console line 40", "npm error code ECONNRESET"),
    ("jenkins", "line 40", "The connection was reset while npm ran in app/1."),
    ("jenkins", "console lines 39-41", "npm printed `ECONNRESET`, and exited with 1"),
    ("jenkins", "jenkins.console_excerpt L10, L40", "After cloning, npm failed"),
    ("jenkins", "lib/3 console line 7", "No space was left"),
    ("jenkins", "test test_total", "The total is 11 and not 12"),
    ("jenkins", "shop.BasketTest.test_total, basket.py line 88", "The test failed"),
    ("jenkins", "stage Test", "npm failed with ECONNRESET"),
    ("jenkins", "trivy report", "It has the high finding CVE-2026-1"),
    ("jenkins", "commit 7c3e1f0", "It changed basket.py to round the total"),
    ("jenkins", "$.jenkins.failed_steps[0].ending", "ECONNRESET"),
    ("jenkins", "/jenkins/failed_tests/0/message", "11 != 12"),
    ("jenkins", "failed_test_count", "1 test failed"),
    ("opensearch", "pod db-0", "The database had too many connections"),
    ("victoriametrics", "coverage", "Coverage is 71%"),
    ("kubernetes", "ci/web-1", "The agent was OOMKilled, with exit code 137"),
    ("kubernetes", "runtime_context.events[0]", "web-2 was evicted"),
    ("flux", "HelmRelease/shop", "Its upgrade failed"),
]
NOT_FOUND = [
    ("jenkins", "", "npm error code ECONNRESET"),
    ("jenkins", "jenkins", "npm error code ECONNRESET"),
    ("jenkins", "console line 212", "npm error code ECONNRESET"),
    ("jenkins", "stage Test, line 212", "npm error code ECONNRESET"),
    ("jenkins", "console lines 1-99999", "npm error code ECONNRESET"),
    ("jenkins", "console line 7", "No space was left"),
    ("jenkins", "console line 10", "npm error code ECONNRESET"),
    ("jenkins", "console line 10", "The build failed"),
    ("jenkins", "console line 40", "npm was refused its expired registry password"),
    ("jenkins", "console line 40", 'npm printed "error code ETIMEDOUT"'),
    ("jenkins", "console line 40", ""),
    ("jenkins", "console line 41", "exit code 137"),
    ("jenkins", "test test_invented", "The test failed"),
    ("jenkins", "test_total", "test_total passed"),
    ("jenkins", "stage Deploy", "npm failed with ECONNRESET"),
    ("jenkins", "stage Checkout", "npm failed with ECONNRESET"),
    ("jenkins", "stage Checkout", "The Checkout stage failed"),
    ("jenkins", "semgrep report", "It has a high finding"),
    ("jenkins", "commit abcdef1", "Round the total"),
    ("jenkins", "jenkins.failed_steps[4].ending", "ECONNRESET"),
    ("jenkins", "jenkins.model_fields", "ECONNRESET"),
    ("jenkins", "log_evidence.records[0]", "too many connections"),
    ("opensearch", "console line 40", "npm error code ECONNRESET"),
    ("opensearch", "pod web-1", "OOMKilled"),
    ("victoriametrics", "coverage", "Coverage is 17%"),
    ("kubernetes", "pod web-12", "OOMKilled"),
    ("gitea", "commit 7c3e1f0", "Round the total"),
]


def fact(source, reference, statement):
    return Fact(statement=statement, source=source, reference=reference)


def test_a_fact_that_is_where_it_says_passes():
    assert [said for said in FOUND if unverified([fact(*said)], BUNDLE)] == []


def test_a_fact_that_is_not_is_marked():
    assert [said for said in NOT_FOUND if not unverified([fact(*said)], BUNDLE)] == []


@pytest.mark.parametrize("tier", ["hermes", "model"])
def test_the_basis_holds_the_positions_and_the_facts_stay(desk, tier):
    desk.bundle, facts = BUNDLE, [fact(*said).model_dump() for said in (NOT_FOUND[2], FOUND[0], NOT_FOUND[6])]
    diagnosis, basis = desk.ask(tier, answer(facts=facts))
    assert (basis.unverified_facts, len(diagnosis.facts)) == ((0, 2), 3)
