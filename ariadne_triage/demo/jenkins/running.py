"""Running a job's stages as a Declarative Pipeline, or a freestyle job, would."""

import time

from ariadne_triage.demo.jenkins.jobs import Build, Stage, StepFailedError, millis

POST_STAGE = "Declarative: Post Actions"


def run(build: Build, settle_seconds: float) -> None:
    for cause in build.causes:
        build.say(str(cause["shortDescription"]))
    build.mark("Start of Pipeline")
    fatal: StepFailedError | None = None
    for stage in build.job.stages:
        fatal = _stage(build, stage, fatal)
    if fatal:
        build.result, build.abort_cause = "ABORTED" if fatal.abort_cause else "FAILURE", fatal.abort_cause
    if build.job.post:
        in_post = _stage(build, Stage(POST_STAGE, build.job.post), None)
        if in_post:
            build.say("Error when executing always post condition:")
        fatal = fatal or in_post
    build.mark("End of Pipeline")
    _settle(build, fatal, settle_seconds)


def _stage(build: Build, stage: Stage, earlier: StepFailedError | None) -> StepFailedError | None:
    node = build.node(stage.name)
    build.stages.append(node)
    build.mark("stage")
    build.mark(f"{{ ({stage.name})")
    error = earlier
    if earlier:
        node.status, node.error = "skipped", str(earlier)
        if build.is_pipeline:
            build.say(f'Stage "{stage.name}" skipped due to earlier failure(s)')
    else:
        error = _catching(build, stage) if stage.catch_error else _steps(build, stage)
        unstable = any(step.status == "unstable" for step in node.steps)
        node.status = (
            "aborted" if error and error.abort_cause else "failure" if error else "unstable" if unstable else "success"
        )
        node.error = str(error) if error else None
    node.duration = millis() - node.start
    build.mark("}")
    build.mark("// stage")
    return error


def _steps(build: Build, stage: Stage) -> StepFailedError | None:
    try:
        stage.run(build)
    except StepFailedError as error:
        if not build.is_pipeline and "exit code" in str(error):
            build.say("Build step 'Execute shell' marked build as failure")
        return error
    return None


def _catching(build: Build, stage: Stage) -> StepFailedError | None:
    """`catchError` turns the build red and, by default, leaves its stage green."""
    build.mark("catchError")
    build.mark("{")
    error = _steps(build, stage)
    build.mark("}")
    if error:
        build.say(f"ERROR: {error}")
        build.result = "FAILURE"
    build.mark("// catchError")
    return None


def _settle(build: Build, fatal: StepFailedError | None, seconds: float) -> None:
    """Pass through the states in which a build looks finished and is not."""
    if build.is_pipeline and build.result:
        build.building = build.in_progress = False
        time.sleep(seconds)
    if fatal and build.is_pipeline:
        build.say(str(fatal) if fatal.abort_cause else f"ERROR: {fatal}")
    build.result = build.result or ("FAILURE" if fatal else "SUCCESS")
    build.duration = max(millis() - build.timestamp, 1)
    build.building, build.in_progress = False, not build.is_pipeline
    time.sleep(seconds)
    build.say(f"Finished: {build.result}")
    build.in_progress = build.log_open = False
