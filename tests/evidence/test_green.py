import pytest

from ariadne_triage.demo.serving import Response
from tests.world import NETWORK_FAULT, shell

USUAL = "optional cache: 401 Unauthorized"


def job_that_always_complains(world, *outputs):
    """Each build prints USUAL and then its output, and fails if it has one."""

    def run(build):
        output = outputs[build.number - 1]
        shell(f"{USUAL}\n" + "working\n" * 50 + output, int(bool(output)))(build)

    job = world.job(run)
    return [world.build(job) for _ in outputs][-1]


def test_the_last_two_green_builds_are_the_baseline(world):
    ref = job_that_always_complains(world, "", "", "", "boom", "boom")
    assert world.triage(ref).diagnosis.classification == "unknown"
    build = world.evidence(ref).bundle.jenkins
    assert (build.baseline_builds, USUAL in build.console_excerpt, "boom" in build.console_excerpt) == (
        (3, 2),
        False,
        True,
    )


def test_without_a_green_build_nothing_is_discounted(world):
    ref = job_that_always_complains(world, "boom", NETWORK_FAULT)
    assert world.triage(ref).diagnosis.classification == "auth_or_secret"


def test_a_green_build_that_cannot_be_read_blocks_nothing(world):
    world.wire = lambda request, forward: Response(500) if "/1/consoleText" in request.path else forward()
    job = world.job(lambda build: shell(NETWORK_FAULT, int(build.number == 2))(build))
    ref = [world.build(job), world.build(job)][-1]
    assert (world.triage(ref).state, world.evidence(ref).bundle.jenkins.baseline_builds) == ("resolved", ())


@pytest.mark.parametrize(
    ("green", "red"),
    [
        ("✖ 3 problems (0 errors, 3 warnings)", "✖ 5 problems (2 errors, 3 warnings)"),
        ("npm error code E500", "npm error code E401"),
        ("FAILED t.py::test_a", "FAILED t.py::test_b"),
    ],
)
def test_a_cause_that_only_resembles_a_green_builds_line_still_forbids_a_retry(world, green, red):
    outputs = {1: shell(green), 2: shell(f"{red}\n+ npm ci\n{NETWORK_FAULT}", 1)}
    job = world.job(lambda build: outputs[build.number](build))
    ref = [world.build(job), world.build(job)][-1]
    assert (world.triage(ref).state, world.posts) == ("human_required", [])
