import json

import pytest

from ariadne_triage.demo.jenkins import tree
from ariadne_triage.demo.serving import Response, Server, json_response
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.results import read_results
from tests.reports import sonar_gate, trivy
from tests.world import NETWORK_FAULT, ending, fails_once

CASE = '<testcase classname="T" name="a">{}</testcase>'
FAILED = f'<testsuite name="T">{CASE.format("<failure>1 != 2</failure>")}</testsuite>'.encode()


def archiving(world, artifacts):
    def stage(build):
        build.artifacts.update(artifacts)
        fails_once(NETWORK_FAULT)(build)

    return world.build(world.job(stage))


def read(world, ref):
    return read_results(world.client(), ref, world.policy.settings_for(ref.job), Redactor())


def serve_report(world, report):
    def wire(request, forward):
        if "testReport" not in request.path:
            return forward()
        if isinstance(report, bytes):
            return Response(200, report)
        return json_response(tree.prune(report, tree.parse(request.query["tree"])))

    world.wire = wire


def case(name, status, **more):
    return {"className": "T", "name": name, "status": status, "errorDetails": None, **more}


def test_both_dialects_of_status_are_read_and_new_failures_come_first(world):
    cases = [
        case("old", "FAILED", age=7, errorStackTrace="AssertionError: no\n\tat T.old(T.java:3)"),
        *(case("new", "FAILED", age=1), case("regressed", "REGRESSION"), case("fixed", "FIXED")),
        *(case("off", "SKIPPED", age=1), case("shaky", "PASSED", flakyFailures=[{}])),
    ]
    serve_report(world, {"failCount": 3, "suites": [{"cases": cases, "enclosingBlockNames": ["Test"]}]})
    results, gaps = read(world, world.red())
    listed = [(test.name, test.newly_failing) for test in results.failed_tests]
    assert (listed, gaps) == ([("T.new", True), ("T.regressed", True), ("T.old", False)], [])
    assert (results.failed_tests[2].message, results.failed_tests[2].stages) == ("AssertionError: no", ("Test",))
    assert [(test.name, test.certain) for test in results.flaky_tests] == [("T.shaky", True)]


def test_a_matrix_report_names_the_axes_and_gives_the_output_of_a_case_without_a_trace(world):
    def child(axes, *cases):
        suites = [{"cases": [case("first", "PASSED", stdout="other")]}, {"name": "T", "cases": list(cases)}]
        return {"child": {"url": f"https://ci.example/job/m/{axes}/1/"}, "result": {"suites": suites}}

    failed = child("os=win,jdk=17", case("b", "PASSED"), case("a", "FAILED", stdout="panic: no disk"))
    gone = {"child": None, "result": None}
    serve_report(world, {"failCount": 2, "childReports": [gone, failed, child("os=linux", case("a", "PASSED"))]})
    results, _ = read(world, world.red())
    assert [(test.name, test.detail) for test in results.failed_tests] == [("T.a [os=win,jdk=17]", "panic: no disk")]
    assert (results.failed_test_count, results.flaky_tests) == (2, ())


def test_a_report_over_the_size_of_other_replies_still_gives_its_failures(world):
    cases = [case("p" * 9000, "PASSED")] * 2000 + [case("last", "FAILED", errorStackTrace="boom")]
    serve_report(world, json.dumps({"failCount": 1, "suites": [{"cases": cases}]}).encode())
    results, gaps = read(world, world.red())
    assert (results.failed_test_count, results.failed_tests[0].name, gaps) == (1, "T.last", [])


def test_a_report_that_breaks_off_keeps_its_count_and_is_a_gap(world):
    cases = [case("a", "FAILED", errorStackTrace="boom"), case("b", "FAILED")]
    serve_report(world, json.dumps({"failCount": 2, "suites": [{"cases": cases}]}).encode()[:-20])
    results, gaps = read(world, world.red())
    assert (results.failed_test_count, [test.name for test in results.failed_tests]) == (2, ["T.a"])
    assert gaps == ["the test report could not be read: its JSON is cut short"]


@pytest.mark.parametrize("reply", [b"", b"{}", b"[]", b"<html>", b'{"failCount": 0, "suites": [{"cases": [{}]}]}'])
def test_a_reply_that_is_no_report_is_a_gap(world, reply):
    serve_report(world, reply)
    assert len(read(world, world.red())[1]) == 1


def test_a_failed_test_in_an_artifact_forbids_a_retry(world):
    incident = world.triage(archiving(world, {"out/a b#1/TEST-T.xml": FAILED, "pom.xml": FAILED}))
    assert (incident.diagnosis.inferences, world.posts) == (("A test failed.",), [])


def test_junit_artifacts_are_left_alone_where_jenkins_has_a_report(world):
    serve_report(world, {"failCount": 0, "suites": []})
    results, _ = read(world, archiving(world, {"junit.xml": FAILED, "trivy.json": json.dumps(trivy()).encode()}))
    assert (results.failed_test_count, len(results.scanner_reports)) == (0, 1)


@pytest.mark.parametrize(
    ("name", "content", "state"),
    [
        ("junit.xml", f"<testsuite>{CASE.format('<flakyFailure/>')}</testsuite>".encode(), "resolved"),
        ("junit.xml", FAILED[:30], "resolved"),
        ("trivy.json", json.dumps(trivy("CRITICAL")).encode(), "resolved"),
        ("junit.xml", FAILED.replace(b"</testsuite>", f"{CASE}</testsuite>".encode()), "human_required"),
        ("sonar.json", json.dumps(sonar_gate("ERROR")).encode(), "human_required"),
    ],
    ids=["flaky", "truncated", "findings", "perhaps flaky", "failed gate"],
)
def test_only_a_guess_or_a_failed_gate_stops_the_retry_of_a_transient_fault(world, name, content, state):
    incident = world.triage(archiving(world, {name: content}))
    assert (incident.diagnosis.classification, incident.state) == ("transient_infra", state)
    assert state == "resolved" or (ending(incident)[1], world.posts) == ("evidence_incomplete", [])


def test_a_redirect_is_recorded_and_not_followed(world):
    visits = []
    elsewhere = world.own(Server(lambda request: visits.append(request) or Response(200, FAILED)))
    results, gaps = read(world, archiving(world, {"junit.xml": f"{elsewhere.url}/r.xml?signed=1"}))
    assert "redirects to another address" in results.unread_reports[0].cause
    assert (results.failed_test_count, visits, gaps) == (None, [], [])


def test_a_path_that_leads_out_of_the_artifacts_is_not_asked_for(world):
    results, _ = read(world, archiving(world, {"../../junit.xml": FAILED}))
    assert "leads out" in results.unread_reports[0].cause
    assert not [request for request in world.requests if "junit" in request.path]


def test_artifacts_past_the_limit_are_recorded_and_not_fetched(world):
    results, gaps = read(world, archiving(world, {f"{n}.sarif": b'{"runs": []}' for n in range(20)}))
    assert (sum("/artifact/" in request.path for request in world.requests), gaps) == (16, [])
    assert [(unread.file, unread.cause[:9]) for unread in results.unread_reports] == [("16.sarif", "4 file(s)")]


def test_a_list_of_artifacts_that_cannot_be_read_blocks_nothing(world):
    ref = world.red()
    world.wire = lambda request, forward: Response(500) if "artifacts" in request.query.get("tree", "") else forward()
    results, gaps = read(world, ref)
    assert ([unread.file for unread in results.unread_reports], gaps) == (["the list of artifacts"], [])
