import pytest
from hypothesis import given
from hypothesis import strategies as st

from ariadne_triage.demo.jenkins.jobs import TIMEOUT, Stage, upstream_cause
from ariadne_triage.demo.jenkins.nodes import StepFailedError
from ariadne_triage.demo.serving import Response
from ariadne_triage.evidence.builds.downstream import MAX_DEPTH, MAX_READ
from ariadne_triage.evidence.builds.shares import BUDGET
from ariadne_triage.evidence.log.tally import Tally
from tests.builds import DISK_FULL, FAILED_TEST, facts, failures, starts
from tests.world import NETWORK_FAULT, shell


@pytest.fixture
def world(world):
    world.jenkins.settle_seconds = 0
    return world


def parent_of(world, child, **options):
    return world.build(world.job(starts(world, child), **options))


def test_a_multijobs_phase_is_followed(world):
    build = facts(world, parent_of(world, world.job(shell("boom", 1), name="team/lib"), kind="multijob"))
    assert (failures(build), build.gaps) == ([("team/lib/1", "Test", "boom")], ())


@pytest.mark.parametrize("shown", ["The Library", "LIB", "other"])
def test_a_job_is_found_by_its_display_name(world, shown):
    world.jenkins.folder_names["team"] = "Team" if shown == "LIB" else "Our team"
    world.build(world.job(name="team/other"))
    build = facts(world, parent_of(world, world.job(shell("boom", 1), name="team/lib", display_name=shown)))
    assert (failures(build), build.gaps) == ([("team/lib/1", "Test", "boom")], ())


@pytest.mark.parametrize("kind", ["pipeline", "matrix"])
def test_failed_tests_below_count_once_and_say_where_they_are(world, kind):
    tests = lambda build: build.junit(FAILED_TEST)  # noqa: E731
    stage = tests if kind == "matrix" else starts(world, world.job(tests, name="app-tests"))
    build = facts(world, world.build(world.job(stage, kind=kind, combinations=["os=a"])))
    where = "app/os=a/1" if kind == "matrix" else "app-tests/1"
    assert ([test.name for test in build.failed_tests], build.failed_test_count) == ([f"T.bad in {where}"], 1)
    assert (build.result, build.failed_steps, build.gaps) == ("UNSTABLE", (), ())


@pytest.mark.parametrize("name", ["secret", "../secret", "app"])
def test_a_log_cannot_lead_to_a_build_that_it_did_not_start(world, name):
    world.build(world.job(shell("private", 1), name="secret"))
    build = facts(world, world.build(world.job(shell(f"Starting building: {name} #1", 1))))
    assert (build.downstream, len(build.gaps)) == ((), 1)
    assert [request.path for request in world.requests if "secret/1/console" in request.path] == []


@pytest.mark.parametrize(
    ("kind", "fate"),
    [("pipeline", "hidden"), ("pipeline", "console fails"), ("freestyle", "discarded"), ("multijob", "forbidden")],
)
def test_a_build_that_cannot_be_read_is_a_gap_and_the_parents_step_stays(world, kind, fate):
    child = world.job(shell(NETWORK_FAULT, 1), name="lib")
    ref, child.hidden = parent_of(world, child, kind=kind), fate == "hidden"
    if fate == "discarded":
        child.builds.clear()
    broken, status = {"forbidden": ("/lib/", 403), "console fails": ("/lib/1/console", 500)}.get(fate, ("?", 0))
    world.wire = lambda request, forward: Response(status) if broken in request.path else forward()
    build = facts(world, ref)
    assert build.gaps
    assert [step.build for step in build.failed_steps] == [None]


def test_a_discarded_matrix_run_is_a_gap(world):
    ref = world.build(world.job(shell(NETWORK_FAULT, 1), kind="matrix", combinations=["os=a", "os=b"]))
    world.jenkins.jobs["app/os=b"].builds.clear()
    assert "gone or hidden" in facts(world, ref).gaps[0]


def test_a_cycle_ends(world):
    child = world.job(shell("Starting building: app #1", 1), name="lib")
    ref = world.build(world.job(starts(world, child)), upstream_cause("lib", 1))
    assert [other.job for other in facts(world, ref).downstream] == ["lib"]


def test_depth_is_bounded(world):
    job = world.job(shell("boom", 1), name="last")
    for level in range(MAX_DEPTH):
        job = world.job(starts(world, job), name=f"level{level}")
    build = facts(world, parent_of(world, job))
    assert (len(build.downstream), "levels deep" in build.gaps[0]) == (MAX_DEPTH, True)


def test_count_is_bounded_and_the_failed_build_is_among_those_read(world):
    combinations = [f"n={n}" for n in range(MAX_READ)] + ["n=bad"]
    job = world.job(lambda b: shell("boom", "bad" in b.job.name)(b), kind="matrix", combinations=combinations)
    build = facts(world, world.build(job))
    assert (failures(build), len(build.downstream)) == ([("app/n=bad/1", None, "boom")], MAX_READ)
    assert "more downstream builds" in build.gaps[0]


@pytest.mark.parametrize(("runs", "cut"), [(3, False), (18, True)])
def test_size_is_bounded_and_no_cut_hides_a_lasting_cause(world, runs, cut):
    noise = "\n".join(f"error: {chr(97 + n) * 9} " + '"\\' * 100 for n in range(8))
    output = f"{noise}\n{DISK_FULL}\n{noise}\n{NETWORK_FAULT}"
    job = world.job(shell(output, 1), kind="matrix", combinations=[f"n={n}" for n in range(runs)])
    build = facts(world, world.build(job))
    assert sum(len(part.model_dump_json().encode()) for part in (*build.failed_steps, *build.downstream)) <= BUDGET
    assert {DISK_FULL in step.highlights for step in build.failed_steps} == {True}
    assert (bool(build.gaps), len(build.failed_steps) < runs) == (cut, cut)


def times_out(build):
    build.end(build.begin("sh", "Shell Script"), "+ hang", StepFailedError("Timeout has been exceeded", TIMEOUT))


def test_a_branch_that_timed_out_is_not_taken_for_one_that_fail_fast_stopped(world):
    branches = [Stage("hangs", times_out, slow=True), Stage("linux", shell(NETWORK_FAULT, 1))]
    build = facts(world, world.build(world.job(Stage("Both", parallel=branches))))
    assert [stage for _, stage, _ in failures(build)] == ["linux", "hangs"]


def test_a_failed_branch_that_stage_view_does_not_show_is_a_gap(world):
    branches = [Stage("linux", shell(NETWORK_FAULT, 1)), Stage("unseen", shell("boom", 1), bare=True)]
    assert "Stage View" in facts(world, world.build(world.job(Stage("Both", parallel=branches)))).gaps[0]


def test_graph_view_gives_each_failed_branch_its_own_exit_code(world):
    world.jenkins.graph_view = True
    branches = [Stage("a", shell("one", 1)), Stage("b", shell("two", 2))]
    steps = facts(world, world.build(world.job(Stage("Both", parallel=branches)))).failed_steps
    assert [(step.ending[-3:], step.error[-6:]) for step in steps] == [("one", "code 1"), ("two", "code 2")]


@given(st.integers(1, 60))
def test_a_phrase_counts_once_wherever_the_chunks_break(size):
    log, tally = b"Failed in branch a\nx\nFailed in branch b\n" * 3, Tally()
    assert b"".join(tally.of(log[at : at + size] for at in range(0, len(log), size))) == log
    assert tally.failed_branches == 6
