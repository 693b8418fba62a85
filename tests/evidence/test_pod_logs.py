"""Replies are faked at the wire here. tests/lab/test_opensearch.py runs the query itself on OpenSearch."""

import json
from datetime import UTC, datetime

import pytest

from ariadne_triage.demo.serving import Response, json_response
from tests.world import STALE_LOCK


def replying(*sources, **reply):
    now = datetime.now(UTC).isoformat()
    hits = [{"_index": "kube-1", "_source": {"@timestamp": now, **source}} for source in sources]
    return lambda request: json_response({"hits": {"hits": hits}, **reply})


def logs(world):
    ref = world.red()
    assert world.triage(ref).state == "resolved"
    return world.evidence(ref).bundle.log_evidence


def test_the_query_is_bounded(world):
    asked = []
    world.with_search(lambda request: asked.append(request) or replying()(request))
    window = logs(world).query_window
    [request] = asked
    body = json.loads(request.body)
    assert (request.path, body["size"], body["timeout"]) == ("/kube-*/_search", 100, "5000ms")
    assert 600 <= (window.end - window.start).total_seconds() < 660


def test_at_most_fifty_records_are_kept_and_those_with_the_id_come_first(world):
    world.with_search(replying(*[{"log": "other"}] * 99, {"log": "building app/1."}))
    found = logs(world)
    assert (len(found.records), found.truncated) == (50, True)
    assert [record.message for record in found.records if record.matched_by == "incident_id"] == ["building app/1."]


@pytest.mark.parametrize(
    "application",
    [
        lambda _: Response(500),
        lambda _: None,
        lambda _: Response(200, b"<html>"),
        lambda _: json_response({}),
        replying(timed_out=True),
    ],
    ids=["500", "hangs up", "html", "wrong shape", "partial"],
)
def test_a_failing_opensearch_is_recorded_and_blocks_nothing(world, application):
    world.with_search(application)
    assert "OpenSearch" in logs(world).error


@pytest.mark.parametrize(
    ("source", "state"),
    [
        ({"incident_id": "app/1", "message": STALE_LOCK}, "resolved"),
        ({"log": f"[app/1] {STALE_LOCK}"}, "resolved"),
        ({"log": STALE_LOCK}, "human_required"),
        ({"log": f"app/10 other-app/1 team/app/1 app/1/7 {STALE_LOCK}"}, "human_required"),
        ({"incident_id": "app/2", "message": f"unlike app/1: {STALE_LOCK}"}, "human_required"),
    ],
)
def test_only_this_builds_own_records_satisfy_a_signature(world, source, state):
    world.with_repair()
    ref = world.red("boom")
    world.with_search(replying(source))
    assert world.triage(ref).state == state
