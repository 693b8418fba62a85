import threading

import pytest

from ariadne_triage.demo.jenkins.jobs import BY_USER, TIMEOUT, upstream_cause, user_cause
from ariadne_triage.demo.jenkins.nodes import StepFailedError
from ariadne_triage.errors import TemporaryError
from ariadne_triage.model.identity import BuildRef
from tests.world import NETWORK_FAULT, ending, shell


def aborted(cause):
    def run(build):
        raise StepFailedError("Timeout has been exceeded" if cause == TIMEOUT else "Aborted by dev", cause)

    return run


@pytest.mark.parametrize(
    ("switch", "value", "reason"),
    [
        ("ARIADNE_HERMES_AUTOTRIAGE_JOB_ALLOWLIST", "other", "job_not_allowlisted"),
        ("ARIADNE_HERMES_AUTOTRIAGE_ENABLED", "false", "autotriage_disabled"),
    ],
)
def test_an_event_that_is_switched_off_does_not_even_reach_jenkins(world, switch, value, reason):
    ref, world.switches[switch] = world.red(), value
    assert (world.announce(ref), world.incident(ref), world.requests) == (reason, None, [])


@pytest.mark.parametrize("stage", [shell(), aborted(BY_USER)], ids=["green", "aborted by a person"])
def test_a_build_that_did_not_fail_is_no_incident(world, stage):
    ref = world.build(world.job(stage))
    assert (world.announce(ref), world.incident(ref)) == ("build_not_failed", None)


def test_an_abort_by_timeout_is_an_incident(world):
    incident = world.triage(world.build(world.job(aborted(TIMEOUT))))
    assert (incident.state, incident.diagnosis.facts[0].statement) == ("human_required", "Timeout has been exceeded")


@pytest.mark.parametrize("ref", [BuildRef("app", 9), BuildRef("nothing", 1), BuildRef("APP", 1)])
def test_a_build_that_jenkins_does_not_know_by_that_name_is_no_incident(world, ref):
    world.red()
    assert (world.announce(ref), world.incident(ref)) == ("build_not_found", None)


def test_an_unreachable_jenkins_makes_no_record(world):
    ref, world.jenkins.starting = world.red(), True
    with pytest.raises(TemporaryError):
        world.announce(ref)
    assert world.incident(ref) is None


def test_an_early_event_waits_and_does_not_believe_an_early_result(world):
    seen_green, running = threading.Event(), threading.Event()

    def slow(build):
        build.result = "SUCCESS"
        running.set()
        seen_green.wait(30)
        shell("boom", 1)(build)

    def wire(request, forward):
        response = forward()
        if request.path == "/job/app/1/api/json":
            seen_green.set()
        return response

    world.wire = wire
    world.jenkins.schedule(world.job(slow), {}, user_cause("dev"))
    running.wait(30)
    assert world.triage(BuildRef("app", 1)).events[0].detail == "Jenkins reports FAILURE"


def test_a_red_rebuild_that_is_announced_before_its_number_is_known_joins_its_parent(world):
    ref, outcomes = world.build(world.job(shell(NETWORK_FAULT, 1))), []
    announced = threading.Event()

    def wire(request, forward):
        response = forward()
        if request.method == "POST":
            world.jenkins.on_finalized = lambda build: (
                outcomes.append(world.announce(BuildRef("app", 2))),
                announced.set(),
            )
            world.jenkins.quieting_down = False
            announced.wait(15)
        return response

    world.wire, world.jenkins.quieting_down = wire, True
    incident = world.triage(ref)
    kinds = [event.kind for event in incident.events]
    assert kinds.index("own_build_failed") < kinds.index("rebuild_queued")
    assert (outcomes, world.incident(BuildRef("app", 2)), len(world.posts)) == (["own_build"], None, 1)


def test_a_build_downstream_of_a_rebuild_joins_the_parent_too(world):
    parent = world.red()
    world.announce(parent)
    downstream = world.build(world.job(shell(NETWORK_FAULT, 1), name="after"), upstream_cause("app", 2))
    assert (world.announce(downstream), world.announce(downstream)) == ("own_build", "own_build")
    assert [e.detail for e in world.incident(parent).events if e.kind == "own_build_failed"] == ["after/1"]


@pytest.mark.parametrize(
    "cause", [user_cause("Ariadne"), upstream_cause("discarded", 5)], ids=["no parent", "unknown descent"]
)
def test_a_build_that_may_be_ours_reaches_a_person_and_starts_nothing(world, cause):
    incident = world.triage(world.build(world.job(shell(NETWORK_FAULT, 1)), cause))
    assert (*ending(incident), world.posts) == ("human_required", "own_build", [])
