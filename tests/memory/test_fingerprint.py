from datetime import UTC, datetime

import pytest

from ariadne_triage.diagnosis.watching import watched_for
from ariadne_triage.evidence.build import from_log
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.memory.fingerprint import fingerprint
from ariadne_triage.model.evidence import FailedStep, JenkinsEvidence
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.results import FailedTest, Results, ScannerFinding, ScannerReport
from tests.consoles import SH, pipeline, stage


def of(*lines, job="team/app", command="make", **results):
    log = pipeline(stage("Build", SH, f"+ {command}", *lines)).encode()
    given = {"watched": watched_for(Policy(), job), "redact": Redactor(), "now": datetime.now(UTC)}
    return fingerprint(from_log([log], BuildRef(job, 1), Results(**results), **given)).id


@pytest.mark.parametrize(
    ("form", "one", "other"),
    [
        ("{} ERROR ledger is out of balance", "2031-01-02T03:04:05.678Z", "2031-11-30T23:59:01.002+01:00"),
        ("ERROR: lease of the ledger ended {}", "Mon Jan  6 03:04:05 UTC 2031", "Sat Nov 29 11:59:01 CET 2031"),
        ("ERROR: ledger import gave up after {}", "950ms", "1m 3.5s"),
        ("Error: listen EADDRINUSE: address already in use {}", "127.0.0.1:41234", "10.2.0.17:8080"),
        ("Error: connect ECONNREFUSED {}", "[::1]:5432", "localhost:49153"),
        (
            "ERROR: ledger rejected request {}",
            "0b9c1f0e-7d1a-4c55-9a55-0c6f0e1d2b3a",
            "ffe1c2aa-bbde-4fad-8bcd-aabbccddeeff",
        ),
        ("Error: No such container: {}", "3f9a1c0de4b2", "ab12cd34ef56"),
        ("ERROR: ledger lost its session {}", "x7k2m9qp4z", "9ab3zk1w2r"),
        ("error: pod ledger-{} failed its probe", "7d9f8b6c5d-x2k4q", "6bbcdfgh54-zzvwp"),
        ("panic: nil ledger entry at {}", "0xc000123456", "0x14000ab8f00"),
        (
            "{}/src/cart.c:41:3: error: unknown type",
            "/var/lib/jenkins/workspace/team/app",
            "/ci/workspace/team_app_PR-9@2",
        ),
        ("{}src/cart.c:41:3: error: unknown type", "C:\\ci\\workspace\\app\\", "/home/jenkins/agent/workspace/app@3/"),
        ("src/cart.c:{}: error: unknown type name", "41:3", "187:12"),
        ("/ws/app@tmp/durable-{}: helm: not found", "1f2e3d4c/script.sh: 2", "aabbccdd/script.sh.copy: 7"),
        ("ERROR: cannot open the ledger {}", "/tmp/tmpab_cxyz/book", "/tmp/pytest-of-ci/pytest-12/book"),
        ("FATAL: Remote call on {} failed badly here", "linux-big", "spot-x7k2m"),
        ("ERROR: database ci_build_{} already exists", "12", "13"),
        ("ERROR: write /overlay2/{}/diff: disk is full", "ptkqzvwmxhrbn3ydlcsfgjeoa", "aqkqzvwmxhrbnoydlcsfgjeob"),
        ("npm error network request to https://mirror.example/{} failed: socket hang up", "a/a-1.tgz", "b/b-2.tgz"),
        ("FAILED t.py::test_cart - KeyError\n=== 1 failed{} in 2s ===", "", ", 1 warning"),
        ("#{} ERROR: ledger is out of balance", "7 0.412", "15 93.10"),
        ("ERROR: image ledger:{} was rejected by the gate", "118", "2041"),
    ],
)
def test_it_holds_still(form, one, other):
    assert of(form.format(one)) == of(form.format(other))


@pytest.mark.parametrize(
    ("form", "one", "other"),
    [
        ("curl: (22) The requested URL returned error: {}", "404", "503"),
        ("ERROR: ledger answered {} to our request", "401 Unauthorized", "402 Unauthorized"),
        ("src/a.ts(1,2): error {}: Type is wrong here", "TS2345", "TS2322"),
        ("ERROR: No matching distribution found for {}", "ledger==1.2", "ledger==1.3"),
        ("FAILED tests/test_cart.py::{} - assert False", "test_step1", "test_step2"),
        (
            "CartTest > {}() FAILED",
            "shouldKeepTheMd5AndBase64OfEveryLineOfTheCart",
            "shouldDropTheMd5AndBase64OfEveryLineOfTheCart",
        ),
        ("/ci/workspace/app/{}/index.c:4:1: error: unknown type", "cart", "till"),
        ("fatal: unable to access 'https://{}/a.git/': timed out", "git.example", "mirror.example"),
        ("> Task :pack FAILED\nExecution failed for task ':pack'.\n> {}", "The press is jammed", "The kiln is cold"),
        ("+ helm upgrade {} .\nError: UPGRADE FAILED: context deadline exceeded", "shop", "billing"),
        ("+ curl -f https://{}/\ncurl: (22) The requested URL returned error: 503", "shop.example", "tools.example"),
        ("Error: manifest for node:{} not found", "18", "22"),
        ("FileNotFoundError: No such file or directory: '/tmp/{}'", "kubeconfig", "model.bin"),
        ("--- FAIL: TestCart (0.00s)\n    cart_test.go:12: {}", "got 3, want 4", "the kiln is cold"),
        (
            "#5 0.3 {}\nERROR: failed to solve: process did not complete: exit code: 1",
            "licence ran out",
            "kiln is cold",
        ),
        ('error: upload failed: {{"status": {}}}', "401", "507"),
        ("Error: installer failed with exit code {}", "1603", "1618"),
        ("ERROR at line 1: ORA-{}", "00942", "01017"),
        ("ERROR: copy failed with 0x8007{}", "0005", "0070"),
        ("ERROR: query failed (SQLSTATE {})", "23505", "42P01"),
        ("sh: 1: {}: not found", "helm", "kubectl"),
        ("ERROR: blocked by the finding {}", "CVE-2031-12345", "CVE-2031-12346"),
        ("{}\nERROR: failed", "the widget press is jammed", "the licence desk said no"),
        ("ERROR: mirror is slow today, carrying on\n{}", "the widget press is jammed", "the licence desk said no"),
        (
            "{}\n" + "\n".join(["step done"] * 60) + "\nERROR: cannot stop the ledger",
            "write: no space left on device",
            "ok",
        ),
        ("错误：{}", "磁盘已满", "找不到文件"),  # noqa: RUF001
    ],
)
def test_it_tells_failures_apart(form, one, other):
    assert of(form.format(one)) != of(form.format(other))


def test_order_and_what_came_before_do_not_count():
    first, second = "FAILED t.py::test_cart - KeyError", "FAILED t.py::test_till - KeyError"
    assert of("Downloading yurt", first, second) == of("Collecting kiln", "t.py::test_a PASSED", second, first)


def test_a_telling_failure_is_one_in_every_job_and_a_silent_one_is_not():
    assert of("ERROR: ledger is out of balance") == of("ERROR: ledger is out of balance", job="other")
    assert len({of(), of(job="other"), of(command="make docs")}) == 3


def test_a_builds_own_number_and_branch_do_not_count():
    def pushed(branch, number):
        step = FailedStep(ending=f"ERROR: cannot push shop:{branch} of shop 1.4.{number} as shop:{number}")
        own = {"job": "shop", "build": number, "branch": branch, "failed_steps": (step,)}
        return fingerprint(JenkinsEvidence(source="jenkins", retrieved_at=datetime.now(UTC), **own)).id

    assert pushed("main", 12) == pushed("topic", 113)


def test_a_test_report_counts_in_place_of_the_console():
    cart, till = (FailedTest(name=name, message="KeyError: 'vat' after 3.2s") for name in ("T.cart", "T.till"))
    assert of("ERROR: one thing here", failed_tests=(cart,)) == of("ERROR: another thing", failed_tests=(cart,))
    assert len({of(failed_tests=tests) for tests in ((cart,), (till,), (cart, till))}) == 3


def test_a_scanners_findings_count_where_it_failed():
    def scanned(rule, command):
        report = ScannerReport(file="t.json", scanner="trivy", findings=(ScannerFinding(severity="high", rule=rule),))
        return of(command=command, scanner_reports=(report,))

    assert scanned("CVE-2031-1", "trivy fs .") != scanned("CVE-2031-2", "trivy fs .")
    assert scanned("CVE-2031-1", "make") == scanned("CVE-2031-2", "make")


def test_version_1_stays_what_it_was():
    """Stored cells are named by these. If one has to change, raise the fingerprint's version."""
    logs = ["npm error code ECONNRESET", "FAILED t.py::test_cart - assert 1 == 2", "the widget press is jammed", ""]
    assert [of(log) for log in logs] == [
        "v1-2940b7f6d5e7f256f93d",
        "v1-9023b411bd50d4056437",
        "v1-18ab518df46d97382c21",
        "v1-dd552c0e79d42a077dee",
    ]
