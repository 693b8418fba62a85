"""What may be done about a build that has others below or above it."""

import pytest

from ariadne_triage.console.sources import triage
from ariadne_triage.demo.jenkins.jobs import BY_USER, Stage
from ariadne_triage.demo.jenkins.nodes import StepFailedError
from ariadne_triage.model.claim import Claim
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.store.sqlite import SqliteStore
from tests.builds import DISK_FULL, FAILED_TEST, starts
from tests.world import NETWORK_FAULT, STALE_LOCK, answer, ending, fails_once, shell

ALLOWLIST = "ARIADNE_HERMES_AUTOTRIAGE_JOB_ALLOWLIST"


@pytest.fixture
def flaky(world):
    world.jenkins.settle_seconds = 0
    return world.job(fails_once(NETWORK_FAULT), name="lib")


def test_one_fault_in_two_incidents_gets_one_rebuild_and_it_is_the_parents(world, flaky):
    parent = world.build(world.job(starts(world, flaky)))
    assert ending(world.triage(BuildRef("lib", 1))) == ("human_required", "shared_fault")
    assert (world.triage(parent).state, world.posts, len(flaky.builds)) == ("resolved", ["/job/app/build"], 2)


def test_a_parent_is_not_rebuilt_once_its_child_has_been(world, flaky):
    parent, world.switches[ALLOWLIST] = world.build(world.job(starts(world, flaky))), "lib"
    assert world.triage(BuildRef("lib", 1)).state == "resolved"
    world.switches[ALLOWLIST] = "*"
    assert (*ending(world.triage(parent)), len(flaky.builds)) == ("human_required", "shared_fault", 2)


def test_a_claim_for_the_child_that_lands_after_the_gates_last_look_stops_the_parent(world, flaky):
    class RacedStore(SqliteStore):
        def create(self, record):
            if isinstance(record, Claim):
                super().create(record.model_copy(update={"name": "rival", "job": "lib"}))
            return super().create(record)

    world.store = world.own(RacedStore(None))
    incident = world.triage(world.build(world.job(starts(world, flaky))))
    assert (incident.verdict.authorized, *ending(incident), world.posts) == (True, "human_required", "shared_fault", [])


def test_a_child_whose_parent_passed_is_retried_by_itself(world, flaky):
    world.build(world.job(starts(world, flaky, propagate=False)))
    assert world.triage(BuildRef("lib", 1)).state == "resolved"


def aborted(build):
    raise StepFailedError("Aborted by dev", BY_USER)


@pytest.mark.parametrize(
    ("stage", "options", "reason"),
    [
        (shell("boom", 1), {"propagate": False}, "evidence_signature_missing"),
        (lambda build: build.junit(FAILED_TEST), {"propagate": False}, "evidence_signature_missing"),
        (aborted, {"propagate": False}, "evidence_incomplete"),
        (shell(), {"wait": False}, "evidence_incomplete"),
        (Stage("Deploy", shell()), {}, "no_retry_stage_started"),
    ],
    ids=["failed", "failed a test", "was aborted", "was not waited for", "passed and deployed"],
)
def test_a_model_cannot_have_a_parent_retried_if_another_child(world, flaky, stage, options, reason):
    world.with_hermes(answer())
    first = Stage("First", starts(world, world.job(stage, name="other"), **options))
    incident = world.triage(world.build(world.job(first, starts(world, flaky))))
    assert (*ending(incident), world.posts) == ("human_required", reason, [])


@pytest.mark.parametrize("kind", ["pipeline", "freestyle", "matrix"])
def test_a_parents_own_failure_is_not_blamed_on_its_child(world, flaky, kind):
    own = shell("Build lib #1 completed: FAILURE", 1)
    stages = [fails_once(NETWORK_FAULT)] if kind == "matrix" else [starts(world, flaky, propagate=False)]
    ref = world.build(world.job(*stages, post=own, kind=kind, combinations=["os=a"]))
    assert (world.triage(ref).state, world.posts) == ("human_required", [])
    assert None in [step.build for step in world.evidence(ref).bundle.jenkins.failed_steps]


@pytest.mark.parametrize(("propagate", "state"), [(True, "resolved"), (False, "human_required")])
def test_a_signature_below_counts_only_if_that_failure_ended_the_parent(world, propagate, state):
    world.with_repair()
    child = world.job(fails_once(STALE_LOCK), name="lib")
    job = world.job(starts(world, child, propagate=propagate), Stage("Later", shell("boom", not propagate)))
    assert world.triage(world.build(job)).state == state


def test_the_diagnosis_names_the_build_that_the_cause_is_in(world):
    world.switches[ALLOWLIST] = "app"
    diagnosis = world.triage(
        world.build(world.job(starts(world, world.job(shell(DISK_FULL, 1), name="lib"))))
    ).diagnosis
    assert (diagnosis.classification, diagnosis.facts[0].reference) == ("storage_or_hardware", "stage Test of lib/1")


def test_a_matrix_is_retried_as_a_whole_and_its_run_is_only_diagnosed(world):
    parent = world.red(kind="matrix", combinations=["jdk=17,os=linux", "jdk=21,os=linux"])
    for source in (f"{world.url}/job/app/os=linux,jdk=17/1/console", "app/jdk=17,os=linux/1"):
        run = triage(source, world.environment())
        assert (run.incident_id, run.diagnosis.classification) == ("app/jdk=17,os=linux/1", "transient_infra")
        assert (run.reason, world.posts) == ("rebuild_not_possible", [])
    assert (world.triage(parent).state, world.posts) == ("resolved", ["/job/app/build"])


def test_a_transient_fault_is_retried_although_fail_fast_aborted_another_branch(world):
    branches = [Stage("mac", shell("fine"), slow=True), Stage("linux", fails_once(NETWORK_FAULT))]
    assert world.triage(world.build(world.job(Stage("Both", parallel=branches, fail_fast=True)))).state == "resolved"


@pytest.mark.parametrize(
    ("kind", "repository", "known"),
    [("pipeline", "git@git.example:app", True), ("freestyle", None, True), ("pipeline", None, False)],
)
def test_the_proof_and_the_evidence_choose_the_same_commit(world, kind, repository, known):
    world.set_policy(jobs=[{"match": ["*"], "repository": repository}])
    ref = world.red(kind=kind, other_checkouts={"https://git.example/tools.git": "e" * 40})
    incident, commit = world.triage(ref), world.jenkins.jobs["app"].tip if known else None
    assert (world.evidence(ref).bundle.jenkins.commit, incident.last_move.commit) == (commit, commit)
    assert incident.last_move.reason == ("rebuild_passed" if known else "rebuild_unproven")


def test_a_matrix_runs_event_makes_no_incident_beside_its_parents(world):
    world.red(kind="matrix", combinations=["os=linux"])
    run = BuildRef("app/os=linux", 1)
    assert (world.announce(run), world.incident(run)) == ("duplicate_event", None)


def test_a_downstream_builds_reports_are_listed_with_its_name(world):
    def archive(build):
        build.artifacts["trivy.json"] = b"<html>"
        shell("boom", 1)(build)

    ref = world.build(world.job(starts(world, world.job(archive, name="lib"))))
    world.announce(ref)
    assert [unread.file for unread in world.evidence(ref).bundle.jenkins.unread_reports] == ["trivy.json in lib/1"]


def refused(world, ref):
    return (world.triage(ref).state, world.posts) == ("human_required", [])


@pytest.mark.parametrize("line", [DISK_FULL, "the upload failed", ""])
def test_a_freestyle_parents_own_failure_does_not_give_way_to_a_child_that_it_got_past(world, flaky, line):
    def own(build):
        build.say(line)
        build.result = "FAILURE"

    assert refused(world, world.build(world.job(starts(world, flaky, propagate=False), own, kind="freestyle")))


@pytest.mark.parametrize("where", ["action", "allowlist"])
def test_an_excluded_job_is_not_repeated_through_its_parent(world, flaky, where):
    retry = {"jobs": ["*", "!lib"], "classification": "transient_infra", "autonomy": "auto"}
    if where == "action":
        world.set_policy(actions={"retry_transient_infra": retry})
    else:
        world.switches[ALLOWLIST] = "*,!lib"
    assert ending(world.triage(world.build(world.job(starts(world, flaky))))) == (
        "human_required",
        "action_not_for_job",
    )


@pytest.mark.parametrize("kind", ["pipeline", "freestyle"])
def test_a_child_with_the_same_number_is_not_the_one_that_ended_the_parent(world, kind):
    world.with_repair()
    optional = world.job(fails_once(STALE_LOCK), name="lib")
    tests = world.job(lambda build: build.junit(FAILED_TEST), name="e2e")
    job = world.job(Stage("Optional", starts(world, optional, propagate=False)), starts(world, tests), kind=kind)
    assert refused(world, world.build(job))


def test_an_imitated_start_does_not_account_for_a_build_that_was_not_waited_for(world, flaky):
    unawaited = Stage("A", starts(world, world.job(shell(), name="other"), wait=False))
    job = world.job(unawaited, Stage("B", shell("Starting building: lib #1")), starts(world, flaky))
    assert ending(world.triage(world.build(job))) == ("human_required", "evidence_incomplete")


def test_a_failure_that_one_branch_caught_is_not_lost_when_another_fails(world):
    def loses_its_agent(build):
        build.end(build.begin("sh", "Shell Script", "make"), "+ make", StepFailedError("Agent was removed"))

    world.jenkins.graph_view = True
    branches = [Stage("lint", shell("boom", 1), catch_error=True), Stage("linux", loses_its_agent)]
    assert refused(world, world.build(world.job(Stage("Both", parallel=branches))))


def test_a_cause_that_an_aborted_branch_had_printed_forbids_a_retry(world):
    branches = [Stage("mac", shell(DISK_FULL), slow=True), Stage("linux", fails_once(NETWORK_FAULT))]
    assert refused(world, world.build(world.job(Stage("Both", parallel=branches, fail_fast=True))))


def test_a_matrix_runs_agent_is_one_of_its_parents(world):
    ref = world.red("Created Pod: kubernetes ci/app-1-x2b4k\nboom", kind="matrix", combinations=["os=a"])
    world.announce(ref)
    assert world.evidence(ref).bundle.jenkins.agent_pods == ("ci/app-1-x2b4k",)
