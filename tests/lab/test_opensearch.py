import json
from datetime import UTC, datetime, timedelta

import httpx

from ariadne_triage.clients.opensearch import OpenSearch
from lab.places import url


def test_the_query_finds_this_builds_records_among_look_alikes_and_newer_noise(world, namespace):
    def record(minutes=0, where=namespace, index="kube-test", **fields):
        moment = (datetime.now(UTC) + timedelta(minutes=minutes)).isoformat()
        document = {"@timestamp": moment, "kubernetes": {"namespace_name": where}, **fields}
        return f"{json.dumps({'index': {'_index': index}})}\n{json.dumps(document)}\n"

    ours = [{"log": "start app/1"}, {"message": "incident:app/1"}, {"incident_id": "app/1", "message": "merged"}]
    records = [
        *(record(-1, **fields) for fields in ours),
        *(record(log=f"{other} look-alike") for other in ("app/10", "other-app/1", "team/app/1", "app-1-abc")),
        *(record(1, log="noise") for _ in range(150)),
        record(-6, log="app/1 too early"),
        record(where=f"other-{namespace}", log="app/1 elsewhere"),
        record(index="audit", log="app/1 in another index"),
    ]
    bulk = httpx.post(
        f"{url('opensearch')}/_bulk?refresh=true",
        content="".join(records),
        headers={"Content-Type": "application/x-ndjson"},
        timeout=60,
    )
    assert bulk.json()["errors"] is False

    world.search, ref = OpenSearch(url("opensearch")), world.red()
    world.set_policy(jobs=[{"match": ["*"], "namespaces": [namespace]}])
    world.announce(ref)
    logs = world.evidence(ref).bundle.log_evidence
    assert {r.message for r in logs.records if r.matched_by == "incident_id"} == {
        "start app/1",
        "incident:app/1",
        "merged",
    }
    assert (len(logs.records), logs.truncated, logs.error) == (50, True, None)
