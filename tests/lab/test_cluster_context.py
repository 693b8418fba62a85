"""The real API server, read with the evidence step's token and the shipped Role.

Flux's CRDs are stand-ins, and the tests write the statuses that a kubelet and Flux would.
"""

import json
import re
from datetime import UTC, datetime, timedelta

from ariadne_triage.clients.cluster_state import FLUX_KINDS
from ariadne_triage.clients.kubernetes import Kubernetes
from lab.places import KUBECONFIG
from lab.processes import apply, kubectl, manifest
from tests.context import ask_for, gathered
from tests.lab.driver import allow_context


def ago(minutes=0):
    return (datetime.now(UTC) - timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%SZ")


def as_evidence_step(world):
    config, token = world.home / "kubeconfig", kubectl("create", "token", "ariadne-evidence").strip()
    config.write_text(re.sub(r"token: \S+", f"token: {token}", KUBECONFIG.read_text()))
    cluster = world.own(Kubernetes(str(config)))
    world.cluster = lambda: cluster


def pod(namespace, name, **status):
    container = {"name": "main", "image": "none", "env": [{"name": "PLAIN", "value": "from-the-spec"}]}
    apply(manifest("v1", "Pod", name, namespace, spec={"schedulerName": "nobody", "containers": [container]}))
    kubectl("-n", namespace, "patch", "pod", name, "--subresource=status", "-p", json.dumps({"status": status}))


def event(namespace, name, about, minutes=0, kind="Warning"):
    involved = {"kind": "Pod", "name": about, "namespace": namespace}
    times = {"firstTimestamp": ago(minutes + 30), "lastTimestamp": ago(minutes)}
    return manifest("v1", "Event", name, namespace, involvedObject=involved, reason=name, type=kind, count=3, **times)


def flux_stand_in(kind):
    api, plural = FLUX_KINDS[kind]
    group, version = api.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions}
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec=spec)


def flux_object(namespace, kind, name, ready, reason, **status):
    condition = {"type": "Ready", "status": ready, "reason": reason, "message": "why", "lastTransitionTime": ago()}
    return manifest(FLUX_KINDS[kind][0], kind, name, namespace, status={"conditions": [condition], **status})


def test_pods_events_and_flux_are_read_with_the_shipped_role_and_only_where_it_is_bound(world, namespace):
    apply(flux_stand_in("Kustomization"), flux_stand_in("GitRepository"))  # And no HelmRelease.
    allow_context(namespace)
    as_evidence_step(world)
    killed = {"terminated": {"reason": "OOMKilled", "exitCode": 137, "finishedAt": ago(2)}}
    pod(namespace, "evicted", phase="Failed", reason="Evicted", message="The node was low on memory.")
    pod(namespace, "agent", containerStatuses=[{"name": "main", "state": killed}])
    newer = {"regarding": {"kind": "Job", "name": "tests", "namespace": namespace}, "type": "Warning", "action": "a"}
    newer |= {"eventTime": ago(1).replace("Z", ".000000Z"), "reportingController": "a/b", "reportingInstance": "c"}
    apply(
        *(event(namespace, "agents", "agent", 3), event(namespace, "others", "evicted")),
        *(event(namespace, "old", "agent", 20), event(namespace, "normal", "agent", kind="Normal")),
        manifest("events.k8s.io/v1", "Event", "newer", namespace, reason="newer", **newer),
        flux_object(namespace, "GitRepository", "a", "True", "Succeeded", artifact={"revision": "main@sha1:1"}),
        flux_object(namespace, "Kustomization", "b", "False", "DependencyNotReady"),
        flux_object(namespace, "Kustomization", "c", "False", "BuildFailed", lastAttemptedRevision="main@sha1:2"),
    )
    ask_for(world, [namespace, "default"], kubernetes=True, flux_namespaces=[namespace])
    found = gathered(world, world.red(), [f"{namespace}/agent"]).runtime_context

    assert [(p.pod, p.agent, p.reason, p.exit_code) for p in found.pods.items] == [
        ("agent", True, "OOMKilled", 137),
        ("evicted", False, "Evicted", None),
    ]
    assert [(e.reason, e.object, e.count) for e in found.events.items] == [
        ("agents", "Pod/agent", 3),
        ("others", "Pod/evicted", 3),
        ("newer", "Job/tests", 1),
    ]
    assert [(f.object, f.ready, f.revision) for f in found.flux.items] == [
        ("Kustomization/c", False, "main@sha1:2"),
        ("Kustomization/b", False, ""),
        ("GitRepository/a", True, "main@sha1:1"),
    ]
    assert ("403 to GET /api/v1/namespaces/default/pods" in found.pods.error, found.flux.error) == (True, None)
    assert "from-the-spec" not in found.model_dump_json()

    rights = kubectl("-n", namespace, "auth", "can-i", "--list", "--as=system:serviceaccount:ariadne:ariadne-evidence")
    assert re.findall(r"(?m)^(?!self)([a-z]\S*) .*\[(.*)\]$", rights) == [
        (resource, "list")
        for resource in (
            *("events", "pods", "helmreleases.helm.toolkit.fluxcd.io"),
            *("kustomizations.kustomize.toolkit.fluxcd.io", "gitrepositories.source.toolkit.fluxcd.io"),
        )
    ]
