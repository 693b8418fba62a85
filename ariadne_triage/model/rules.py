"""Finding signatures in a bundle. The rules tier and the gate both call this, each for itself."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

from ariadne_triage.model.evidence import Bundle, FailedStep
from ariadne_triage.model.faults import exhausted_agent, last_word, other_failures
from ariadne_triage.model.rule import Finding, Rule
from ariadne_triage.model.signature import Signature, is_echo

__all__ = [
    "Finding",
    "Rule",
    "Sighting",
    "describe",
    "explain",
    "fault_in",
    "shows",
    "sight",
    "whole_of",
    "why_not_transient",
]

_CLOCK_SKEW = timedelta(seconds=5)


class Sighting(NamedTuple):
    line: str
    source: Literal["jenkins", "opensearch"]
    reference: str


def explain(step: FailedStep, rules: Sequence[Rule]) -> Finding | None:
    """The rule for one failed step. It is a transient one only where no other failure shows at all."""
    whole = whole_of(step)
    lasting = [rule for rule in rules if rule.specific and not rule.transient and rule.applies_to(whole)]
    named = _named(step, lasting)
    if named and not named.nearby:
        return named
    if fault := fault_in(step, rules):
        if passed := _first(lasting, f"{step.highlights}\n{step.context}"):
            # Where Jenkins broke the step off, the step's last lines say no more than those around it.
            return passed._replace(nearby=passed.rule.only_at_the_end or fault.line not in step.error)
        return next(other_failures(fault, step, rules), fault)
    generic = _named(step, [rule for rule in rules if not rule.specific and not rule.names_nothing])
    return generic if generic and not generic.nearby else named


def fault_in(step: FailedStep, rules: Sequence[Rule]) -> Finding | None:
    """The transient fault that the step ended in, whatever else went wrong in it."""
    return next(filter(None, (last_word(rule, step) for rule in rules if rule.transient)), None)


def why_not_transient(bundle: Bundle, rules: Sequence[Rule]) -> str | None:
    """None only if the build has failures and every one of them is transient."""
    build = bundle.jenkins
    if build.failed_test_count:
        return f"{build.failed_test_count} test(s) failed"
    if not build.failed_steps:
        return "no failed step was found"
    if pod := exhausted_agent(bundle.runtime_context):
        return f"the agent's pod {pod.pod} passed its own limit ({pod.reason})"
    for step in build.failed_steps:
        finding = explain(step, rules)
        if finding is None or not finding.rule.transient:
            return f"the failure in {describe(step)} shows no transient fault alone"
    return None


def sight(signature: Signature, bundle: Bundle) -> Sighting | None:
    """Look for an operator's signature in the failure that ended the build, and nowhere else."""
    # A retried step, a failing clean-up or a parallel branch leaves several that may have. Each must then show it.
    steps = [step for step in bundle.jenkins.failed_steps if step.ended_build]
    lines = [signature.find(f"{step.signature_lines}\n{step.ending}\n{step.error}") for step in steps]
    if lines and lines[0] and all(lines):
        return Sighting(lines[0], "jenkins", describe(steps[0]))
    for text, source, reference in _outside_the_console(bundle):
        if line := signature.find(text):
            return Sighting(line, source, reference)
    return None


def shows(signature: Signature | None, bundle: Bundle, rules: Sequence[Rule]) -> bool:
    """Whether the build has the failure that an action is for. A retry has no signature of its own."""
    return sight(signature, bundle) is not None if signature else why_not_transient(bundle, rules) is None


def describe(step: FailedStep) -> str:
    if step.build:
        return f"stage {step.stage} of {step.build}" if step.stage else f"build {step.build}"
    return f"stage {step.stage}" if step.stage else "the build"


def whole_of(step: FailedStep) -> str:
    return f"{step.context}\n{step.highlights}\n{step.ending}\n{step.error}"


def _named(step: FailedStep, rules: Sequence[Rule]) -> Finding | None:
    """The step's own lines count before its stage's, the operator's rules next, and then its end before its start."""
    went_on = any(line and not is_echo(line) for line in step.ending.split("\n"))
    earlier = [rule for rule in rules if not (went_on and rule.only_at_the_end)]
    for own in (True, False):
        for some, text in ((rules, f"{step.ending}\n{step.error}"), (earlier, step.highlights)):
            if found := _first((rule for rule in some if rule.own is own), text):
                return found
    found = _first(earlier, step.context)
    return found and found._replace(nearby=went_on)


def _first(rules: Iterable[Rule], text: str) -> Finding | None:
    return next((Finding(rule, line) for rule in rules for line in rule.lines_in(text)), None) if text else None


def _outside_the_console(bundle: Bundle) -> Iterator[Sighting]:
    steps = bundle.jenkins.failed_steps
    if len(steps) > 1 or any(other.result != "SUCCESS" for other in bundle.jenkins.downstream):
        return  # Tests and pod logs cannot be told apart by step, so they may belong to a failure that was caught.
    stage, start = (steps[0].stage, steps[0].started_at) if steps else (None, None)
    for test in bundle.jenkins.failed_tests:
        if stage is None or stage in test.stages:
            yield Sighting(test.message, "jenkins", f"test {test.name}")
    for record in bundle.log_evidence.records:
        if record.matched_by == "incident_id" and (start is None or record.timestamp >= start - _CLOCK_SKEW):
            yield Sighting(record.message, "opensearch", f"{record.index}, pod {record.pod}")
