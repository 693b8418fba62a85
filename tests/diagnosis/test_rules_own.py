import gzip
import json
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from ariadne_triage.console.cli import app
from ariadne_triage.errors import InputError
from ariadne_triage.model.results import FailedTest, Results
from tests.bench import triage_logs
from tests.builds import DISK_FULL
from tests.consoles import SH, chatter, distinct, pipeline, stage
from tests.rulings import failed_step, own_rule, ruling
from tests.world import NETWORK_FAULT, STALE_LOCK, answer, known_failure

TRANSIENT = {"lock": own_rule("transient_infra", aftermath=["^cache: giving up$"])}


def test_an_operators_rule_ranks_above_the_built_in_ones_in_its_own_jobs():
    console, rules = failed_step(STALE_LOCK, DISK_FULL), {"lock": own_rule(jobs=["team/*"])}
    diagnosis, basis = ruling(console, job="team/app", rules=rules)
    assert (basis.rule, basis.specific, diagnosis.classification, diagnosis.reason) == (
        "rules.lock",
        True,
        "dependency",
        "Wait.",
    )
    assert ruling(console, job="app", rules=rules).basis.rule == "disk_full"


def test_an_operators_generic_rule_ranks_under_them_and_forbids_a_retry():
    rules = {"lock": own_rule(kind="generic")}
    assert ruling(failed_step(DISK_FULL, STALE_LOCK), rules=rules).basis.rule == "disk_full"
    _, basis = ruling(failed_step(STALE_LOCK, NETWORK_FAULT), rules=rules)
    assert (basis.rule, basis.specific) == ("rules.lock", False)


def test_an_operators_rule_is_tried_on_failed_tests():
    results = Results(failed_tests=(FailedTest(name="T.a", message=STALE_LOCK),), failed_test_count=1)
    assert ruling(failed_step("boom"), results=results, rules={"lock": own_rule()}).basis.rule == "rules.lock"


def test_an_operators_line_is_kept_though_it_looks_like_nothing_among_many_causes():
    lines = [*distinct("{}: No space left on device", 30), *chatter(200), STALE_LOCK, *chatter(600)]
    assert ruling(failed_step(*lines), rules={"lock": own_rule()}).basis.rule == "rules.lock"


@pytest.mark.parametrize(
    ("output", "rule"),
    [
        (f"{STALE_LOCK}\ncache: giving up\nmake: *** [all] Error 1", "rules.lock"),
        (f"{STALE_LOCK}\nthe sum is wrong", None),
        (f"WARNING {STALE_LOCK}", None),
        (f"{STALE_LOCK} on localhost", None),
        (f"ERROR: the widget does not fit\n{STALE_LOCK}", None),
        (f"{STALE_LOCK}: no space left on device", "disk_full"),
    ],
)
def test_an_operators_transient_rule_has_the_guards_of_the_built_in_ones(output, rule):
    assert ruling(failed_step(output), rules=TRANSIENT).basis.rule == rule


def test_the_gate_allows_a_retry_by_an_operators_transient_rule(world):
    world.set_policy(rules=TRANSIENT)
    assert world.triage(world.red(STALE_LOCK)).state == "resolved"


def test_a_rule_that_is_switched_off_allows_no_retry_in_that_job():
    jobs = [{"match": ["app"], "disabled_rules": ["npm_download"]}]
    assert ruling(failed_step(NETWORK_FAULT), jobs=jobs).basis.rule is None
    assert ruling(failed_step(NETWORK_FAULT), job="other", jobs=jobs).basis.rule == "npm_download"


def test_the_basis_names_an_actions_signature_and_a_scanner():
    assert ruling(failed_step(STALE_LOCK), actions={"unlock": known_failure()}).basis.rule == "actions.unlock"
    _, basis = ruling(failed_step("+ trivy image --exit-code 1 app", "Total: 2 (HIGH: 1, CRITICAL: 1)"))
    assert (basis.rule, basis.specific) == ("trivy_findings", True)


def test_the_manuals_example_allows_its_retry():
    manual = (Path(__file__).parents[2] / "docs/rules.md").read_text()
    policy = yaml.safe_load(manual.partition("```yaml")[2].partition("```")[0])
    console = failed_step("flexlm: all 8 seats are in use", "cc-arm: no licence, stopping")
    assert ruling(console, job="firmware/a", **policy).basis.rule == "rules.licence_server_busy"


@pytest.fixture
def rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARIADNE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("ARIADNE_POLICY", raising=False)
    (tmp_path / "policy.yaml").write_text(
        yaml.safe_dump({"rules": {"lock": own_rule("transient_infra", jobs=["app"])}})
    )
    fault = f"{STALE_LOCK} password=hunter2hunter2"
    test = [SH, f"+ echo {STALE_LOCK}", fault, "+ make", fault]
    (tmp_path / "a.log").write_text(pipeline(stage("Fetch", SH, STALE_LOCK), stage("Test", *test)))
    return lambda *arguments: CliRunner().invoke(app, ["rules", *arguments], catch_exceptions=False).stdout


def test_the_list_has_the_rules_of_the_job(rules):
    def ids(job):
        return {rule["id"] for rule in json.loads(rules("list", "--policy", "policy.yaml", "--job", job, "--json"))}

    assert ids("app") - ids("other") == {"rules.lock"}
    assert "disk_full" in rules("list")


def test_a_trial_says_what_became_of_each_match(rules, tmp_path):
    trial = json.loads(rules("try", "a.log", "--policy", "policy.yaml", "--rule", "lock", "--json"))
    assert [(match["line"], match["why_not"]) for match in trial["matches"]] == [
        (5, "it is not in a stage that failed"),
        (11, "it is a shell's echo of a command"),
        (12, "the step went on to print something else"),
        (14, None),
    ]
    assert (trial["winner"], "hunter2" in str(trial), (tmp_path / "home").exists()) == ("rules.lock", False, False)


def test_the_manuals_trial_is_real_output(rules, tmp_path):
    busy = "flexlm: all 8 seats are in use"
    (tmp_path / "console.log").write_text(pipeline(SH, "+ make boot", "compiling", busy, "+ make", "compiling", busy))
    said = rules("try", "console.log", "--pattern", "seats are in use", "--transient")
    assert f"--transient\n{said}```" in (Path(__file__).parents[2] / "docs/rules.md").read_text()


def test_a_pattern_is_tried_as_a_rule_of_ones_own(rules):
    assert "Winner   --pattern: transient_infra" in rules("try", "a.log", "--pattern", "dead process", "--transient")
    assert "No line matches." in rules("try", "a.log", "--pattern", "live process")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rule", "lock"], "has no rule 'lock'"),
        (["--pattern", "(a"], "--pattern: pattern is not valid RE2"),
        (["--pattern", "exit code"], "too general"),
        (["--pattern", "a", "--rule", "b"], "not both"),
        (["--transient"], "give --pattern too"),
        (["--policy", "absent.yaml"], "check --policy"),
        (["--job", ""], "full name"),
    ],
)
def test_a_wrong_trial_is_refused(rules, arguments, message):
    with pytest.raises(InputError, match=message):
        rules("try", "a.log", *arguments)


def test_the_benchmark_asks_a_model_only_when_told_to(world, tmp_path, capsys):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/a.log.gz").write_bytes(gzip.compress(failed_step(DISK_FULL).encode()))
    case = {"id": "a", "ci": "jenkins", "group": "a", "class": "storage_or_hardware"}
    (tmp_path / "logs/cases.jsonl").write_text(json.dumps(case))
    world.with_hermes(answer("log/0"))
    environment = {"HERMES_API_URL": world.hermes_server.url, "HERMES_API_KEY": "hermes-key"}
    for tier, wrong in (("rules", 0), ("hermes", 1)):
        triage_logs.main(tmp_path, tier, environment)
        assert f"cannot be transient, and called so: {wrong} of 1" in capsys.readouterr().out
    with pytest.raises(InputError, match="set ARIADNE_TESTING_TRIAGE_MODEL_URL"):
        triage_logs.main(tmp_path, "model", environment)
