"""The stand-in keeps Jenkins' traps, or the tests that rely on it would prove nothing."""

import email
import json

import httpx
import pytest

from ariadne_triage.demo.jenkins.jobs import Parameter, Stage
from tests.world import TOKEN, shell


@pytest.fixture
def http(world):
    return world.own(httpx.Client(base_url=world.url, auth=("ariadne", TOKEN), trust_env=False))


def test_a_bearer_token_is_ignored_and_a_password_needs_a_crumb(world, http):
    world.job()
    world.jenkins.passwords["ariadne"] = "pw"
    assert http.get("/api/json", auth=None, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 403
    http.auth = ("ariadne", "pw")
    assert "No valid crumb" in http.post("/job/app/build").text
    crumb = http.get("/crumbIssuer/api/json").json()
    assert http.post("/job/app/build", headers={crumb["crumbRequestField"]: crumb["crumb"]}).status_code == 201


@pytest.mark.parametrize(("newer", "duplicate", "no_parameters"), [(True, 303, 400), (False, 201, 500)])
def test_triggering_differs_by_version(world, http, newer, duplicate, no_parameters):
    world.jenkins.newer = newer
    world.job(parameters=[Parameter("A")])
    world.job(name="plain")
    first, second = (http.post("/job/app/buildWithParameters") for _ in range(2))
    assert (first.status_code, second.status_code) == (201, duplicate)
    assert first.headers["Location"] == second.headers["Location"]
    assert http.post("/job/plain/buildWithParameters").status_code == no_parameters
    assert http.post("/job/app/build").status_code == 400
    assert http.get("/job/app/buildWithParameters").status_code == 405


def test_unknown_parameters_and_json_bodies_are_dropped_in_silence(world, http):
    world.job(parameters=[Parameter("A", "default"), Parameter("B", False, "Boolean")])
    http.post("/job/app/buildWithParameters", data={"B": "yes", "C": "x"})
    http.post("/job/app/buildWithParameters", json={"A": "sent"})
    assert [item.parameters for item in world.jenkins.items.values()] == [{"A": "default", "B": False}]


def test_tree_selects_fields_and_ranges(world, http):
    job = world.job()
    for _ in range(3):
        world.build(job)
    builds = http.get("/job/app/api/json?tree=nothing,builds[number]{1,}").json()["builds"]
    assert [(build["number"], sorted(build)) for build in builds] == [(n, ["_class", "number"]) for n in (2, 1)]
    assert http.get("/job/app/api/json?tree=builds[").status_code == 500
    assert http.get("/job/app/lastBuild/api/json").json()["url"] == "https://jenkins.example/job/app/3/"


def test_stage_view_shows_a_skipped_stage_as_failed_and_no_report_is_an_html_404(world, http):
    world.build(world.job(shell("a < b", 1), Stage("Later", shell())))
    stages = http.get("/job/app/1/wfapi/describe").json()["stages"]
    assert [stage["status"] for stage in stages] == ["SUCCESS", "FAILED", "FAILED"]
    assert "a &lt; b" in http.get(f"/job/app/1/execution/node/{int(stages[1]['id']) + 1}/wfapi/log").json()["text"]
    report = http.get("/job/app/1/testReport/api/json")
    assert (report.status_code, report.headers["Content-Type"]) == (404, "text/html")


def test_progressive_text_has_notes_and_crlf_and_restarts_past_the_end(world, http):
    world.build(world.job())
    reply = http.get("/job/app/1/logText/progressiveText?start=999999")
    assert reply.text.startswith("Started by user dev\r\n\x1b[8mha:")
    assert int(reply.headers["X-Text-Size"]) < len(reply.content)
    assert "\x1b" not in http.get("/job/app/1/consoleText").text


def test_only_the_newer_variant_keeps_notes_tells_progress_and_serves_a_tail(world, http):
    world.build(world.job())
    path, multipart = "/job/app/1/logText/progressiveText?start=", {"Accept": "multipart/form-data"}
    reply = http.get(f"{path}-25", headers=multipart)
    head = f"Content-Type: {reply.headers['Content-Type']}\n\n"
    text, meta = (part.get_payload() for part in email.message_from_string(head + reply.text).get_payload())
    assert (text, json.loads(meta)["startFromNewLine"]) == ("Finished: SUCCESS\n", True)
    assert http.get(f"{path}-25").status_code == 500
    assert "inProgress" in http.get("/job/app/1/api/json").json()
    world.jenkins.newer = False
    assert http.get(f"{path}-25", headers=multipart).status_code == 500
    assert "\x1b" not in http.get(f"{path}0").text
    assert "inProgress" not in http.get("/job/app/1/api/json").json()


def test_only_the_older_variant_says_that_a_test_regressed_or_was_fixed(world, http):
    report = '<testsuite><testcase classname="T" name="t">{}</testcase></testsuite>'
    job = world.job(lambda build: build.junit(report.format("<failure>no</failure>" * (build.number == 2))))
    paths = [f"/job/app/{world.build(job).number}/testReport/api/json" for _ in range(3)]
    for world.jenkins.newer, expected in ((True, "PASSED FAILED PASSED"), (False, "PASSED REGRESSION FIXED")):
        assert [http.get(path).json()["suites"][0]["cases"][0]["status"] for path in paths] == expected.split()


def test_parallel_branches_mix_in_the_console_lie_flat_in_stage_view_and_nest_in_graph_view(world, http):
    world.jenkins.graph_view = True
    branches = [Stage("slow", shell("s1\ns2"), slow=True), Stage("bad", shell("b1\nb2", 1))]
    world.build(world.job(Stage("Both", parallel=branches, fail_fast=True)))
    said = [line for line in http.get("/job/app/1/consoleText").text.split("\n") if line[:2] in "b1 b2 s1 s2 Fa"]
    assert list(filter(None, said)) == ["b1", "s1", "b2", "s2", "Failed in branch bad", "Failed in branch slow"]
    flat = [(stage["name"], stage["status"]) for stage in http.get("/job/app/1/wfapi/describe").json()["stages"]]
    assert flat[1:] == [("Both", "SUCCESS"), ("slow", "ABORTED"), ("bad", "FAILED")]
    both = http.get("/job/app/1/stages/tree").json()["data"]["stages"][1]
    assert [node["state"] for node in (both, *both["children"])] == ["failure", "aborted", "failure"]
    assert http.get("/job/app/1/pipeline-overview/tree").status_code == 404


def test_a_matrix_lists_stale_runs_and_serves_a_run_without_job_in_its_path(world, http):
    job = world.job(kind="matrix", combinations=["os=a", "os=b"])
    world.build(job)
    job.combinations = ["os=a"]
    world.build(job)
    assert [run["number"] for run in http.get("/job/app/2/api/json").json()["runs"]] == [2, 1]
    assert [http.get(f"/job/app/{path}/2/api/json").status_code for path in ("os=a", "job/os=a")] == [200, 404]


def test_an_artifact_may_be_elsewhere_and_a_suffix_range_is_ignored(world, http):
    world.build(
        world.job(lambda build: build.artifacts.update({"a b.txt": b"012345", "far": "https://store.example/x"}))
    )
    assert http.get("/job/app/1/artifact/a%20b.txt", headers={"Range": "bytes=1-2"}).content == b"12"
    assert http.get("/job/app/1/artifact/a%20b.txt", headers={"Range": "bytes=-2"}).content == b"012345"
    assert http.get("/job/app/1/artifact/far").headers["Location"] == "https://store.example/x"
