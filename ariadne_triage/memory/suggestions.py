"""The changes of policy that the outcomes speak for. These are words for a person: no step reads them."""

import json
import math
from collections.abc import Sequence
from datetime import datetime

from ariadne_triage.memory.samples import BAR, DAYS_TO_DOUBT, MIN_TO_DOUBT, Sample
from ariadne_triage.memory.trials import Trial
from ariadne_triage.model.basis import OPERATOR_SIGNATURE, REMEMBERED, SPECIFIC
from ariadne_triage.model.diagnosis import RETRY_ACTION, Tier
from ariadne_triage.model.policy import Action, Policy
from ariadne_triage.model.suggestion import Change, Suggestion, Withheld, suggestion_name

THRESHOLD = "ARIADNE_HERMES_MIN_CONFIDENCE"
LOWEST_THRESHOLD = 0.5
# At which a rule, memory and an operator's signature ask for an action, whether or not one has lately.
FIXED_CONFIDENCES = (SPECIFIC, REMEMBERED, OPERATOR_SIGNATURE)
_NEAR = 0.05
_MODELS = (Tier.HERMES, Tier.MODEL)

Finding = Suggestion | Withheld | None


def suggest(trials: Sequence[Trial], policy: Policy, threshold: float, now: datetime) -> list[Suggestion | Withheld]:
    found: list[Finding] = []
    for name, action in sorted(policy.actions.items()):
        own = [trial for trial in trials if trial.action == name]
        if action.autonomy == "approve":
            found.append(_promotion(name, action, own, now))
        elif action.autonomy == "auto":
            found.append(_demotion(name, action, own, now))
    found.append(_raising(trials, threshold, now) or _lowering(trials, threshold, now))
    return [one for one in found if one]


def _promotion(name: str, action: Action, trials: Sequence[Trial], now: datetime) -> Finding:
    sample = Sample(trial for trial in trials if trial.ending or trial.held_by == "action_automatic")
    # Agreement with a diagnosis does not show that its action works, so it cannot outvote the runs.
    if failing := Sample(trial for trial in trials if trial.ending).failing(now):
        return Withheld(change=Change.PROMOTE, action=name, detail=f"its runs were {failing}")
    if lack := sample.lack() or sample.failing(now):
        return Withheld(change=Change.PROMOTE, action=name, detail=str(lack))
    lost = sum(trial.ending == "unknown" and trial.right is None for trial in trials)
    if lost > (1 - BAR) * (sample.count + lost):
        return Withheld(change=Change.PROMOTE, action=name, detail=f"{sample}, but {lost} more runs ended as unknown")
    runs = sum(trial.ending is not None for trial in (*sample.right, *sample.wrong))
    detail = f"{sample}; {runs} run, {sample.count - runs} held back only by its autonomy and judged by people"
    return _suggestion(Change.PROMOTE, name, detail, _autonomy_edit(name, action, "auto"), sample, now)


def _demotion(name: str, action: Action, trials: Sequence[Trial], now: datetime) -> Finding:
    runs = Sample(trial for trial in trials if trial.ending)
    if failing := runs.failing(now):
        failed = sum(trial.ending == "failed" for trial in failing.wrong)
        detail = f"{failing}; {failed} failed, {len(failing.wrong) - failed} others disputed by people"
        return _suggestion(Change.DEMOTE, name, detail, _autonomy_edit(name, action, "approve"), failing, now)
    if runs.count and len(runs.right) / runs.count < BAR:
        needs = f"{MIN_TO_DOUBT} judged runs, wrong ones on {DAYS_TO_DOUBT} days, and an interval under {BAR:.0%}"
        return Withheld(change=Change.DEMOTE, action=name, detail=f"{runs}; it takes {needs}")
    return None


def _lowering(trials: Sequence[Trial], threshold: float, now: datetime) -> Finding:
    """By the smallest step that the evidence carries."""
    held = Sample(t for t in trials if t.held_by == "confident" and LOWEST_THRESHOLD <= t.confidence < threshold)
    runs = Sample(t for t in trials if t.ending and t.tier in _MODELS)
    if held.trials and (failing := runs.failing(now)):
        return Withheld(change=Change.LOWER_CONFIDENCE, detail=f"a model's actions above the threshold were {failing}")
    for lower in sorted({_hundredths(trial.confidence) for trial in held.right}, reverse=True):
        band = Sample(trial for trial in held.trials if trial.confidence >= lower)
        # Many confirmations at 0.84 and one at 0.5 say nothing for 0.5.
        edge = Sample(trial for trial in band.trials if trial.confidence <= round(lower + _NEAR, 2))
        if edge.looks_good and not band.lack() and not band.failing(now):
            detail = f"{band}, among diagnoses of {lower:g} or more that only the threshold of {threshold:g} held back"
            return _suggestion(Change.LOWER_CONFIDENCE, None, detail, f"{THRESHOLD}={lower:g}", band, now)
    if not held.trials:
        return None
    lack = held.lack() or held.failing(now) or f"it takes {MIN_TO_DOUBT} confirmed within {_NEAR} of a new threshold"
    return Withheld(change=Change.LOWER_CONFIDENCE, detail=str(lack))


def _raising(trials: Sequence[Trial], threshold: float, now: datetime) -> Finding:
    """Only if confidence tells a model's failures from its successes, and never past the rules' or memory's."""
    runs = [t for t in trials if t.ending and t.tier in _MODELS and t.confidence >= threshold]
    fixed = {*FIXED_CONFIDENCES, *(t.confidence for t in trials if t.action and t.tier not in _MODELS)}
    ceiling = min((confidence for confidence in fixed if confidence >= threshold), default=1)
    splits = []
    for higher in sorted({ceiling, *(_hundredths(trial.confidence) for trial in runs)}):
        below = Sample(trial for trial in runs if trial.confidence < higher)
        if (failing := below.failing(now)) is None:
            continue
        # In the same window, or a bad week would be taken for the mark of low confidence.
        above = Sample((t for t in runs if t.confidence >= higher and t.is_within(failing.days, now)), failing.days)
        if above.looks_good:
            splits.append((higher, failing, above))
    if not splits:
        return None
    higher, failing, above = max(splits, key=lambda s: (s[0] <= ceiling, len(s[1].wrong) - len(s[1].right)))
    detail = f"a model's actions under {higher:g} were {failing}, and from there up {len(above.right)} of {above.count}"
    if higher > ceiling:
        cut = f"a threshold over {ceiling:g} would also stop what rules or memory ask for"
        return Withheld(change=Change.RAISE_CONFIDENCE, detail=f"{detail}; but {cut}")
    return _suggestion(Change.RAISE_CONFIDENCE, None, detail, f"{THRESHOLD}={higher:g}", failing, now)


def _hundredths(confidence: float) -> float:
    return math.floor(round(confidence * 100, 6)) / 100


def _autonomy_edit(name: str, action: Action, autonomy: str) -> str:
    keys = {"autonomy": autonomy}
    if action == Policy().actions[RETRY_ACTION]:  # It is in no file, and the key alone would make the policy invalid.
        said = {"description": action.description, "jobs": action.jobs}
        keys = {
            **{key: json.dumps(value) for key, value in said.items()},
            "classification": action.classification,
        } | keys
    return "\n".join(["actions:", f"  {name}:", *(f"    {key}: {value}" for key, value in keys.items())])


def _suggestion(change: Change, action: str | None, detail: str, edit: str, on: Sample, now: datetime) -> Suggestion:
    name = suggestion_name(change, action)
    return Suggestion(
        name=name,
        change=change,
        action=action,
        detail=detail,
        edit=edit,
        evidence=on.grounds(),
        first_at=now,
        last_at=now,
    )
