import json
import threading
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from ariadne_triage.console.cli import app
from ariadne_triage.console.flaky import read_flaky, text
from ariadne_triage.demo.jenkins.jobs import Parameter, Stage
from ariadne_triage.demo.serving import Response
from ariadne_triage.errors import InputError
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.memory.flaky import known_flaky, look_through
from ariadne_triage.model.claim import Claim
from ariadne_triage.model.flaky import FlakyTests, Proof
from ariadne_triage.pipeline.evidence import evidence, from_build
from ariadne_triage.store.sqlite import SqliteStore
from tests.builds import starts
from tests.histories import NOW
from tests.world import NETWORK_FAULT, STALE_LOCK, answer, ending, shell

CASES = {"F": "<failure>1 != 2</failure>", "P": "", "S": "<skipped/>", "R": "<flakyFailure/>"}
CASES["L"] = f"<failure>{STALE_LOCK}</failure>"


@pytest.fixture(autouse=True)
def _hurried(world):
    world.jenkins.settle_seconds = 0


def reporting(*outcomes):
    """For each build in turn, a letter for each run of the test `T.a`. `T.b` always passes."""

    def stage(build):
        runs = [("b", "P"), *(("a", letter) for letter in outcomes[build.number - 1])]
        cases = (f'<testcase classname="T" name="{name}">{CASES[letter]}</testcase>' for name, letter in runs)
        build.junit(f"<testsuite>{''.join(cases)}</testsuite>")

    return stage


def built(world, *outcomes, **options):
    job = world.job(reporting(*outcomes), **options)
    return [world.build(job) for _ in outcomes][-1]


def proofs(record):
    return {test.name: [(p.failed_build, p.passed_build) for p in test.proofs] for test in record.tests}


def look(world, job="app", **options):
    return look_through(world.client(), world.store, job, world.policy, Redactor(), **options)


def marks(world, ref):
    evidence(world.run(ref), world.client(), None)
    return {test.name: test.known_flaky for test in world.evidence(ref).bundle.jenkins.failed_tests}


@pytest.mark.parametrize(
    ("outcomes", "pairs"),
    [("F P", [(1, 2)]), ("P F", [(2, 1)]), ("R", [(1, 1)]), ("F S", []), ("F ", []), ("PF PF", []), ("F PS", [])],
)
def test_only_a_pass_of_that_very_test_is_proof(world, outcomes, pairs):
    built(world, *outcomes.split(" "))
    assert proofs(look(world).known) == ({"T.a": pairs} if pairs else {})


PULL = {"kind": "multibranch", "target": "1" * 40}


@pytest.mark.parametrize(
    ("options", "change", "flaky"),
    [
        ({}, {"tip": "2" * 40}, False),
        ({"tip": None}, {}, False),
        (PULL, {}, True),
        (PULL, {"target": "2" * 40}, False),
        ({"library_commit": "1" * 40}, {"library_commit": "2" * 40}, False),
        ({"parameters": [Parameter("DB", "old")]}, {"parameters": [Parameter("DB", "new")]}, False),
        ({"parameters": [Parameter("KEY", type="Password")]}, {}, False),
        ({}, {"stages": [Stage("Checkout", lambda b: b.checkout()), Stage("Windows", reporting("F", "P"))]}, False),
    ],
)
def test_both_builds_must_have_run_the_same_thing(world, options, change, flaky):
    job = world.job(reporting("F", "P"), **options)
    world.build(job)
    vars(job).update(change)
    world.build(job)
    assert bool(look(world).known.tests) == flaky


@pytest.mark.parametrize(("job", "ago", "flaky"), [("app", 0, False), ("other", 0, False), ("other", 2, True)])
def test_a_pass_after_a_repair_is_no_proof(world, job, ago, flaky):
    world.with_repair()
    app = world.job(reporting("F", "P"))
    world.build(app)
    at = world.clock.now() - timedelta(hours=ago)
    world.store.create(Claim(name="c", job=job, build=1, act="repair", action="unlock", owner="x", at=at))
    world.build(app)
    assert bool(look(world).known.tests) == flaky


def test_a_known_failure_is_not_flaky_though_the_test_passed_before(world):
    world.with_repair()
    job = world.job(reporting("P", "L", "P"))
    world.build(job)
    assert ending(world.triage(world.build(job))) == ("resolved", "rebuild_passed")
    assert (known_flaky(world.store, "app").tests, look(world).known.tests) == ((), ())


def test_a_look_reads_only_what_is_new_and_counts_nothing_twice(world):
    job = world.job(reporting("F", "P", "F"))
    world.build(job)
    assert look(world).known.tests == ()
    world.build(job)
    look(world)
    assert marks(world, world.build(job)) == {"T.a": True}
    first = look(world).known
    world.requests.clear()
    assert (look(world).known, len(world.requests)) == (first, 1)
    assert (first.tests[0].count, proofs(first)) == (2, {"T.a": [(3, 2), (1, 2)]})


def test_a_look_that_could_not_read_a_report_is_made_up_for(world):
    built(world, "F", "P")
    world.wire = lambda request, forward: Response(500, b"") if "/2/testReport" in request.path else forward()
    known, problems = look(world)
    assert (known.tests, [problem.split()[0] for problem in problems]) == ((), ["app/2", "app/1"])
    world.wire = lambda request, forward: forward()
    assert proofs(look(world).known) == {"T.a": [(1, 2)]}


def test_a_look_ends_at_its_time_limit_and_the_next_goes_on(world):
    built(world, "F", "P")
    released = threading.Event()
    world.wire = lambda request, forward: ("testReport" not in request.path or released.wait(5)) and forward()
    known, problems = look(world, seconds=0.3)
    released.set()
    assert (known.examined, problems[-1]) == ((), "the look at app ended after 0.3 s; the next goes on from there")
    assert proofs(look(world).known) == {"T.a": [(1, 2)]}


def test_a_flaky_test_is_marked_for_the_model_and_allows_no_retry(world):
    world.with_hermes(answer("app/2"))
    job = world.job(reporting("R", "F"), Stage("Pack", shell(NETWORK_FAULT, 1)))
    world.build(job)
    look(world)
    incident = world.triage(ref := world.build(job))
    assert '"known_flaky":true' in world.evidence(ref).exchange.input
    assert (ending(incident), world.posts) == (("human_required", "evidence_signature_missing"), [])


def test_a_mark_outlasts_the_commit_but_not_a_steady_month(world):
    job = world.job(reporting("R", "F", "F"))
    world.build(job)
    look(world)
    job.tip = "2" * 40
    assert marks(world, world.build(job)) == {"T.a": True}
    world.clock.ahead += timedelta(days=31)
    assert marks(world, world.build(job)) == {"T.a": False}


def test_a_matrix_keeps_its_runs_tests_and_a_downstream_job_its_own(world):
    ref = built(world, "F", "P", kind="matrix", combinations=["os=linux"])._replace(number=1)
    assert marks(world, ref) == {"T.a in app/os=linux/1": True}
    assert proofs(look(world).known) == {"T.a [os=linux]": [(1, 2)]}
    parent = world.job(starts(world, world.job(reporting("F", "P"), name="child")), name="parent")
    first, _ = world.build(parent), world.build(parent)
    assert marks(world, first) == {"T.a in child/1": True}
    assert proofs(known_flaky(world.store, "child")) == {"T.a": [(1, 2)]}


def test_a_failure_to_learn_blocks_nothing(world):
    ref = built(world, "F", "P")._replace(number=1)
    world.wire = lambda request, forward: Response(200, b"{") if "/2/testReport" in request.path else forward()
    assert marks(world, ref) == {"T.a": False}


def test_a_look_that_is_not_stored_reads_marks_and_learns_nothing(world):
    ref, jenkins = built(world, "F", "P")._replace(number=1), world.client()

    def marked():
        with closing(SqliteStore(None)) as scratch:
            run = replace(world.run(ref), store=scratch, lasting=world.store)
            from_build(run, jenkins, None, jenkins.build(ref))
            return run.evidence().bundle.jenkins.failed_tests[0].known_flaky

    assert (marked(), list(world.store.each(FlakyTests))) == (False, [])
    look(world)
    assert marked()


def test_the_record_is_bounded_and_adding_the_same_again_changes_nothing():
    def proof(build):
        return Proof(at=NOW + timedelta(hours=build), commit="c" * 64, failed_build=build, passed_build=build + 1)

    found = [("often", proof(n)) for n in range(200, 240)] + [(f"t{n}", proof(n)) for n in range(120)]
    record = FlakyTests.blank("Team/feature%2Fx").with_proofs(found)
    assert record.with_proofs(found) == record
    assert (len(record.tests), record.tests[-1].name) == (100, "t21")
    assert (record.tests[0].count, proofs(record)["often"]) == (40, [(239, 240), (238, 239), (237, 238)])


def test_the_command_looks_at_the_jobs_named_and_lists_the_rest(world):
    built(world, "F", "P")
    environment, tip = world.environment(), world.jenkins.jobs["app"].tip
    assert text(read_flaky([], None, environment)) == "No flaky tests are known."
    [test] = json.loads(CliRunner().invoke(app, ["flaky", "APP", "--json"], env=environment).stdout)["tests"]
    assert (test["job"], test["name"], test["count"], test["proofs"][0]["commit"]) == ("app", "T.a", 1, tip)
    assert text(read_flaky([], None, environment)).endswith(f"in build 1 and passed in build 2, on commit {tip[:12]}")
    with pytest.raises(InputError, match="no job gone"):
        read_flaky(["gone"], None, environment)
    world.job(name="team/lib")
    assert read_flaky(["team"], None, environment).problems[0].startswith("team is a folder")
    world.jenkins.starting = True
    away = read_flaky(["app"], None, environment)
    assert (len(away.tests), "503" in away.problems[0]) == (1, True)


def test_a_test_that_never_came_right_is_counted_once_and_not_marked_until_it_does(world):
    job = world.job(reporting("P", "F", "F", "F", "P"))
    assert marks(world, [world.build(job) for _ in range(4)][-1]) == {"T.a": False}
    assert [test.count for test in look(world).known.tests] == [1]
    world.build(job)
    assert look(world).known.lately(world.clock.now()) == {"T.a"}


def test_a_failure_that_a_repair_is_for_is_not_flaky_though_no_repair_ran(world):
    world.with_repair()
    built(world, "L", "P")
    assert look(world).known.tests == ()
