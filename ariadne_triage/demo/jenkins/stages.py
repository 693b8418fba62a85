"""Running a stage as a Declarative Pipeline, or a freestyle job, would: alone, nested or in parallel."""

from itertools import chain, zip_longest

from ariadne_triage.demo.jenkins.jobs import TIMEOUT, Build, Stage
from ariadne_triage.demo.jenkins.nodes import Node, StepFailedError

Outcome = StepFailedError | None


def run_stage(build: Build, stage: Stage, earlier: Outcome, branch: Node | None = None) -> Outcome:
    if stage.bare and not branch:
        return earlier or _body(build, stage)
    outer, node = build.block, branch or _open(build, stage)
    build.block = node
    if node.is_stage:
        build.mark("stage")
        build.mark(f"{{ ({stage.name})")
    if earlier and build.is_pipeline and node.is_stage:
        build.say(f'Stage "{stage.name}" skipped due to earlier failure(s)')
    error = earlier or (_catching(build, stage) if stage.catch_error else _body(build, stage))
    node.end(error)
    if earlier:
        node.status = "skipped"
    if node.is_stage:
        build.mark("}")
        build.mark("// stage")
    build.block = outer
    return error


def _open(build: Build, stage: Stage, *, is_branch: bool = False) -> Node:
    node = build.node(stage.name)
    node.parent = build.block if build.block in build.stages else None
    node.is_stage, node.is_branch = not stage.bare, is_branch
    build.stages.append(node)
    return node


def _body(build: Build, stage: Stage) -> Outcome:
    try:
        stage.run(build)
    except StepFailedError as error:
        if not build.is_pipeline and "exit code" in str(error):
            build.say("Build step 'Execute shell' marked build as failure")
        if build.is_pipeline and error.abort_cause == TIMEOUT:
            build.say("Cancelling nested steps due to timeout")
        return error
    outcome = _fork(build, stage) if stage.parallel else None
    for inner in stage.stages:
        outcome = run_stage(build, inner, outcome)
    return outcome


def _catching(build: Build, stage: Stage) -> Outcome:
    """`catchError` turns the build red and, by default, leaves its stage green."""
    build.mark("catchError")
    build.mark("{")
    error = _body(build, stage)
    build.mark("}")
    if error:
        build.say(error.said)
        build.result = "FAILURE"
    build.mark("// catchError")
    return None


def _fork(build: Build, stage: Stage) -> Outcome:
    """The branches run one after another, so that a test sees the same every time, and their lines are then mixed."""
    build.mark("parallel")
    branches = [(branch, _open(build, branch, is_branch=True)) for branch in stage.parallel]
    for branch in stage.parallel:
        build.mark(f"{{ (Branch: {branch.name})")
    before, outputs, endings = build.log, [], []
    errors: list[StepFailedError] = []
    for branch, node in sorted(branches, key=lambda pair: pair[0].slow):
        build.log, build.output_end, build.interrupting = "", 0, stage.fail_fast and bool(errors)
        error = run_stage(build, branch, None, node)
        build.mark("}")
        if error:
            errors.append(error)
            build.say(f"Failed in branch {branch.name}")
        outputs.append(build.log[: build.output_end].splitlines(keepends=True))
        endings.append(build.log[build.output_end :])
    mixed = chain.from_iterable(zip_longest(*outputs, fillvalue=""))
    build.log, build.interrupting = "".join((before, *mixed, *endings)), False
    build.output_end = len(build.log)
    build.mark("// parallel")
    # Without failFast, an interruption gives way to any other failure.
    return min(errors, key=lambda error: not stage.fail_fast and bool(error.abort_cause), default=None)
