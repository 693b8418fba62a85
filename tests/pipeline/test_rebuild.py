import threading

import pytest

from ariadne_triage.demo.jenkins.jobs import Job, Parameter, Stage
from ariadne_triage.demo.serving import Response
from tests.world import NETWORK_FAULT, STALE_LOCK, ending, fails_once, shell

PARAMETERS = [Parameter("TARGET", "default"), Parameter("NOTE", "default"), Parameter("CLEAN", False, "Boolean")]


def on_post(world, act):
    world.wire = lambda request, forward: act(forward) if request.method == "POST" else forward()


def test_the_rebuild_has_the_failed_builds_parameters_and_the_actions_overrides(world):
    world.with_repair(rebuild_parameters={"CLEAN": True})
    job = world.job(fails_once(STALE_LOCK), parameters=PARAMETERS)
    assert world.triage(world.build(job, TARGET="a&b é", NOTE="")).state == "resolved"
    assert job.builds[2].parameters == {"TARGET": "a&b é", "NOTE": "", "CLEAN": True}
    assert world.posts == ["/job/unlock/build", "/job/app/buildWithParameters"]


@pytest.mark.parametrize(("kind", "same"), [("multibranch", True), ("pipeline", False), ("freestyle", False)])
def test_the_same_revision_is_built_where_jenkins_can_and_the_record_says_which(world, kind, same):
    job = world.job(fails_once(NETWORK_FAULT), name="app/feature%2Fx", kind=kind, parameters=PARAMETERS)
    ref, failed, job.tip = world.build(job), job.tip, "b" * 40
    proof = world.triage(ref).last_move
    assert (proof.kind, proof.build, proof.commit, proof.same_commit) == (
        "resolved",
        2,
        failed if same else job.tip,
        same,
    )


def test_a_replay_is_not_used_where_it_would_drop_an_override(world):
    world.with_repair(rebuild_parameters={"CLEAN": True})
    assert world.triage(world.red(STALE_LOCK, kind="multibranch", parameters=PARAMETERS)).state == "resolved"
    assert world.posts[1:] == ["/job/app/buildWithParameters"]


def test_a_refused_replay_falls_back_to_the_tip(world):
    world.wire = lambda request, forward: Response(404) if "replay" in request.path else forward()
    assert world.triage(world.red(kind="multibranch")).state == "resolved"
    assert world.posts == ["/job/app/1/replay/rebuild", "/job/app/build"]


def test_a_queue_item_that_jenkins_has_forgotten_is_found_among_the_builds(world):
    world.jenkins.left_item_seconds = 0
    assert world.triage(world.red()).last_move.build == 2


def test_a_lost_reply_is_not_sent_again_and_its_build_is_found(world):
    on_post(world, lambda forward: forward() and None)
    assert (world.triage(world.red()).state, len(world.posts)) == ("resolved", 1)


def test_a_lost_request_is_not_sent_again_and_blocks_the_job(world):
    job, world.clock.speed = world.job(shell(NETWORK_FAULT, 1)), 200
    on_post(world, lambda forward: Response(502))
    assert ending(world.triage(world.build(job))) == ("human_required", "rebuild_outcome_unknown")
    assert (*ending(world.triage(world.build(job))), len(world.posts)) == ("human_required", "unsettled_claim", 1)


@pytest.mark.parametrize("refusal", ["permission", "queue handler", "cancelled"])
def test_a_rebuild_that_never_starts_is_handed_over_and_settled(world, refusal):
    ref = world.red(refused_by_queue_handler=refusal == "queue handler")
    if refusal == "permission":
        world.jenkins.may_build.clear()
    if refusal == "cancelled":
        world.jenkins.quieting_down = True
        on_post(world, lambda forward: (forward(), world.jenkins.cancel(world.jenkins.waiting()[0]))[0])
    incident = world.triage(ref)
    assert (*ending(incident), incident.is_settled) == ("human_required", "rebuild_not_started", True)


def test_a_rebuild_that_outlasts_its_limit_is_handed_over(world):
    release, world.clock.speed = threading.Event(), 100
    world.stack.callback(release.set)
    world.set_policy(jobs=[{"match": ["*"], "rebuild_timeout_seconds": 30}])
    ref = world.build(world.job(lambda build: release.wait() if build.number > 1 else shell(NETWORK_FAULT, 1)(build)))
    assert ending(world.triage(ref)) == ("human_required", "rebuild_outcome_unknown")


def test_a_jenkins_that_restarts_during_the_rebuild_is_waited_for(world):
    outage = [Response(503)] * 3
    world.wire = lambda request, forward: (
        outage.pop() if world.posts and outage and request.method == "GET" else forward()
    )
    assert (world.triage(world.red()).state, outage) == ("resolved", [])


def test_a_green_build_of_no_known_commit_proves_nothing(world):
    ref = world.build(world.jenkins.add(Job("app", [Stage("Test", fails_once(NETWORK_FAULT))])))
    assert ending(world.triage(ref)) == ("human_required", "rebuild_unproven")


def test_a_green_build_with_other_parameters_proves_nothing(world):
    job = world.job(fails_once(NETWORK_FAULT), parameters=PARAMETERS)
    on_post(world, lambda forward: setattr(job, "parameters", PARAMETERS[1:]) or forward())
    assert ending(world.triage(world.build(job, TARGET="x"))) == ("human_required", "rebuild_unproven")


def test_a_password_parameter_is_never_replaced_by_its_default(world):
    incident = world.triage(world.red(parameters=[Parameter("KEY", "default", "Password")]))
    assert (*ending(incident), world.posts) == ("human_required", "rebuild_not_possible", [])


def test_caps_hold_across_incidents(world):
    job = world.job(lambda build: shell(NETWORK_FAULT, build.number % 2)(build))
    world.set_policy(
        actions={
            "retry_transient_infra": {
                "jobs": ["*"],
                "classification": "transient_infra",
                "autonomy": "auto",
                "caps": {"per_job_per_day": 2},
            }
        }
    )
    world.clock.ahead = world.clock.now().replace(hour=0, minute=1) - world.clock.now()  # Far from the day's end.
    reasons = [world.triage(world.build(job)).last_move.reason for _ in range(3)]
    assert reasons == ["rebuild_passed", "rebuild_passed", "cap_reached"]
