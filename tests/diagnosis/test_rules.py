import pytest

from ariadne_triage.diagnosis.catalogue import built_in_rules
from ariadne_triage.model.diagnosis import BUILT_IN_CLASSIFICATIONS
from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.rules import explain
from tests.world import NETWORK_FAULT, STALE_LOCK


@pytest.mark.parametrize("rule", built_in_rules(), ids=lambda rule: rule.id)
def test_no_other_rule_takes_a_rules_example(rule):
    assert explain(FailedStep(ending=rule.signature.example), built_in_rules()).rule is rule
    assert rule.classification in BUILT_IN_CLASSIFICATIONS
    assert rule.classification != "transient_infra" or rule.signature.generic_match() is None


@pytest.mark.parametrize(
    ("output", "classification"),
    [
        (NETWORK_FAULT, "transient_infra"),
        (f"FAILED t.py::test_x - boom\n{NETWORK_FAULT}", "source_defect"),
        (f"{NETWORK_FAULT}\n+ true\n+ ./check\nboom", "unknown"),
        (f"{NETWORK_FAULT}" + "\nworking" * 50 + "\nboom", "unknown"),
        ("3 failing".rjust(11) + "\nworking" * 50 + f"\n{NETWORK_FAULT}", "source_defect"),
        ("curl: (56) Recv failure\nmirror 2 ok\nKeyError: 'version'", "unknown"),
        ("curl: (56) Recv failure\ne: A.kt: Unresolved reference\nBUILD FAILED in 2s", "unknown"),
        (
            f"#7 2.1 {NETWORK_FAULT}\n#7 2.1 npm error network aborted\n------\nmake: *** [all] Error 1",
            "transient_infra",
        ),
        ("".join(f"{n}%\r" for n in range(900)) + "fatal: No space left on device", "storage_or_hardware"),
        (f"+ grep -v '{NETWORK_FAULT}' out", "unknown"),
        ("curl: (28) Failed to connect to localhost port 5432", "unknown"),
        ("WARNING: Retrying after pip._vendor.urllib3.exceptions.ReadTimeoutError\nboom", "unknown"),
        ("error: timed out waiting for the condition", "kubernetes_or_flux"),
    ],
    ids=lambda value: value[:40],
)
def test_a_fault_is_transient_only_if_it_is_what_ended_the_command(world, output, classification):
    diagnosis = world.triage(world.red(output)).diagnosis
    assert (diagnosis.classification, diagnosis.tier) == (classification, "rules")


def test_an_unknown_failure_quotes_its_command_and_its_error(world):
    facts = world.triage(world.red("starting\nwidget: cannot frob\nbye")).diagnosis.facts
    assert [fact.statement for fact in facts] == ["+ make", "widget: cannot frob", "ERROR: script returned exit code 1"]
    assert all(fact.reference.startswith("console line ") for fact in facts)


def test_a_known_failure_belongs_only_to_its_actions_jobs(world):
    world.with_repair(jobs=["other"])
    assert world.triage(world.red(STALE_LOCK)).diagnosis.classification == "unknown"
