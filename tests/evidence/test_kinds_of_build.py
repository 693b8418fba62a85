"""Each kind of build, on both variants of the stand-in, with each Pipeline plugin and with none."""

from contextlib import ExitStack

import pytest

from ariadne_triage.demo.jenkins.jobs import Stage
from ariadne_triage.model.identity import BuildRef
from tests.builds import FAILED_TEST, facts, failures, starts
from tests.world import World, shell

GRAPH_VIEWS = {"older": "pipeline-overview", "newer": "stages"}
VARIANTS = [(age, plugin) for age, prefix in GRAPH_VIEWS.items() for plugin in ("stage view", prefix, "none")]


@pytest.fixture(scope="module", params=VARIANTS, ids=" ".join)
def variant(request, tmp_path_factory):
    age, plugin = request.param
    with ExitStack() as stack:
        world = World(stack, tmp_path_factory.mktemp("home"))
        jenkins, world.plugin = world.jenkins, plugin
        jenkins.newer, jenkins.context_path, jenkins.settle_seconds = age == "newer", "/ci", 0
        jenkins.stage_view, jenkins.graph_view = plugin == "stage view", plugin == GRAPH_VIEWS[age]
        jenkins.graph_prefix = GRAPH_VIEWS[age]
        yield world


@pytest.fixture
def world(variant):
    variant.jenkins.jobs.clear()
    return variant


def read(world, *stages, **options):
    return facts(world, world.build(world.job(*stages, **options)))


@pytest.mark.parametrize(
    ("kind", "name", "stage"),
    [("freestyle", "team/a=b", None), ("multibranch", "team/app/feature%2Fx", "Inner")],
)
def test_a_failed_command(world, kind, name, stage):
    nested = Stage("Outer", stages=[Stage("Inner", shell("boom", 1)), Stage("Later", shell())])
    build = read(world, nested, kind=kind, name=name)
    assert (failures(build), build.gaps, build.repository) == (
        [(None, stage, "boom")],
        (),
        "https://git.example/app.git",
    )
    assert "Later" not in build.started_stages


def test_a_caught_failure_and_a_failed_test(world):
    build = read(world, Stage("Lint", shell("odd", 1), catch_error=True), lambda build: build.junit(FAILED_TEST))
    assert (failures(build), build.failed_test_count, build.gaps) == ([(None, "Lint", "odd")], 1, ())


def test_a_jenkinsfile_that_does_not_compile(world):
    build = read(world, syntax_error="unexpected token: }")
    assert (build.started_stages, build.commit, len(build.failed_steps)) == ((), None, 1)
    assert "@ line 3, column 5." in build.failed_steps[0].ending


@pytest.mark.parametrize("shape", ["stages", "bare", "nested"])
def test_parallel_names_the_branch_that_failed_and_not_the_one_it_stopped(world, shape):
    def branch(name, run, **options):
        if shape == "nested":
            return Stage(name, stages=[Stage("Unit", run)], **options)
        return Stage(name, run, bare=shape == "bare", **options)

    branches = [branch("mac", shell("fine"), slow=True), branch("linux", shell("boom", 1))]
    build = read(world, Stage("Both", parallel=branches, fail_fast=True), Stage("Ship", shell()))
    [(_, stage, last_line)] = failures(build)
    assert "linux" in stage
    assert build.first_failed_stage == stage
    assert last_line == ("" if world.plugin == "none" else "boom")
    assert bool(build.gaps) == (world.plugin == "none" or (world.plugin, shape) == ("stage view", "bare"))


def test_a_matrix_gives_its_failed_runs_and_no_stale_one(world):
    job = world.job(lambda b: shell(b.job.name, "ok" not in b.job.name)(b), kind="matrix", combinations=["os=old"])
    world.build(job)
    job.combinations = ["os=ok", "jdk=17,os=my box"]
    build = facts(world, world.build(job))
    run = BuildRef("app/jdk=17,os=my box", 2)
    assert (failures(build), build.gaps) == ([(run.id, None, run.job)], ())
    assert build.failed_steps[0].ended_build
    url = f"{world.url}/ci/job/app/jdk=17,os=my%20box/2/"
    assert [(d.job, d.result, d.url) for d in build.downstream] == [
        (run.job, "FAILURE", url),
        ("app/os=ok", "SUCCESS", None),
    ]


def test_a_chain_of_builds_gives_the_failure_at_its_end(world):
    last = world.job(shell("boom", 1), name="org/lib/feature%2Fx", kind="multibranch")
    middle = world.job(starts(world, last), name="middle", kind="freestyle")
    build = read(world, Stage("Parts", starts(world, middle)), post=shell("bye"))
    assert (failures(build), build.gaps) == ([("org/lib/feature%2Fx/1", "Test", "boom")], ())
    assert (build.first_failed_stage, build.failed_steps[0].ended_build) == ("Parts", True)
    assert ["boom" in other.console_excerpt for other in build.downstream] == [False, True]
