"""Steps that start another job: a Pipeline's `build`, a freestyle job's blocking trigger, and a MultiJob's phase."""

from ariadne_triage.demo.jenkins.controller import Controller
from ariadne_triage.demo.jenkins.jobs import Build, Job, upstream_cause
from ariadne_triage.demo.jenkins.nodes import StepFailedError

_BUILD_STEP = "org.jenkinsci.plugins.workflow.support.steps.build"


def trigger(jenkins: Controller, build: Build, job: Job, *, wait: bool = True, propagate: bool = True) -> None:
    """Consoles show display names, which need not be the names in URLs."""
    parts = job.name.split("/")
    shown = " » ".join(jenkins.display_name("/".join(parts[: depth + 1])) for depth in range(len(parts)))
    cause = upstream_cause(build.job.name, build.number)
    if not wait:
        jenkins.schedule(job, {}, cause)
        if build.is_pipeline:
            build.end(build.begin(f"build (Scheduling {shown})", "Scheduling"), f"Scheduling project: {shown}", None)
        else:
            build.say(f"Triggering projects: {shown}")
    elif build.is_pipeline:
        _build_step(jenkins, build, job, shown, propagate=propagate)
    else:
        build.started.append(other := jenkins.run_to_end(job, {}, cause))
        _builder(build, other, shown, propagate=propagate)


def _build_step(jenkins: Controller, build: Build, job: Job, shown: str, *, propagate: bool) -> None:
    step = build.begin(f"build (Building {shown})", f"Building {shown}")
    cause = {**upstream_cause(build.job.name, build.number), "_class": f"{_BUILD_STEP}.BuildUpstreamCause"}
    other = jenkins.run_to_end(job, {}, cause)
    output = f"Scheduling project: {shown}\nStarting building: {shown} #{other.number}\n"
    if jenkins.newer:
        output += f"Build {shown} #{other.number} completed: {other.result}"
    name = job.name if jenkins.newer else shown
    said = f"{name} #{other.number} completed with status {other.result} (propagate: false to ignore)"
    error = StepFailedError(said, f"{_BUILD_STEP}.DownstreamFailureCause", other.result)
    build.end(step, output, error if propagate and other.result != "SUCCESS" else None)


def _builder(build: Build, other: Build, shown: str, *, propagate: bool) -> None:
    if build.job.kind == "multijob":
        builder = "MultiJob Phase"
        build.say(f"Starting build job {shown} at 10:00:00.")
        build.say(f"Finished Build : #{other.number} of Job : {shown} with status : {other.result} at 10:00:01")
    else:
        builder = "Trigger/call builds on other projects"
        build.say(f"Waiting for the completion of {shown}\n{shown} #{other.number} started.")
        build.say(f"{shown} #{other.number} completed. Result was {other.result}")
    if propagate and other.result == "UNSTABLE":
        build.say(f"Build step '{builder}' changed build result to UNSTABLE")
        build.result = build.result or "UNSTABLE"
    elif propagate and other.result != "SUCCESS":
        build.say(f"Build step '{builder}' marked build as failure")
        raise StepFailedError(builder)
