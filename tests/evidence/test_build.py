import pytest

from ariadne_triage.demo.jenkins.jobs import Stage
from ariadne_triage.demo.jenkins.nodes import StepFailedError
from ariadne_triage.demo.serving import Response
from tests.world import NETWORK_FAULT, STALE_LOCK, TOKEN, ending, fails_once, shell

REPORT = """<testsuite><testcase classname="T" name="ok"/>
<testcase classname="T" name="bad"><failure>{}</failure></testcase></testsuite>"""


@pytest.fixture(params=["stage view", "graph view", "no plugin", "older"])
def world(world, request):
    world.jenkins.stage_view = request.param in ("stage view", "older")
    world.jenkins.graph_view = request.param == "graph view"
    world.jenkins.newer = request.param != "older"
    return world


def gathered(world, ref):
    world.announce(ref)
    return world.evidence(ref).bundle.jenkins


def test_the_bundle_names_the_stage_that_failed_and_not_those_skipped_after_it(world):
    world.jenkins.context_path = "/ci"
    job = world.job(shell("a < b & c", 2), Stage("Ship", shell()), post=shell("done"), library_commit="f" * 40)
    build = gathered(world, world.build(job))
    [step] = build.failed_steps
    assert (step.stage, step.ending, step.error) == ("Test", "+ make\na < b & c", "ERROR: script returned exit code 2")
    assert (build.first_failed_stage, build.branch, build.commit) == ("Test", "main", job.tip)
    assert (build.url, build.failed_test_count, build.gaps) == (f"{world.url}/ci/job/app/1/", None, ())


def test_an_unstable_build_has_failed_tests_and_no_failed_step(world):
    build = gathered(world, world.build(world.job(lambda build: build.junit(REPORT.format("1 != 2")))))
    assert [(test.name, test.message) for test in build.failed_tests] == [("T.bad", "1 != 2")]
    assert (build.result, build.failed_steps, build.first_failed_stage, build.gaps) == ("UNSTABLE", (), "Test", ())


def test_a_caught_failure_is_listed_and_forbids_a_retry(world):
    ref = world.build(world.job(Stage("Lint", shell("odd", 1), catch_error=True), fails_once(NETWORK_FAULT)))
    steps = gathered(world, ref).failed_steps
    assert [(step.stage, step.ended_build) for step in steps] == [("Lint", False), ("Test", True)]
    assert (world.incident(ref).state, world.posts) == ("human_required", [])


def test_a_signature_in_a_caught_failure_is_not_the_one_that_ended_the_build(world):
    world.with_repair()
    ref = world.build(world.job(Stage("Warm", shell(STALE_LOCK, 1), catch_error=True), fails_once("boom")))
    assert (world.triage(ref).state, world.posts) == ("human_required", [])


def test_a_signature_counts_however_much_the_step_printed_after_it(world):
    world.with_repair()
    assert world.triage(world.red(STALE_LOCK + "\nsummary line" * 5000)).state == "resolved"


def test_a_report_that_cannot_be_read_is_a_gap_that_forbids_acting(world):
    world.wire = lambda request, forward: Response(500) if "testReport" in request.path else forward()
    assert ending(world.triage(world.red())) == ("human_required", "evidence_incomplete")


def test_secrets_reach_neither_the_store_nor_the_model(world):
    def leak(build):
        build.junit(REPORT.format("password=hunter2hunter2"))
        shell(f"error: {TOKEN}\nhttps://ci:hunter2hunter2@git.example", 1, "login --token hunter2hunter2")(build)

    hermes = world.with_hermes(f"I saw password=hunter2hunter2 and {TOKEN}")
    world.announce(world.build(world.job(leak)))
    everything = (world.home / "ariadne.sqlite3").read_bytes().decode(errors="replace") + str(hermes.requests)
    assert "git.example" in everything
    assert "hunter2" not in everything
    assert TOKEN not in everything


def test_the_worst_build_still_fits_the_record(world):
    noise = "\n".join(f"error: {''.join(chr(97 + int(d)) for d in str(n))} " + '"\\' * 400 for n in range(100))
    cases = "".join(
        f'<testcase classname="T" name="t{n}"><failure>{noise[:2000]}</failure></testcase>' for n in range(50)
    )
    stages = [Stage(f"S{n}", shell(noise, 1), catch_error=True) for n in range(10)]
    ref = world.build(world.job(*stages, lambda build: build.junit(f"<testsuite>{cases}</testsuite>")))
    world.with_hermes(noise)
    assert gathered(world, ref).failed_test_count == 50
    assert len(world.evidence(ref).model_dump_json().encode()) <= 256 * 1024


def in_turn(*steps):
    """A stage whose steps all run, as with `post` or `finally`, and that fails with its first failure."""

    def run(build):
        errors = []
        for step in steps:
            try:
                step(build)
            except StepFailedError as error:
                errors.append(error)
        raise errors[0]

    return run


@pytest.mark.parametrize(
    "stage",
    [
        in_turn(shell("boom", 1), shell(STALE_LOCK, 1)),
        in_turn(shell("boom", 1), shell(STALE_LOCK)),
        in_turn(shell("boom", 1), shell(NETWORK_FAULT)),
        in_turn(shell(STALE_LOCK, 1), shell("boom", 1)),
        shell(f"{STALE_LOCK}\nlock broken, going on\n+ pytest\nboom", 1),
    ],
    ids=["clean-up fails so", "clean-up says so", "clean-up has a fault", "an earlier try", "an earlier command"],
)
def test_another_commands_failure_allows_nothing(world, stage):
    world.with_repair()
    assert (world.triage(world.build(world.job(stage))).state, world.posts) == ("human_required", [])


def test_a_failure_in_post_forbids_a_retry(world):
    assert (world.triage(world.red(post=shell("boom", 1))).state, world.posts) == ("human_required", [])


@pytest.mark.parametrize(
    "deploy",
    [
        Stage("Deploy", shell('Stage "Deploy" skipped due to when conditional')),
        Stage("x" * 150 + " Deploy", shell()),
        Stage("Deploy", lambda build: setattr(build, "log", build.log.replace("stage\n", "stage\nno newline"))),
    ],
    ids=["says it was skipped", "long name", "marker in mid-line"],
)
def test_a_build_that_has_deployed_is_not_repeated(world, deploy):
    ref = world.build(world.job(deploy, fails_once(NETWORK_FAULT)))
    assert (*ending(world.triage(ref)), world.posts) == ("human_required", "no_retry_stage_started", [])


def test_an_empty_console_hides_no_stage(world):
    world.wire = lambda request, forward: Response() if "consoleText" in request.path else forward()
    ref = world.build(world.job(Stage("Deploy", shell()), fails_once(NETWORK_FAULT)))
    assert (world.triage(ref).state, world.posts) == ("human_required", [])
