import json

import pytest

from ariadne_triage.demo.jenkins.jobs import Change
from ariadne_triage.demo.serving import Response, json_response
from tests.context import ask_for, gathered
from tests.world import shell


def history(world, results, **options):
    """One build for each result, with one commit that is named for its number."""
    job = world.job(shell(), **options)
    for number, result in enumerate(results, 1):
        job.pushed = [Change(f"c{number}", "Dev", f"Change {number}", ["a.py"])]
        ref = world.build(job)
        job.builds[number].result = result
    return job, ref


def commits(world, ref):
    return gathered(world, ref).runtime_context.commits


def summary(found):
    return [commit.id for commit in found.items], found.last_green_build, found.truncated


@pytest.mark.parametrize("kind", ["pipeline", "freestyle"])
def test_the_bundle_lists_the_commits_after_the_last_success_up_to_this_build(world, kind):
    _, last = history(world, ["SUCCESS", "SUCCESS", "UNSTABLE", "FAILURE", "SUCCESS"], kind=kind)
    ref = last._replace(number=4)
    world.announce(ref)
    found = world.evidence(ref).bundle.runtime_context.commits
    assert summary(found) == (["c4", "c3"], 2, False)
    assert (found.items[1].build, found.items[1].author, found.items[1].subject) == (3, "Dev", "Change 3")
    assert sum("commitId" in request.query.get("tree", "") for request in world.requests) == 1


def test_a_job_that_was_never_green_says_so(world):
    assert summary(commits(world, history(world, ["FAILURE"] * 2)[1])) == (["c2", "c1"], None, False)


def test_a_build_that_still_runs_is_not_green_and_a_deleted_one_leaves_the_list_cut(world):
    job, ref = history(world, ["SUCCESS", "FAILURE", "SUCCESS", "FAILURE"])
    job.builds[3].building = True
    del job.builds[2]
    assert summary(commits(world, ref)) == (["c4", "c3"], 1, True)


def test_a_long_list_is_cut_and_its_text_is_short_and_redacted(world):
    job = world.job(shell(code=1))
    message, paths = "Set password=hunter2hunter2 \x1b[31m" + "é" * 500 + "\n\nBody", [f"{n}.py" for n in range(9)]
    job.pushed = [Change(f"c{n}", "Dev", message, paths) for n in range(40)]
    found = commits(world, world.build(job))
    newest = found.items[0]
    assert (newest.id, newest.paths, newest.more_paths, found.truncated) == ("c39", tuple(paths[:3]), True, True)
    assert newest.subject.startswith("Set password=[REDACTED] éé")
    assert len(found.model_dump_json().encode()) < 2700


def test_a_commit_that_two_checkouts_list_is_shown_once(world):
    def twice(request, forward):
        if "commitId" not in request.query.get("tree", ""):
            return forward()
        [build] = json.loads(forward().body)["builds"]
        return json_response({"builds": [{**build, "changeSets": build["changeSets"] * 2}]})

    _, ref = history(world, ["FAILURE"])
    world.wire = twice
    assert summary(commits(world, ref)) == (["c1"], None, False)


@pytest.mark.parametrize(
    ("reply", "said"), [(Response(500), "answered 500"), (json_response({"builds": []}), "not among the job's latest")]
)
def test_commits_that_cannot_be_read_block_nothing(world, reply, said):
    world.wire = lambda request, forward: reply if "commitId" in request.query.get("tree", "") else forward()
    ref = world.red()
    assert world.triage(ref).state == "resolved"
    assert said in world.evidence(ref).bundle.runtime_context.commits.error


def test_the_policy_can_turn_them_off(world):
    ask_for(world, commits=False)
    assert commits(world, world.red()) is None
