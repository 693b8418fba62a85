"""Jobs, builds, queue items and test reports as `api/json` shows them."""

from collections.abc import Iterator, Mapping
from urllib.parse import quote, unquote

from ariadne_triage.demo.jenkins.controller import Controller, Item
from ariadne_triage.demo.jenkins.jobs import Build, Case, Job, Json, Value

_WORKFLOW = "org.jenkinsci.plugins.workflow.job.Workflow"
LISTED_BUILDS = 100


def relative_url(job: Job) -> str:
    return "".join(f"job/{quote(part, safe='!$&()*+,=@')}/" for part in job.name.split("/"))


def job_view(jenkins: Controller, job: Job, *, with_tree: bool) -> Json:
    views = [build_view(jenkins, job.builds[number]) for number in sorted(job.builds, reverse=True)]
    definitions = [
        {
            "_class": f"hudson.model.{p.type}ParameterDefinition",
            "name": p.name,
            "type": f"{p.type}ParameterDefinition",
            "defaultParameterValue": _parameter(p.name, p.type, p.default),
        }
        for p in job.parameters
    ]
    declared = {"_class": "hudson.model.ParametersDefinitionProperty", "parameterDefinitions": definitions}
    brief = [{key: view[key] for key in ("_class", "number", "url")} for view in views]
    return {
        **_task(jenkins, job),
        "fullName": job.name,
        "buildable": job.buildable,
        "inQueue": job.kind == "freestyle" and any(item.job is job for item in jenkins.waiting()),
        "nextBuildNumber": job.next_number,
        "property": [{}, declared] if definitions else [],
        "builds": (views if with_tree else brief)[:LISTED_BUILDS],
        **({"allBuilds": views} if with_tree else {}),
    }


def build_view(jenkins: Controller, build: Build) -> Json:
    items = [
        {"commitId": c.commit, "author": {"fullName": c.author}, "msg": c.message, "affectedPaths": list(c.paths)}
        for c in build.changes
    ]
    change_set: Json = {"items": items, "kind": "git" if items else None}
    changes: Json = {"changeSets": [change_set] if items else []} if build.is_pipeline else {"changeSet": change_set}
    return {
        **_executable(jenkins, build),
        "id": str(build.number),
        "queueId": build.queue_id,
        "building": build.building,
        **({"inProgress": build.in_progress} if jenkins.newer else {}),
        "result": build.result,
        "timestamp": build.timestamp,
        "duration": build.duration,
        "displayName": f"#{build.number}",
        "artifacts": [{"relativePath": path, "fileName": path.rpartition("/")[2]} for path in build.artifacts],
        "actions": [action for real in _actions(build) for action in ({}, real)],
        **changes,
    }


def item_view(jenkins: Controller, item: Item) -> Json:
    view: Json = {
        "_class": "hudson.model.Queue$WaitingItem",
        "id": item.id,
        "task": _task(jenkins, item.job),
        "actions": [_causes(item.causes), *_parameters(item.job, item.parameters)],
        "inQueueSince": item.since,
        "url": f"queue/item/{item.id}/",
        "why": "Jenkins is about to shut down" if jenkins.quieting_down else "In the quiet period",
    }
    if item.left_at is None:
        return view
    left = {"cancelled": item.build is None, "executable": item.build and _executable(jenkins, item.build)}
    return {**view, "_class": "hudson.model.Queue$LeftItem", "why": None, **left}


def report_view(jenkins: Controller, build: Build, cases: list[Case]) -> Json:
    def case_view(case: Case) -> Json:
        failed = case.failure is not None
        status = ("FAILED" if jenkins.newer else "REGRESSION") if failed else "PASSED"
        names = {"className": case.class_name, "name": case.name}
        return {**names, "status": status, "age": int(failed), "errorDetails": case.failure, "stdout": None}

    failures = sum(case.failure is not None for case in cases)
    suites = [
        {"enclosingBlockNames": [stage] * build.is_pipeline, "cases": [case_view(c) for c in cases if c.stage == stage]}
        for stage in dict.fromkeys(case.stage for case in cases)
    ]
    counts = {"failCount": failures, "passCount": len(cases) - failures, "skipCount": 0}
    return {"_class": "hudson.tasks.junit.TestResult", **counts, "suites": suites}


def _task(jenkins: Controller, job: Job) -> Json:
    kind = "hudson.model.FreeStyleProject" if job.kind == "freestyle" else f"{_WORKFLOW}Job"
    url = f"{jenkins.root_url}{jenkins.context_path}/{relative_url(job)}"
    return {"_class": kind, "name": job.name.rpartition("/")[2], "url": url}


def _executable(jenkins: Controller, build: Build) -> Json:
    kind = f"{_WORKFLOW}Run" if build.is_pipeline else "hudson.model.FreeStyleBuild"
    return {"_class": kind, "number": build.number, "url": f"{_task(jenkins, build.job)['url']}{build.number}/"}


def _actions(build: Build) -> Iterator[Json]:
    job = build.job
    yield _causes(build.causes)
    yield from _parameters(job, build.parameters)
    if job.kind == "multibranch":
        revision = {"hash": build.commit, "head": {"name": unquote(job.name.rpartition("/")[2])}}
        yield {"_class": "jenkins.scm.api.SCMRevisionAction", "revision": revision}
    for commit in filter(None, (job.library_commit, build.checked_out and build.commit)):
        built = {"SHA1": commit, "branch": [{"SHA1": commit, "name": "refs/remotes/origin/main"}]}
        remote = f"https://git.example/{'library' if commit == job.library_commit else 'app'}.git"
        yield {"_class": "hudson.plugins.git.util.BuildData", "lastBuiltRevision": built, "remoteUrls": [remote]}
    if build.abort_cause:
        yield {"_class": "jenkins.model.InterruptedBuildAction", "causes": [{"_class": build.abort_cause}]}


def _causes(causes: list[Json]) -> Json:
    return {"_class": "hudson.model.CauseAction", "causes": causes}


def _parameters(job: Job, values: Mapping[str, Value]) -> Iterator[Json]:
    types = {parameter.name: parameter.type for parameter in job.parameters}
    if values:
        views = [_parameter(name, types.get(name, "String"), value) for name, value in values.items()]
        yield {"_class": "hudson.model.ParametersAction", "parameters": views}


def _parameter(name: str, kind: str, value: Value) -> Json:
    view: Json = {"_class": f"hudson.model.{kind.replace('Choice', 'String')}ParameterValue", "name": name}
    return view if kind == "Password" else {**view, "value": value}
