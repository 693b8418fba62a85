import pytest

from ariadne_triage.config.policy import parse_policy
from ariadne_triage.gate.checks import CHECKS
from ariadne_triage.memory.samples import wilson
from ariadne_triage.memory.suggestions import suggest
from ariadne_triage.memory.trials import trial_of
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.suggestion import Suggestion
from tests.histories import NOW, RETRY, many

YES, NO = {"said": (True,)}, {"said": (False,)}


def outcome(change, *groups, autonomy=None, threshold=0.85):
    """The suggestion, or what it lacks, or None."""
    declared = {RETRY: {"jobs": ["*"], "classification": "transient_infra", "autonomy": autonomy}}
    trials = [trial_of(one) for number, course, options in groups for one in many(number, course, **options)]
    found = suggest(trials, Policy(actions=declared if autonomy else {}), threshold, NOW)
    return next((one if isinstance(one, Suggestion) else one.detail for one in found if one.change == change), None)


def by_model(confidence, **more):
    return {"tier": "hermes", "confidence": confidence, **more}


@pytest.mark.parametrize(("right", "count", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))])
def test_the_interval_is_wilsons(right, count, interval):
    assert wilson(right, count) == pytest.approx(interval, abs=1e-4)


def test_the_checks_that_are_looked_for_are_the_gates():
    assert {"confident", "action_automatic", "action_declared"} <= {check[0] for check in CHECKS}


def test_runs_and_agreement_together_earn_a_promotion():
    found = outcome("promote", (8, "green", YES), (12, "action_automatic", YES), (3, "lost", {}), autonomy="approve")
    assert found.edit == f"actions:\n  {RETRY}:\n    autonomy: auto"
    assert (found.evidence.right, found.evidence.unjudged, len(found.evidence.right_incidents)) == (20, 3, 10)


@pytest.mark.parametrize(
    ("groups", "lack"),
    [
        ([(19, "green", {})], "19 of the 20"),
        ([(30, "action_automatic", {})], "30 more await `ariadne feedback`"),
        ([(30, "action_automatic signature_present", YES)], "0 of the 20"),
        ([(30, "green on another commit", {})], "0 of the 20"),
        ([(30, "lost", YES)], "0 of the 20"),
        ([(20, "green", {}), (6, "lost", {})], "6 more runs ended as unknown"),
        ([(30, "green", {"days": 2})], "fall on 2 day(s)"),
        ([(22, "green", {}), (2, "green", NO)], "22 of 24 right"),
        ([(90, "action_automatic", YES), (5, "red", YES)], "its runs were 0 of 5 right"),
        ([(90, "green", {"ago": 20}), (5, "action_automatic", NO)], "0 of 5 right in 7 days"),
    ],
)
def test_a_promotion_that_is_not_earned_says_what_it_lacks(groups, lack):
    assert lack in outcome("promote", *groups, autonomy="approve")


@pytest.mark.parametrize("autonomy", ["observe", "auto"])
def test_only_approve_is_promoted(autonomy):
    assert outcome("promote", (20, "green", {}), autonomy=autonomy) is None


@pytest.mark.parametrize("wrong", [(5, "red", {}), (5, "green", NO)])
def test_a_bad_week_takes_back_the_built_in_retry_with_an_edit_that_loads(wrong):
    found = outcome("demote", (60, "green", {"ago": 20}), wrong)
    assert (found.evidence.days, found.evidence.wrong) == (7, 5)
    expected = Policy().actions[RETRY].model_copy(update={"autonomy": "approve"})
    assert parse_policy(found.edit.encode(), "the edit").actions[RETRY] == expected


@pytest.mark.parametrize("groups", [[(4, "red", {})], [(9, "red", {"days": 1})], [(3, "red", {}), (7, "green", {})]])
def test_a_few_failures_or_one_outage_take_nothing_back(groups):
    assert "it takes 5 judged runs, wrong ones on 2 days" in outcome("demote", *groups)


def test_the_threshold_is_lowered_by_the_smallest_step_that_is_confirmed():
    groups = [(10, "confident", by_model(confidence, **YES)) for confidence in (0.8, 0.755, 0.7)]
    assert outcome("lower_confidence", *groups).edit == "ARIADNE_HERMES_MIN_CONFIDENCE=0.75"


@pytest.mark.parametrize(
    ("groups", "lack"),
    [
        ([(19, "confident", by_model(0.84, **YES)), (1, "confident", by_model(0.5, **YES))], "within 0.05"),
        ([(20, "confident", by_model(0.8, **YES)), (5, "confident", by_model(0.82, **NO))], "20 of 25 right"),
        ([(20, "confident", by_model(0.8, **YES)), (20, "red", by_model(0.86))], "above the threshold were 0 of"),
        ([(20, "confident signature_present", by_model(0.8, **YES)), (1, "confident", by_model(0.8))], "0 of the 20"),
    ],
)
def test_the_threshold_is_not_lowered_on_less(groups, lack):
    assert lack in outcome("lower_confidence", *groups)


def test_the_threshold_is_raised_when_the_unsure_actions_fail_and_then_not_lowered():
    groups = [(6, "red", by_model(0.86)), (6, "green", by_model(0.95)), (20, "confident", by_model(0.8, **YES))]
    assert outcome("raise_confidence", *groups).edit == "ARIADNE_HERMES_MIN_CONFIDENCE=0.9"
    assert outcome("lower_confidence", *groups) is None
    assert outcome("raise_confidence", *groups, threshold=0.9) is None


@pytest.mark.parametrize("sure", [(6, "red", by_model(0.95)), (6, "green", {"confidence": 0.95})])
def test_it_is_not_raised_unless_the_same_models_sure_actions_work(sure):
    assert outcome("raise_confidence", (6, "red", by_model(0.86)), sure) is None


def test_it_is_never_raised_past_the_rules_or_memory():
    groups = [(6, "red", by_model(0.92)), (6, "green", by_model(0.97))]
    assert "over 0.9 would also stop" in outcome("raise_confidence", *groups)
    assert outcome("raise_confidence", *groups, threshold=0.91).edit.endswith("=0.95")
    remembered = (1, "green", {"tier": "memory", "confidence": 0.92})
    assert "over 0.92 would also stop" in outcome("raise_confidence", *groups, remembered, threshold=0.91)
