"""The `rules` tier: an operator's known failures first, then the built-in catalogue."""

import re
from collections.abc import Sequence

from ariadne_triage.diagnosis.scanners import SCANNERS, Scanner, against, blame, cite
from ariadne_triage.evidence.log.kinds import speaks_of_failure
from ariadne_triage.evidence.log.long_lines import shorten
from ariadne_triage.evidence.text import clip, one_line
from ariadne_triage.model.basis import Answered, Basis
from ariadne_triage.model.diagnosis import (
    MAX_FACTS,
    MAX_SENTENCE_LENGTH,
    TRANSIENT,
    UNKNOWN,
    Diagnosis,
    Fact,
    RequestedAction,
    Tier,
)
from ariadne_triage.model.evidence import Bundle, FailedStep
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.rules import Rule, describe, explain, sight, why_not_transient
from ariadne_triage.model.signature import is_echo

# A rule matches or it does not. These rank its kinds of match, and are not measured probabilities.
OPERATOR_SIGNATURE, BUILT_IN_RULE, NOTHING_ELSE = 0.99, 0.9, 0.6


def diagnose(bundle: Bundle, policy: Policy, rules: Sequence[Rule]) -> Answered:
    diagnosis = (
        _known_failure(bundle, policy)
        or _failed_tests(bundle)
        or _failed_scan(bundle, rules)
        or _from_catalogue(bundle, policy, rules)
        or _unrecognised(bundle)
    )
    return Answered(diagnosis, Basis(specific=diagnosis.classification != UNKNOWN))


def _known_failure(bundle: Bundle, policy: Policy) -> Diagnosis | None:
    for name, action in policy.actions_for(bundle.jenkins.job).items():
        if action.signature and (seen := sight(action.signature, bundle)):
            reference = _reference(bundle, seen.line, seen.reference)
            fact = Fact(statement=clip(seen.line, 500), source=seen.source, reference=reference)
            cause = f"This is the known failure that the policy's action {name} is for."
            return _answer(bundle, action.classification, OPERATOR_SIGNATURE, [fact], cause, action.description, name)
    return None


def _failed_tests(bundle: Bundle) -> Diagnosis | None:
    build = bundle.jenkins
    if not build.failed_test_count:
        return None
    facts = [
        Fact(statement=clip(one_line(test.message), 300) or "failed", source="jenkins", reference=f"test {test.name}")
        for test in build.failed_tests[:5]
    ]
    cause = "A test failed." if build.failed_test_count == 1 else f"{build.failed_test_count} tests failed."
    advice = "Run the failing test at this commit, and fix the code or the test."
    return _answer(bundle, "source_defect", BUILT_IN_RULE, facts, cause, advice)


def _failed_scan(bundle: Bundle, rules: Sequence[Rule]) -> Diagnosis | None:
    if (blamed := blame(bundle.jenkins, rules)) is None:
        return None
    scanner, step, lines = blamed
    facts = _cited(bundle, scanner)
    if step is None:
        cause = f"{scanner.name} reported findings, and nothing else explains the failure."
        return _answer(bundle, scanner.classification, NOTHING_ELSE, facts + _endings(bundle), cause, scanner.advice)
    facts = [*(_fact(bundle, step, line) for line in lines), *facts]
    cause = f"{scanner.name}'s findings failed {describe(step)}."
    return _answer(bundle, scanner.classification, BUILT_IN_RULE, facts, cause, scanner.advice)


def _cited(bundle: Bundle, scanner: Scanner) -> list[Fact]:
    return [fact for report in against(bundle.jenkins, scanner)[:2] for fact in cite(report, 4)]


def _from_catalogue(bundle: Bundle, policy: Policy, rules: Sequence[Rule]) -> Diagnosis | None:
    found = [(step, finding) for step in _decisive_first(bundle) if (finding := explain(step, rules))]
    facts = [_fact(bundle, step, finding.line) for step, finding in found]
    if why_not_transient(bundle, rules) is None:
        retries = (n for n, a in policy.actions_for(bundle.jenkins.job).items() if a.classification == TRANSIENT)
        rule = found[0][1].rule
        return _answer(bundle, TRANSIENT, BUILT_IN_RULE, facts, rule.cause, rule.advice, next(retries, None))
    for _, (rule, _) in found:
        if rule.classification != TRANSIENT:
            facts += [f for s in SCANNERS if s.classification == rule.classification for f in _cited(bundle, s)]
            return _answer(bundle, rule.classification, BUILT_IN_RULE, facts, rule.cause, rule.advice)
    return None


def _unrecognised(bundle: Bundle) -> Diagnosis:
    build = bundle.jenkins
    reruns = [
        Fact(statement=f"failed, and then passed: {test.message}", source="jenkins", reference=f"test {test.name}")
        for test in build.flaky_tests[:3]
        if not test.certain
    ]
    findings = [fact for report in build.scanner_reports[:2] if report.counts for fact in cite(report, 1)]
    facts = [*_endings(bundle), *reruns, *findings]
    return _answer(bundle, UNKNOWN, 0, facts, "No rule knows this failure.", "Start from the lines quoted here.")


def _endings(bundle: Bundle) -> list[Fact]:
    return [_fact(bundle, step, line) for step in _decisive_first(bundle)[:3] for line in _last_words(step)]


def _last_words(step: FailedStep) -> list[str]:
    """The command, the last of its output that speaks of a failure (or else simply the last), and Jenkins' error."""
    ending = step.ending.split("\n")
    places = [
        [line for line in text.split("\n") if line and not is_echo(line)]
        for text in (step.ending, step.highlights, step.context)
    ]
    telling = ([line for line in lines if speaks_of_failure(line)] for lines in places)
    output = next(filter(None, telling), places[0])
    return [line for line in (*filter(is_echo, ending[:1]), *output[-3:], step.error.partition("\n")[0]) if line]


def _decisive_first(bundle: Bundle) -> list[FailedStep]:
    return sorted(bundle.jenkins.failed_steps, key=lambda step: not step.ended_build)


def _fact(bundle: Bundle, step: FailedStep, line: str) -> Fact:
    return Fact(
        statement=shorten(line.strip(), MAX_SENTENCE_LENGTH),
        source="jenkins",
        reference=_reference(bundle, line, describe(step)),
    )


def _reference(bundle: Bundle, line: str, place: str) -> str:
    numbers = re.findall(rf"(?m)^([0-9]+): {re.escape(line)}$", bundle.jenkins.console_excerpt)
    return f"console line {numbers[-1]}" if numbers else place


def _answer(
    bundle: Bundle,
    classification: str,
    confidence: float,
    facts: list[Fact],
    cause: str,
    advice: str,
    action: str | None = None,
) -> Diagnosis:
    return Diagnosis(
        tier=Tier.RULES,
        incident_id=bundle.incident_id,
        classification=classification,
        confidence=confidence,
        facts=tuple(dict.fromkeys(facts))[:MAX_FACTS],
        inferences=(cause,),
        first_failed_gate=bundle.jenkins.first_failed_stage,
        requested_action=RequestedAction(type="run_ariadne_job", id=action) if action else None,
        human_required=action is None,
        reason=advice,
    )
