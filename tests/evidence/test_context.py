"""Which sources are asked, and what their faults cost. tests/lab runs the same requests on the real services."""

import json
import threading
from datetime import UTC, datetime, timedelta

import pytest

from ariadne_triage.clients.kubernetes import Kubernetes
from ariadne_triage.config.settings import Settings
from ariadne_triage.demo.serving import Response, Server, json_response
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.switches import Switches
from ariadne_triage.pipeline.on_request import Triage
from tests.context import ask_for, gathered

EVERYTHING = {"kubernetes": True, "flux_namespaces": ["flux-system"], "metrics": {"coverage": "coverage"}}


def ago(minutes=0):
    return (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()


def with_cluster(world, application):
    config = {
        "clusters": [{"name": "a", "cluster": {"server": world.own(Server(application)).url}}],
        "contexts": [{"name": "a", "context": {"cluster": "a"}}],
        "current-context": "a",
    }
    (world.home / "kubeconfig").write_text(json.dumps(config))
    cluster = world.own(Kubernetes(str(world.home / "kubeconfig")))
    world.cluster = lambda: cluster


def holding(**lists):
    return lambda request: json_response({"items": lists.get(request.path.rpartition("/")[2], [])})


def thing(name, created=60, **fields):
    return {"metadata": {"namespace": "ci", "name": name, "creationTimestamp": ago(created)}, **fields}


def container(state, last=None):
    return {"containerStatuses": [{"name": "main", "state": state, "lastState": last or {}}]}


def ended(reason, code, minutes=0):
    return {"terminated": {"reason": reason, "exitCode": code, "finishedAt": ago(minutes)}}


def condition(kind, status, reason="", minutes=0):
    return {"conditions": [{"type": kind, "status": status, "reason": reason, "lastTransitionTime": ago(minutes)}]}


def test_only_pods_that_were_unwell_around_the_build_are_listed(world):
    crashing = container({"waiting": {"reason": "CrashLoopBackOff"}}, ended("OOMKilled", 137, 1))
    pods = [
        thing("failed-test", status=container(ended("Error", 1))),
        thing("loop", status=crashing),
        thing("evicted", status={"reason": "Evicted", **condition("Ready", "False", minutes=2)}),
        thing("preempted", status=condition("DisruptionTarget", "True", "PreemptionByScheduler", 3)),
        thing("agent", status=condition("PodScheduled", "False", "Unschedulable", 4)),
        thing("evicted-long-ago", status={"reason": "Evicted", **condition("Ready", "False", minutes=50)}),
        thing("recovered-long-ago", status=container({"running": {}}, ended("OOMKilled", 137, 50))),
        thing("made-later", created=-10, status=crashing),
        thing("done", status=container(ended("Completed", 0))),
        thing("starting", status=container({"waiting": {"reason": "ContainerCreating"}})),
    ]
    with_cluster(world, holding(pods=pods))
    ask_for(world, kubernetes=True)
    found = gathered(world, world.red(), ["agent"]).runtime_context.pods
    assert [(state.pod, state.reason) for state in found.items] == [
        ("agent", "Unschedulable"),
        ("loop", "CrashLoopBackOff after OOMKilled"),
        ("evicted", "Evicted"),
        ("preempted", "PreemptionByScheduler"),
        ("failed-test", "Error"),
    ]
    assert (found.truncated, found.error) == (False, None)


def test_an_agent_is_found_beyond_the_end_of_a_list_too_long_to_read(world):
    def endless(request):
        if request.query.get("fieldSelector") == "metadata.name=agent":
            return json_response({"items": [thing("agent", status=container(ended("OOMKilled", 137)))]})
        more = {} if "agent" in request.query.get("fieldSelector", "") else {"continue": "more"}
        return json_response({"items": ["malformed"], "metadata": more})

    with_cluster(world, endless)
    ask_for(world, kubernetes=True)
    found = gathered(world, world.red(), ["agent"]).runtime_context.pods
    assert ([state.pod for state in found.items], found.truncated) == (["agent"], True)


def test_the_context_is_bounded_and_redacted_however_much_there_is(world):
    text = "token=hunter2hunter2 " + "x" * 2000
    status = {"reason": "Evicted", "message": text, "conditions": [{"type": "Ready", "status": "", "message": text}]}
    many = [thing(f"n{n}", 0, kind="K", message=text, status=status) for n in range(60)]
    series = [{"metric": {"a": f"{n} {text}"}, "value": [0, "1"]} for n in range(60)]
    reply = json_response({"status": "success", "data": {"resultType": "vector", "result": series}})
    with_cluster(world, holding(pods=many, events=many, kustomizations=many))
    world.metrics_url = world.own(Server(lambda _: reply)).url
    ask_for(world, **EVERYTHING)
    found = gathered(world, world.red())
    runtime = found.runtime_context
    assert all(p.items and p.truncated for p in (found.quality_metrics, runtime.pods, runtime.events, runtime.flux))
    assert len(found.model_dump_json().encode()) < 8 * 1024
    assert "hunter2" not in found.model_dump_json()


@pytest.mark.parametrize(
    "reply",
    [Response(403), Response(200, b"<html>"), json_response({}), Response(200, b" " * 9_000_000), None],
    ids=["forbidden", "html", "wrong shape", "huge", "hangs up"],
)
def test_sources_that_fail_are_recorded_and_block_nothing(world, reply):
    with_cluster(world, lambda _: reply)
    world.metrics_url, ref = world.own(Server(lambda _: reply)).url, world.red()
    ask_for(world, **EVERYTHING)
    assert world.triage(ref).state == "resolved"
    bundle = world.evidence(ref).bundle
    assert "VictoriaMetrics" in bundle.quality_metrics.error
    assert all("Kubernetes" in getattr(bundle.runtime_context, part).error for part in ("pods", "events", "flux"))


def test_sources_are_asked_side_by_side_and_one_that_hangs_loses_no_other(world):
    def cluster(request):
        if request.path.endswith("events"):
            asked.set()
            done.wait()
        return holding()(request)

    def metrics(_):
        asked.wait()
        return json_response({"status": "success", "data": {"resultType": "vector", "result": []}})

    asked, done = threading.Event(), threading.Event()
    with_cluster(world, cluster)
    world.metrics_url = world.own(Server(metrics)).url
    world.stack.callback(done.set)
    ask_for(world, **EVERYTHING, timeout_seconds=1)
    found = gathered(world, world.red())
    assert found.runtime_context.events.error == "Kubernetes timed out after 1 s"
    assert (found.quality_metrics.error, found.runtime_context.pods.error) == (None, None)


def test_by_default_neither_the_cluster_nor_the_metrics_are_asked(world):
    asked = []
    world.cluster, world.metrics_url = lambda: asked.append("cluster"), world.own(Server(asked.append)).url
    found = gathered(world, world.red())
    assert (asked, found.quality_metrics, found.runtime_context.pods, found.runtime_context.flux) == ([], *[None] * 3)


def test_queries_without_an_address_say_what_is_missing(world):
    ask_for(world, metrics={"coverage": "coverage"})
    assert "ARIADNE_VM_URL" in gathered(world, world.red()).quality_metrics.error


def test_another_jenkins_and_a_log_file_get_nothing_from_our_sources(world):
    asked = []
    ours = world.own(Server(asked.append)).url
    settings = Settings.read(dict.fromkeys(("JENKINS_BASE_URL", "OPENSEARCH_URL", "ARIADNE_VM_URL"), ours))
    ask_for(world, metrics={"coverage": "coverage"})
    world.jenkins.anonymous_read = True
    triage = Triage(settings, world.policy, Switches())
    other = triage.build(world.red(), world.url).evidence
    saved = triage.log_file(BuildRef("log", 0), [b"boom\n"]).evidence
    assert (asked, other.quality_metrics, saved.quality_metrics) == ([], None, None)
    assert (other.runtime_context.commits.error, saved.runtime_context.commits) == (None, None)
