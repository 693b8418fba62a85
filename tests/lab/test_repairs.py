"""The repairs that touch a cluster, on the real API. The in-process engine drives them, which is quicker than pods."""

from contextlib import closing

import pytest

from ariadne_triage.clients.kubernetes import Kubernetes
from ariadne_triage.config.switches import switches_in_cluster
from lab.processes import apply, kubectl, manifest
from tests.lab.driver import get
from tests.world import STALE_LOCK, ending


def test_a_config_map_repair_sets_its_keys_and_no_others(world, namespace):
    apply(manifest("v1", "ConfigMap", "cache", namespace, data={"lock": "held", "size": "5"}))
    world.with_repair(repair={"config_map": {"namespace": namespace, "name": "cache", "data": {"lock": "free"}}})
    assert world.triage(world.red(STALE_LOCK)).state == "resolved"
    assert get("-n", namespace, "configmap", "cache")["data"] == {"lock": "free", "size": "5"}


@pytest.mark.parametrize(
    "repair", [{"config_map": {"name": "absent", "data": {"a": "b"}}}, {"kubernetes_job": {"from_cronjob": "absent"}}]
)
def test_a_repair_of_what_is_not_there_fails(world, namespace, repair):
    world.with_repair(repair={kind: {**spec, "namespace": namespace} for kind, spec in repair.items()})
    assert (*ending(world.triage(world.red(STALE_LOCK))), world.posts) == ("human_required", "repair_failed", [])


def test_a_job_that_fails_is_followed_by_no_rebuild_and_was_told_its_incident(world, namespace):
    spec = get("-n", "hermes-triage-demo", "cronjob", "test-runner")["spec"]
    pod = spec["jobTemplate"]["spec"]["template"]["spec"]
    pod["volumes"] = []
    pod["containers"][0].update(volumeMounts=[], command=["sh", "-c", "printenv ARIADNE_INCIDENT_ID; false"])
    apply(manifest("batch/v1", "CronJob", "mend", namespace, spec=spec))
    world.with_repair(repair={"kubernetes_job": {"namespace": namespace, "from_cronjob": "mend"}})
    world.clock.speed, ref = 1, world.red(STALE_LOCK, name="app $(FIXTURE_DIR)")
    assert (*ending(world.triage(ref)), world.posts) == ("human_required", "repair_failed", [])
    assert kubectl("logs", "-n", namespace, f"job/{ref.name}") == f"{ref.id}\n"


@pytest.mark.parametrize(
    "data", [None, {"ARIADNE_HERMES_AUTOREMEDIATION_ENABLED": "true", "ARIADNE_HERMES_MIN_CONFIDENCE": "high"}]
)
def test_switches_that_cannot_be_read_are_off(namespace, data):
    if data:
        apply(manifest("v1", "ConfigMap", "ariadne-switches", namespace, data=data))
    with closing(Kubernetes()) as cluster:
        switches = switches_in_cluster(cluster, namespace)
    assert (switches.triage, switches.remediation) == (False, False)
