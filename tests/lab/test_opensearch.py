import json
import uuid
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from ariadne_triage.clients.opensearch import OpenSearch
from lab.places import url
from tests.context import ask_for, gathered

LONG = " " + "x" * 300


class Logs:
    def __init__(self, world):
        self.world, self.namespace = world, f"ns{uuid.uuid4().hex}"  # One word, which a text field would match.
        world.search = OpenSearch(url("opensearch"))
        ask_for(world, [self.namespace], commits=False)

    def record(self, minutes=-1, where=None, pod="other", index="kube-test", **fields):
        moment = (datetime.now(UTC) + timedelta(minutes=minutes)).isoformat()
        source = {"namespace_name": where or self.namespace, "pod_name": pod}
        document = {"@timestamp": moment, "kubernetes": source, **fields}
        return f"{json.dumps({'index': {'_index': index}})}\n{json.dumps(document)}\n"

    def search(self, records, agents=(), job="app"):
        headers, address = {"Content-Type": "application/x-ndjson"}, f"{url('opensearch')}/_bulk?refresh=true"
        assert httpx.post(address, content="".join(records), headers=headers, timeout=60).json()["errors"] is False
        return gathered(self.world, self.world.red(name=job), agents).log_evidence

    def index(self, name, **properties):
        address = f"{url('opensearch')}/{name}"
        httpx.put(address, json={"mappings": {"properties": properties}}, timeout=60).raise_for_status()
        self.world.stack.callback(httpx.delete, address, timeout=60)


@pytest.fixture
def logs(world):
    return Logs(world)


def messages(found, matched_by):
    return {record.message for record in found.records if record.matched_by == matched_by}


def test_this_builds_records_and_its_agents_are_found_among_newer_look_alikes_and_noise(logs):
    texts = ["start app/1.", f"app/1{LONG}"]
    ours = [{"message": "incident:app/1"}, {"incident_id": "app/1", "message": "merged"}]
    ours += [{"incident_id": "app/1", "msg": "bare"}, *({"log": text} for text in texts)]
    alike = ("app/10", "other-app/1", "team/app/1", "app-1-abc", "app/1/7", "app/1.5")
    records = [
        *(logs.record(-3, **fields) for fields in ours),
        logs.record(-2, pod="agent", log="from the agent"),
        *(logs.record(log=f"{other} look-alike") for other in alike * 110),
        *[logs.record(incident_id="app/2", message="unlike app/1")] * 110,
        *[logs.record(pod="agent-2", log="another agent")] * 110,
        *[logs.record(2, log="after the build")] * 110,
        *[logs.record(where=f"other-{logs.namespace}", pod="agent", log="app/1 elsewhere")] * 110,
        logs.record(-6, log="app/1 too early"),
        logs.record(index="audit", log="app/1 in another index"),
    ]
    found = logs.search(records, ["agent", f"other-{logs.namespace}/agent"])
    assert messages(found, "incident_id") == {*texts, "incident:app/1", "merged", '{"msg": "bare"}'}
    assert messages(found, "agent_pod") == {"from the agent"}
    assert "after the build" not in messages(found, "namespace")
    assert (len(found.records), found.truncated, found.error) == (50, True, None)


def test_long_look_alikes_that_fill_the_page_are_declared(logs):
    found = logs.search([logs.record(-3, log="app/1"), *[logs.record(log=f"other-app/1{LONG}")] * 110])
    assert messages(found, "incident_id") == {"app/1"}
    assert "look-alikes" in found.error


@pytest.mark.parametrize("job", ['team/Größe%2F{{x}} $(A) "a+b" <1-2> ~&|@*.', "a" * 240, "a-" * 499 + "a"])
def test_an_awkward_name_is_only_text(logs, job):
    found = logs.search([logs.record(-3, log=f"in {job}/1"), *[logs.record(log="noise")] * 110], job=job)
    assert (len(messages(found, "incident_id")), found.error) == (1, None)


def test_keyword_mappings_are_searched_too_and_a_failed_shard_is_declared(logs):
    keyword = {"type": "keyword"}
    source = {"properties": {"namespace_name": keyword, "pod_name": keyword}}
    logs.index("kube-template", kubernetes=source, incident_id=keyword, log={"type": "text"})
    logs.index(
        "kube-broken", kubernetes={"properties": {"pod_name": {"type": "long"}}}, **{"@timestamp": {"type": "date"}}
    )
    ours = [{"incident_id": "app/1", "log": "merged"}, {"log": "in app/1"}, {"pod": "agent", "log": "agent"}]
    records = [logs.record(-3, index="kube-template", **fields) for fields in ours]
    found = logs.search(
        [*records, *[logs.record(log="noise")] * 110, logs.record(index="kube-broken", pod=1)], ["agent"]
    )
    assert (messages(found, "incident_id"), messages(found, "agent_pod")) == ({"merged", "in app/1"}, {"agent"})
    assert found.error == "1 of OpenSearch's shards failed"
