from pathlib import Path

import pytest

from ariadne_triage.clock import Clock
from ariadne_triage.demo.jenkins.nodes import StepFailedError
from ariadne_triage.diagnosis.catalogue import built_in_rules
from ariadne_triage.evidence.builds.shares import _shrunk
from ariadne_triage.model.context import Listing, PodState, RuntimeContext
from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.results import FailedTest, Results
from ariadne_triage.model.rules import explain
from tests.consoles import SH, chatter, distinct, pipeline, stage
from tests.rulings import failed_step, ruling
from tests.world import NETWORK_FAULT

FAULTS = [
    block.split("\n", 1) for block in Path(__file__).with_name("transient_faults.txt").read_text().split("== ")[1:]
]
TIMEOUT = "curl: (28) Operation timed out after 5000 milliseconds with 0 bytes received"
REMOVED = "Agent was removed"
EVICTED = "ci/app-x7k2p Pod just failed (Reason: Evicted, Message: {})"


@pytest.mark.parametrize(("rule", "output"), FAULTS, ids=[rule for rule, _ in FAULTS])
def test_a_tool_that_gives_up_on_a_remote_fault_is_retried(rule, output):
    diagnosis, basis = ruling(failed_step(output))
    assert (basis.rule, basis.specific, diagnosis.requested_action.id) == (rule, True, "retry_transient_infra")


@pytest.mark.parametrize(
    ("output", "rule"),
    [
        (f"{TIMEOUT}\nWarning: Problem : timeout. Will retry in 1 seconds.\nsaved\nthe sum is wrong", None),
        (f"{TIMEOUT}\n+ curl -O https://files.example/a\n+ ./check\nthe sum is wrong", None),
        (
            'psql: error: connection to server at "db" (10.0.0.5), port 5432 failed: timed out',
            "own_service_unreachable",
        ),
        ("Error: connect ETIMEDOUT 127.0.0.1:5432", "own_service_unreachable"),
        ("curl: (28) Failed to connect to db port 5432 after 5000 ms: Connection timed out", None),
        ("curl: (28) Failed to connect to db.shop.svc port 5432 after 5000 ms: Connection timed out", None),
        (f"+ curl -f http://cart:8080/orders\n{TIMEOUT}", None),
        (f"+ curl -f http://localhost:8080/\n{TIMEOUT}", None),
        ("+ curl -f https://cart.example/healthz\ncurl: (22) The requested URL returned error: 503", None),
        ("npm error code ETIMEDOUT\nnpm error network request to http://localhost:4873/cart failed", None),
        ("Execution failed for task ':flywayMigrate'.\n> Connection reset\nBUILD FAILED in 2s", None),
        ("Waiting for rollout to finish\nerror: timed out waiting for the condition", "workload_unhealthy"),
        ("Error: UPGRADE FAILED: context deadline exceeded", "workload_unhealthy"),
        ("Error response from daemon: dial tcp: lookup imagez.example on 10.0.0.2:53: no such host", "host_unknown"),
        ("fatal: unable to access 'https://gitt/app.git/': Could not resolve host: gitt", None),
        (f"ERROR: the widget does not fit\n+ npm ci\n{NETWORK_FAULT}", None),
        (f"odd output\nmake: *** [check] Error 3\n+ npm ci\n{NETWORK_FAULT}", None),
        (f"KeyError: 'total'\n+ npm ci\n{NETWORK_FAULT}", "program_crashed"),
        (f"FAILED t.py::test_x - boom\n+ true\n+ npm ci\n{NETWORK_FAULT}", "failing_test"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_would_fail_again_is_not_transient(output, rule):
    diagnosis, basis = ruling(failed_step(output))
    assert (basis.rule, diagnosis.requested_action) == (rule, None)


def test_a_fault_that_a_retry_step_got_over_is_not_the_cause():
    tries = ["[Pipeline] retry", "[Pipeline] {", SH, "+ npm ci", NETWORK_FAULT, "[Pipeline] }"]
    again = ["ERROR: script returned exit code 1", "Retrying", "[Pipeline] {", SH, "+ npm ci", "the sum is wrong"]
    assert ruling(pipeline(stage("Test", *tries, *again))).diagnosis.classification == "unknown"


def test_a_reported_test_that_cannot_reach_its_database_forbids_a_retry():
    test = FailedTest(name="CartTest.loads", message="connect to db:5432: Connection timed out")
    _, basis = ruling(failed_step(NETWORK_FAULT), results=Results(failed_tests=(test,), failed_test_count=1))
    assert (basis.rule, basis.specific) == ("test_report", True)


@pytest.mark.parametrize(
    "line",
    [
        "--- PASS: TestWrite/no space left on device (0.00s)",
        "    ✓ gives 401 Unauthorized to a stranger",
        "tests/test_disk.py::test_write[No space left on device] PASSED [ 50%]",
        'Commit message: "Handle 403 Forbidden"',
    ],
)
def test_a_line_that_only_mentions_a_cause_is_none(line):
    assert ruling(failed_step(line, "boom")).basis.rule is None
    assert ruling(failed_step(line, NETWORK_FAULT)).basis.rule == "npm_download"


@pytest.mark.parametrize(
    ("line", "error", "rule"),
    [
        (EVICTED.format("The node was low on resource: memory."), REMOVED, "agent_lost"),
        (
            EVICTED.format("The node was low on resource: memory."),
            "ERROR: script returned exit code 143",
            "pod_evicted",
        ),
        ("Waiting for reconnection of agent-7", "Timeout waiting for agent to come back", "agent_lost"),
        (EVICTED.format("Pod ephemeral local storage usage exceeds the total limit"), REMOVED, "pod_storage_limit"),
        (
            "ci/app-x7k2p Container maven was terminated (Exit Code: 137, Reason: OOMKilled)",
            REMOVED,
            "container_out_of_memory",
        ),
        ("Container [maven] terminated [OOMKilled] No message", REMOVED, "container_out_of_memory"),
    ],
)
def test_a_lost_pod_is_transient_unless_it_passed_its_own_limit(line, error, rule):
    assert ruling(failed_step("building", line, error=error)).basis.rule == rule


@pytest.mark.parametrize(
    ("agent", "reason", "error", "rule"),
    [
        (True, "OOMKilled", REMOVED, "agent_over_limit"),
        (False, "OOMKilled", REMOVED, "agent_lost"),
        (True, "Evicted", "ERROR: script returned exit code 1", None),
    ],
)
def test_the_clusters_word_can_forbid_a_retry_and_never_allow_one(agent, reason, error, rule):
    pod = PodState(namespace="ci", pod="app-x7k2p", agent=agent, reason=reason, at=Clock().now())
    context = {"runtime_context": RuntimeContext(pods=Listing[PodState](items=(pod,)))}
    assert ruling(failed_step("building", error=error), context=context).basis.rule == rule


@pytest.mark.parametrize(("reason", "rule"), [("OOMKilled", "container_out_of_memory"), ("Error", "agent_lost")])
def test_why_a_pod_was_stopped_counts_though_it_is_not_in_the_steps_own_log(world, reason, rule):
    def lose_the_agent(build):
        step = build.begin("sh", "Shell Script", "make")
        build.say(f"ci/app-x7k2p Container jnlp was terminated (Exit Code: 137, Reason: {reason})")
        build.end(step, "+ make\nbuilding", StepFailedError(REMOVED))

    world.switches["ARIADNE_HERMES_AUTOREMEDIATION_ENABLED"] = "false"
    basis = world.triage(world.build(world.job(lose_the_agent))).basis
    assert (basis.rule, basis.specific) == (rule, True)


def test_an_error_that_is_not_watched_for_is_picked_from_among_many():
    errors = distinct("ERROR: {}", 60)
    lines = [*errors[:30], "npm error code EINTEGRITY", *errors[30:], *chatter(60)]
    assert ruling(failed_step(*lines)).basis.rule == "checksum_mismatch"


def test_a_generic_rule_ranks_under_a_specific_one_and_is_unsure():
    crash = "TypeError: total is not a function"
    diagnosis, basis = ruling(failed_step(crash))
    assert (basis.rule, basis.specific, diagnosis.confidence < 0.85) == ("program_crashed", False, True)
    assert ruling(failed_step("npm error code ERESOLVE", *chatter(60), crash)).basis.rule == "dependency_conflict"


def test_a_missing_tool_that_the_step_got_past_is_not_its_cause():
    missing = "script.sh: 1: tput: not found"
    assert ruling(failed_step(missing)).basis.rule == "tool_missing"
    assert ruling(failed_step(missing, "+ ./check", "the sum is wrong")).basis.rule is None


def test_an_unknown_failure_quotes_its_own_error_and_not_the_wrappers():
    wrapper = 'ERROR: process "/bin/sh -c ./pack" did not complete successfully: exit code: 1'
    lines = [
        "#7 0.4 pack: cannot fit the widget",
        f"#7 {wrapper}",
        " > [3/4] RUN ./pack:",
        wrapper,
        "make: *** [a] Error 1",
    ]
    facts = ruling(failed_step(*lines)).diagnosis.facts
    assert [fact.statement for fact in facts] == ["+ make", lines[0], "ERROR: script returned exit code 1"]


@pytest.mark.parametrize("first", ["+ curl http://localhost/", "+ make\nERROR: the widget does not fit"])
def test_cutting_a_downstream_step_to_size_does_not_make_it_transient(first):
    step = FailedStep(ending="\n".join([first, *chatter(30), TIMEOUT]))
    finding = explain(_shrunk(step, 700, built_in_rules()), built_in_rules())
    assert not (finding and finding.rule.transient)
