"""Replies are faked at the wire here. tests/lab/test_opensearch.py runs the query itself on OpenSearch."""

import json
import socket
import threading
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from ariadne_triage.clients.opensearch import MAX_REPLY_BYTES, OpenSearch
from ariadne_triage.demo.serving import Response, json_response
from tests.context import gathered
from tests.world import STALE_LOCK


def replying(*sources, score=1, **reply):
    now = datetime.now(UTC).isoformat()
    hits = [{"_index": "kube-1", "_score": score, "_source": {"@timestamp": now, **source}} for source in sources]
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
    assert (request.path, body["size"], body["timeout"]) == ("/kube-*/_search", 100, "4000ms")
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


def from_pod(pod, namespace="ci", **fields):
    return {"kubernetes": {"namespace_name": namespace, "pod_name": pod}, "log": pod, **fields}


def searched(world, application, agents=(), **policy):
    world.with_search(application)
    world.set_policy(jobs=[{"match": ["*"], "namespaces": ["ci"]}], **policy)
    return gathered(world, world.red(), agents).log_evidence


def test_the_id_comes_before_the_agents_and_they_come_before_the_namespace(world):
    reply = replying(from_pod("other"), from_pod("agent"), from_pod("tests", incident_id="app/1"))
    found = searched(world, reply, ["ci/agent"], opensearch={"max_records": 2})
    assert {(r.pod, r.matched_by) for r in found.records} == {("tests", "incident_id"), ("agent", "agent_pod")}
    assert (found.truncated, found.error) == (True, None)


def test_a_console_cannot_lead_the_search_out_of_the_jobs_namespaces(world):
    asked, reply = [], replying(from_pod("vault-0", "vault"), from_pod("vault-0"))
    named = ["vault/vault-0", "ci/*", "ci/a/b", 'x"}}', "UPPER", "unended\n", "", *(f"agent-{n}" for n in range(30))]
    found = searched(world, lambda request: asked.append(request.body.decode()) or reply(request), named)
    assert [(r.namespace, r.matched_by) for r in found.records] == [("ci", "namespace")]
    assert [word for word in ("vault", '"*"', "a/b", 'x\\"', "UPPER", "unended", "agent-20") if word in asked[0]] == []
    assert "agent-19" in asked[0]


def test_a_merged_line_without_a_message_keeps_its_other_keys_and_no_secret(world):
    line = {"incident_id": "app/1", "stream": "stdout", "msg": "no lock", "password": "hunter2hunter2"}
    [record] = searched(world, replying(line)).records
    assert (record.matched_by, record.message) == ("incident_id", '{"msg": "no lock", "password": "[REDACTED]"}')


def test_malformed_records_lose_no_others(world):
    odd = [{"@timestamp": "yesterday"}, from_pod(7), {"log": "half a pair \ud83d"}, {"message": {"a": 1}}]
    found = searched(world, replying(*odd, {"log": "app/1"}))
    assert {record.message for record in found.records} == {"half a pair ", '{"a": 1}', "app/1"}
    assert (found.truncated, found.error) == (True, "2 of OpenSearch's records could not be read")


@pytest.mark.parametrize(
    ("application", "said", "truncated"),
    [
        (replying({"log": "app/1"}, timed_out=True), "timed out", True),
        (replying({"log": "app/1"}, _shards={"total": 3, "failed": 2}), "2 of OpenSearch's shards failed", True),
        (replying(*[{"log": "other-app/1"}] * 100, score=5), "look-alikes", True),
        (replying(_shards={"total": 0, "failed": 0}), "no index that matches kube-*", False),
        (lambda _: json_response({"error": {"root_cause": [{"reason": "too dear"}]}}, 400), "400: too dear", False),
        (lambda _: Response(307, headers={"Location": "/elsewhere"}), "answered 307", False),
    ],
    ids=["timeout", "shards", "look-alikes", "no index", "refusal", "redirect"],
)
def test_what_is_missing_is_declared(world, application, said, truncated):
    found = searched(world, application)
    assert said in found.error
    assert found.truncated is truncated


def test_a_reply_over_the_byte_cap_keeps_the_records_before_the_cut(world):
    found = searched(world, replying({"log": "app/1"}, {"log": "x" * 2 * MAX_REPLY_BYTES}, {"log": "late"}))
    assert ([record.message for record in found.records], found.truncated) == (["app/1"], True)
    assert "was cut" in found.error


def test_the_deadline_holds_against_a_reply_that_trickles(world):
    def trickle():
        with suppress(OSError), listener.accept()[0] as peer:
            peer.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
            while not done.wait(0.02):
                peer.sendall(b" ")

    listener, done = world.own(socket.create_server(("127.0.0.1", 0))), threading.Event()
    world.stack.callback(done.set)
    threading.Thread(target=trickle, daemon=True).start()
    world.search = OpenSearch(f"http://127.0.0.1:{listener.getsockname()[1]}")
    world.set_policy(jobs=[{"match": ["*"], "namespaces": ["ci"]}], opensearch={"timeout_seconds": 0.2})
    assert gathered(world, world.red()).log_evidence.error == "OpenSearch timed out after 0.2 s"


def test_a_pod_that_the_console_names_is_an_agent_and_satisfies_no_signature(world):
    world.with_repair()
    ref = world.red("Created Pod: kubernetes ci/agent-x7k2p\nboom")
    world.with_search(replying(from_pod("agent-x7k2p", log=STALE_LOCK)))
    assert world.triage(ref).state == "human_required"
    assert [record.matched_by for record in world.evidence(ref).bundle.log_evidence.records] == ["agent_pod"]
