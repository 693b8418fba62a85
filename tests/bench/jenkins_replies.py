"""Serves recorded Jenkins replies on loopback to the client, and checks the facts that it takes from them.

Usage: python tests/bench/jenkins_replies.py DATA, where DATA/jenkins-api holds the replies.

Each reply under `api/json` is cut down by the client's own `tree=`, as Jenkins would do. Some were recorded with a
narrower `tree=`, and get the fields that Jenkins always has from UNRECORDED. No fact below rests on those.
"""

import json
import sys
from contextlib import closing
from pathlib import Path

from ariadne_triage.clients.jenkins.checkouts import own_checkout
from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.stages import Node, Stages, read_stages
from ariadne_triage.clients.jenkins.urls import build_at
from ariadne_triage.demo.jenkins import tree
from ariadne_triage.demo.serving import Response, Server, json_response
from ariadne_triage.errors import AriadneError
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.results import read_results
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import Policy

REF, STAGE = BuildRef("app", 1), Node(id="5", name="Build", status="SUCCESS")
UNRECORDED = {"number": 1, "building": False, "result": None, "timestamp": 0, "duration": 0}


def build(jenkins):
    found = jenkins.build(REF)
    checkout, links = own_checkout(found, None), [build_at(link).id for link in found.links]
    return {
        "terminal": found.is_terminal,
        "failed": found.has_failed,
        "pipeline": found.is_pipeline,
        "multibranch": found.is_multibranch,
        "matrix run": found.is_matrix_run,
        "commit": checkout.commit and checkout.commit[:8],
        "branch": checkout.branch,
        "remote": checkout.remote,
        "users": [cause.user_id for cause in found.causes if cause.user_id],
        "upstream": [(c.upstream_project, c.upstream_build) for c in found.causes if c.upstream_project],
        "parameters": len(found.parameters),
        "booleans": sorted(value for value in found.parameters.values() if value in ("true", "false")),
        "hidden": [name for name, value in found.parameters.items() if value is None],
        "children": len(links),
        "first child": next(iter(links), None),
        "queue id": found.queue_id,
        "ended": f"{found.ended_at:%Y-%m-%d %H:%M:%S}",
    }


def job(jenkins):
    found = jenkins.job("app")
    return {
        "buildable": found.buildable,
        "parameters": found.parameter_names,
        "builds": [b.number for b in found.builds],
    }


def item(jenkins):
    found = jenkins.queue_item(143)
    return {"state": (found.cancelled, found.number), "users": [cause.user_id for cause in found.causes]}


def queue(jenkins):
    return {name: [queued.id for queued in jenkins.queued(name)] for name in ("chicken", "Freestyle", "app")}


def report(jenkins):
    results, gaps = read_results(jenkins, REF, Policy().settings_for("app"), Redactor())
    return {"count": results.failed_test_count, "names": {test.name for test in results.failed_tests}, "gaps": gaps}


def stages(jenkins):
    nodes = read_stages(jenkins, REF).nodes
    return {"ran": sum(node.has_run for node in nodes), "red": [node.name for node in nodes if node.went_wrong]}


def steps(jenkins):
    found, complete = Stages(jenkins, REF, "wfapi", []).steps(STAGE)
    return {"steps": [(step.id, step.name) for step in found], "complete": complete}


def log(jenkins):
    lines = b"".join(Stages(jenkins, REF, "wfapi", []).log(STAGE)).decode().splitlines()
    return {"lines": len(lines), "last": lines[-1]}


ROUTES = {
    build: "/job/app/1/api/json",
    job: "/job/app/api/json",
    item: "/queue/item/143/api/json",
    queue: "/queue/api/json",
    report: "/job/app/1/testReport/api/json",
    stages: "/job/app/1/wfapi/describe",
    steps: "/job/app/1/execution/node/5/wfapi/describe",
    log: "/job/app/1/execution/node/5/wfapi/log",
}
DEVLAKE = "git@github.com:example-user/devlake-jenkins.git"
EXPECTED = {
    "build-freestyle-parameters": (
        build,
        {"terminal": True, "failed": False, "pipeline": False, "users": [], "booleans": ["true"], "queue id": 73},
    ),
    "build-matrix-child-tree": (
        build,
        {"matrix run": True, "upstream": [("node-test-commit-linux", 19446)], "commit": None},
    ),
    "build-matrix-failed-stale-runs": (
        build,
        {
            "failed": True,
            "matrix run": False,
            "hidden": ["MACHINES"],
            "upstream": [("citgm-smoker-pipeline", 119)],
            "children": 12,
            "first child": "citgm-smoker-nobuild/nodes=aix71-ppc64/866",
        },
    ),
    "build-matrix-failed-tree": (
        build,
        {"failed": True, "children": 15, "first child": "node-test-commit-linux/nodes=alpine-last-latest-x64/19446"},
    ),
    "build-multibranch-failed-no-builddata-tree": (
        build,
        {"failed": True, "pipeline": True, "multibranch": True, "commit": None, "ended": "2024-03-24 10:49:32"},
    ),
    "build-multibranch-pr-aborted-tree": (
        build,
        {"failed": True, "commit": "aba54481", "branch": "PR-2", "remote": DEVLAKE, "upstream": []},
    ),
    "build-multibranch-success-tree": (
        build,
        {"terminal": True, "failed": False, "commit": "c83ae020", "branch": "main", "remote": DEVLAKE},
    ),
    "build-multijob-failed-tree": (
        build,
        {"failed": True, "children": 0, "commit": None, "parameters": 6, "booleans": ["false", "true"]},
    ),
    "build-multijob-running": (
        build,
        {
            "terminal": False,
            "users": ["dev"],
            "parameters": 6,
            "commit": "fd987b66",
            "branch": "_jenkins_local_branch",
            "remote": "git@github.com:nodejs/node.git",
            "first child": "node-test-commit/40219",
        },
    ),
    "job-freestyle": (job, {"buildable": True, "parameters": {"bear", "fish"}, "builds": [7, 6, 5, 4, 3, 2, 1]}),
    "queue-item-blocked": (item, {"state": (False, None), "users": ["dev"]}),
    "queue-item-cancelled": (item, {"state": (True, None)}),
    "queue-item-started": (item, {"state": (False, 14)}),
    "queue-list": (queue, {"chicken": [7], "Freestyle": [6], "app": []}),
    "testreport-matrix-childreports-tree": (
        report,
        {
            "count": 3,
            "names": {f"through2-v4.0.2 [nodes={node}]" for node in ("win10-vs2019", "aix71-ppc64", "win2016-vs2017")},
            "gaps": [],
        },
    ),
    "wfapi-node-log-2014": (log, {"lines": 5, "last": " > git --version"}),
    "wfapi-runs-failed-2014": (stages, {"ran": 2, "red": ["Staging"]}),
    "wfapi-runs": (stages, {"ran": 2, "red": []}),
    "wfapi-stage-describe-2014": (steps, {"steps": [("6", "Git"), ("7", "Shell Script")], "complete": True}),
    "wfapi-stages-array-aborted-then-skipped": (stages, {"ran": 1, "red": ["checkout", "build", "test", "deploy"]}),
    "wfapi-stages-array-success": (stages, {"ran": 5, "red": []}),
}


def completed(read, reply):
    if read is build:  # A matrix build has the number of its newest runs.
        return {**UNRECORDED, "number": max((run["number"] for run in reply.get("runs", ())), default=1), **reply}
    if read is job:
        return {"fullName": "app", **reply, "builds": [{**UNRECORDED, **entry} for entry in reply["builds"]]}
    if read is stages:  # Recorded as a list of runs, or as one run's stages.
        return reply[0] if "stages" in reply[0] else {"stages": reply}
    return reply


def facts_of(read, reply):
    def answer(request):
        if request.path != ROUTES[read]:
            return Response(404)
        return json_response(tree.prune(reply, tree.parse(request.query["tree"])) if "tree" in request.query else reply)

    with closing(Server(answer)) as server, closing(Jenkins(server.url)) as jenkins:
        return read(jenkins)


def main(folder):
    files = {path.stem: path for path in (folder / "jenkins-api").glob("*.json")}
    if not files:
        sys.exit(f"{folder / 'jenkins-api'} holds no recorded replies")
    names, right_replies, right_facts = sorted(files.keys() | EXPECTED.keys()), 0, 0
    for name in names:
        if name not in files or name not in EXPECTED:
            print(f"{name}: {'no facts are listed for it' if name in files else 'no such file'}", file=sys.stderr)
            continue
        read, expected = EXPECTED[name]
        try:
            got = facts_of(read, completed(read, json.loads(files[name].read_bytes())))
        except AriadneError as error:
            print(f"{name}: {error}", file=sys.stderr)
            continue
        wrong = [fact for fact in expected if got[fact] != expected[fact]]
        for fact in wrong:
            print(f"{name}: {fact} is {got[fact]!r}, not {expected[fact]!r}", file=sys.stderr)
        right_replies, right_facts = right_replies + (not wrong), right_facts + len(expected) - len(wrong)
    print(f"Jenkins replies read correctly: {right_replies} of {len(names)}")
    print(f"Facts taken from them correctly: {right_facts} of {sum(len(facts) for _, facts in EXPECTED.values())}")
    return int(right_replies < len(names))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
