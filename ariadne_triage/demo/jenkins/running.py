"""Running a build from its first line to its last. stages.py runs what lies between."""

import time
from collections.abc import Callable

from ariadne_triage.demo.jenkins.jobs import Build, Stage
from ariadne_triage.demo.jenkins.nodes import StepFailedError, millis
from ariadne_triage.demo.jenkins.stages import run_stage

POST_STAGE = "Declarative: Post Actions"
_RESULTS = ("SUCCESS", "UNSTABLE", "FAILURE", "NOT_BUILT", "ABORTED")


def run(build: Build, settle_seconds: float) -> None:
    _say_causes(build)
    if build.job.syntax_error:
        build.say("org.codehaus.groovy.control.MultipleCompilationErrorsException: startup failed:")
        build.say(f"WorkflowScript: 3: {build.job.syntax_error} @ line 3, column 5.\n\n1 error\n")
        build.say("\tat org.codehaus.groovy.control.ErrorCollector.failIfErrors(ErrorCollector.java:309)")
        build.result = "FAILURE"
        _settle(build, None, settle_seconds)
        return
    build.mark("Start of Pipeline")
    fatal: StepFailedError | None = None
    for stage in build.job.stages:
        fatal = run_stage(build, stage, fatal)
    if fatal:
        build.result, build.abort_cause = _worst(build.result, fatal.result), fatal.abort_cause
    if build.job.post:
        in_post = run_stage(build, Stage(POST_STAGE, build.job.post), None)
        if in_post:
            build.say("Error when executing always post condition:")
        fatal = fatal or in_post
    build.mark("End of Pipeline")
    _settle(build, fatal, settle_seconds)


def run_matrix(build: Build, run_combination: Callable[[Build, str], Build], settle_seconds: float) -> None:
    """The parent only checks out and waits. Its console holds nothing of why a run failed."""
    _say_causes(build)
    build.checkout()
    for combination in build.job.combinations:
        build.started.append(run_combination(build, combination))
        values = ",".join(axis.partition("=")[2] for axis in combination.split(","))
        name = f"{build.job.name.replace('/', ' » ')} » {values}"
        build.say(f"Triggering {name}\n{name} completed with result {build.started[-1].result}")
    build.result = _worst(*(run.result for run in build.started))
    if build.job.post and run_stage(build, Stage(POST_STAGE, build.job.post), None):
        build.result = _worst(build.result, "FAILURE")
    _settle(build, None, settle_seconds)


def _say_causes(build: Build) -> None:
    for cause in build.causes:
        build.say(str(cause["shortDescription"]))


def _worst(*results: str | None) -> str:
    return max(filter(None, results), key=_RESULTS.index, default="SUCCESS")


def _settle(build: Build, fatal: StepFailedError | None, seconds: float) -> None:
    """Pass through the states in which a build looks finished and is not."""
    if build.is_pipeline and build.result:
        build.building = build.in_progress = False
        time.sleep(seconds)
    if fatal and build.is_pipeline:
        build.say(fatal.said)
    build.result = build.result or ("FAILURE" if fatal else "SUCCESS")
    build.duration = max(millis() - build.timestamp, 1)
    build.building, build.in_progress = False, not build.is_pipeline
    time.sleep(seconds)
    build.say(f"Finished: {build.result}")
    build.in_progress = build.log_open = False
