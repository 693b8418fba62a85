"""The stand-in keeps Jenkins' traps, or the tests that rely on it would prove nothing."""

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


def test_an_artifact_may_be_elsewhere_and_a_suffix_range_is_ignored(world, http):
    world.build(
        world.job(lambda build: build.artifacts.update({"a b.txt": b"012345", "far": "https://store.example/x"}))
    )
    assert http.get("/job/app/1/artifact/a%20b.txt", headers={"Range": "bytes=1-2"}).content == b"12"
    assert http.get("/job/app/1/artifact/a%20b.txt", headers={"Range": "bytes=-2"}).content == b"012345"
    assert http.get("/job/app/1/artifact/far").headers["Location"] == "https://store.example/x"
