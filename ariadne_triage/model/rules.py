"""Finding signatures in a bundle. The rules tier and the gate both call this, each for itself."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import chain
from typing import Literal, NamedTuple

from ariadne_triage.model.diagnosis import TRANSIENT, Identifier
from ariadne_triage.model.evidence import Bundle, FailedStep
from ariadne_triage.model.record import Record
from ariadne_triage.model.signature import Signature, any_of, matches

# A fault that a tool says it will get over, or that lies inside the build's own machine, is not transient.
_NOT_A_FINAL_REMOTE_FAULT = re.compile(r"(?i)\bwarn(ing)?\b|\bretrying\b|\bwill retry\b|localhost|127\.0\.0\.1|\[::1\]")
_DOCKER_BUILD_PREFIX = re.compile(r"^(#\d+ )?(\d+\.\d+( |$))?")
_CLOCK_SKEW = timedelta(seconds=5)


class Rule(Record):
    id: Identifier
    classification: Identifier
    signature: Signature
    cause: str
    advice: str
    aftermath: tuple[str, ...] = ()
    """For a transient rule, patterns for all that its tool prints as it gives up."""


class Sighting(NamedTuple):
    line: str
    source: Literal["jenkins", "opensearch"]
    reference: str


class Finding(NamedTuple):
    rule: Rule
    line: str


def explain(step: FailedStep, rules: Sequence[Rule]) -> Finding | None:
    """The rule for one failed step. It is a transient one only where no other cause shows at all."""
    final = f"{step.ending}\n{step.error}"
    lasting = [rule for rule in rules if rule.classification != TRANSIENT]
    named = (_first(lasting, text) for text in (final, step.highlights, step.context))
    transient = (_last_word(rule, final) for rule in rules if rule.classification == TRANSIENT)
    return next(filter(None, chain(named, transient)), None)


def why_not_transient(bundle: Bundle, rules: Sequence[Rule]) -> str | None:
    """None only if the build has failures and every one of them is transient."""
    build = bundle.jenkins
    if build.failed_test_count:
        return f"{build.failed_test_count} test(s) failed"
    if not build.failed_steps:
        return "no failed step was found"
    for step in build.failed_steps:
        finding = explain(step, rules)
        if finding is None or finding.rule.classification != TRANSIENT:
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


def describe(step: FailedStep) -> str:
    if step.build:
        return f"stage {step.stage} of {step.build}" if step.stage else f"build {step.build}"
    return f"stage {step.stage}" if step.stage else "the build"


def _first(rules: Sequence[Rule], text: str) -> Finding | None:
    return next((Finding(rule, line) for rule in rules if (line := rule.signature.find(text))), None)


def _last_word(rule: Rule, text: str) -> Finding | None:
    """A fault is what ended a command only if nothing follows it but the tool's own way of giving up."""
    aftermath = any_of(rule.aftermath)
    for line in reversed(text.split("\n")):
        if rule.signature.find(line) and not _NOT_A_FINAL_REMOTE_FAULT.search(line):
            return Finding(rule, line)
        bare = _DOCKER_BUILD_PREFIX.sub("", line).strip()
        if bare and not matches(aftermath, bare):
            break
    return None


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
