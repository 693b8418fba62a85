"""The `rules` tier: what the operator knows first, then test reports and scanners, and then the catalogue."""

from collections.abc import Sequence

from ariadne_triage.diagnosis.quoting import decisive_first, endings, quote
from ariadne_triage.diagnosis.scanners import SCANNERS, Scanner, against, blame, cite
from ariadne_triage.evidence.excerpt.citing import reference_to
from ariadne_triage.evidence.text import clip, one_line
from ariadne_triage.model.basis import GENERIC, OPERATOR_SIGNATURE, SPECIFIC, Answered, Basis
from ariadne_triage.model.diagnosis import MAX_FACTS, TRANSIENT, UNKNOWN, Diagnosis, Fact, RequestedAction, Tier
from ariadne_triage.model.evidence import Bundle, FailedStep
from ariadne_triage.model.faults import exhausted_agent
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.rules import Finding, Rule, describe, explain, fault_in, sight, why_not_transient

Found = Sequence[tuple[FailedStep, Finding]]


def diagnose(bundle: Bundle, policy: Policy, rules: Sequence[Rule]) -> Answered:
    found = [(step, finding) for step in decisive_first(bundle) if (finding := explain(step, rules))]
    return (
        _known_failure(bundle, policy)
        or _own_rule(bundle, found, rules)
        or _failed_tests(bundle)
        or _exhausted_agent(bundle, found)
        or _failed_scan(bundle, rules)
        or _transient(bundle, found, policy, rules)
        or _lasting(bundle, found)
        or _unrecognised(bundle, found, rules)
    )


def _known_failure(bundle: Bundle, policy: Policy) -> Answered | None:
    for name, action in policy.actions_for(bundle.jenkins.job).items():
        if action.signature and (seen := sight(action.signature, bundle)):
            reference = reference_to(bundle, seen.line, seen.reference)
            fact = Fact(statement=clip(seen.line, 500), source=seen.source, reference=reference)
            words = f"This is the known failure that the policy's action {name} is for.", action.description
            return _answer(bundle, f"actions.{name}", action.classification, OPERATOR_SIGNATURE, [fact], words, name)
    return None


def _own_rule(bundle: Bundle, found: Found, rules: Sequence[Rule]) -> Answered | None:
    own = [rule for rule in rules if rule.own and rule.specific and not rule.transient]
    for step, finding in found:
        if step.ended_build and finding.rule in own and not finding.nearby:
            return _by(bundle, finding.rule, SPECIFIC, [quote(bundle, step, finding.line)])
    for rule in own:
        for test in bundle.jenkins.failed_tests:
            if line := next(rule.lines_in(test.message), None):
                fact = Fact(statement=clip(line, 500), source="jenkins", reference=f"test {test.name}")
                return _by(bundle, rule, SPECIFIC, [fact])
    return None


def _failed_tests(bundle: Bundle) -> Answered | None:
    build = bundle.jenkins
    if not build.failed_test_count:
        return None
    facts = [
        Fact(statement=clip(one_line(test.message), 300) or "failed", source="jenkins", reference=f"test {test.name}")
        for test in build.failed_tests[:5]
    ]
    cause = "A test failed." if build.failed_test_count == 1 else f"{build.failed_test_count} tests failed."
    advice = "Run the failing test at this commit, and fix the code or the test."
    if len(build.failed_tests) == build.failed_test_count and all(test.known_flaky for test in build.failed_tests):
        advice = "Every failed test is known to be flaky: see `ariadne flaky`, and mend the test."
    return _answer(bundle, "test_report", "source_defect", SPECIFIC, facts, (cause, advice))


def _exhausted_agent(bundle: Bundle, found: Found) -> Answered | None:
    pod = exhausted_agent(bundle.runtime_context)
    if pod is None or any(_is_sure(finding) and not finding.rule.transient for _, finding in found):
        return None
    said = ": ".join(filter(None, (pod.container, pod.reason, pod.message)))
    facts = [Fact(statement=said, source="kubernetes", reference=f"pod {pod.namespace}/{pod.pod}"), *endings(bundle)]
    cause = "The agent's pod was stopped for passing its own limit. Under the same limit it would be stopped again."
    advice = "Raise the limit in the pod's template, or have the build use less."
    return _answer(bundle, "agent_over_limit", "storage_or_hardware", SPECIFIC, facts, (cause, advice))


def _failed_scan(bundle: Bundle, rules: Sequence[Rule]) -> Answered | None:
    if (blamed := blame(bundle.jenkins, rules)) is None:
        return None
    scanner, step, lines = blamed
    if step is None:
        cause = f"{scanner.name} reported findings, and nothing else explains the failure."
        confidence, facts = GENERIC, _cited(bundle, scanner) + endings(bundle)
    else:
        cause = f"{scanner.name}'s findings failed {describe(step)}."
        confidence, facts = SPECIFIC, [*(quote(bundle, step, line) for line in lines), *_cited(bundle, scanner)]
    name = f"{scanner.name.lower()}_findings"
    return _answer(bundle, name, scanner.classification, confidence, facts, (cause, scanner.advice))


def _cited(bundle: Bundle, scanner: Scanner) -> list[Fact]:
    return [fact for report in against(bundle.jenkins, scanner)[:2] for fact in cite(report, 4)]


def _transient(bundle: Bundle, found: Found, policy: Policy, rules: Sequence[Rule]) -> Answered | None:
    if not (found and found[0][1].rule.transient) or why_not_transient(bundle, rules):
        return None
    retries = (n for n, action in policy.actions_for(bundle.jenkins.job).items() if action.classification == TRANSIENT)
    return _by(bundle, found[0][1].rule, SPECIFIC, _quoted(bundle, found), next(retries, None))


def _lasting(bundle: Bundle, found: Found) -> Answered | None:
    named = [(step, finding) for step, finding in found if not (finding.rule.transient or finding.rule.names_nothing)]
    if not named:
        return None
    step, finding = min(named, key=lambda pair: (not pair[0].ended_build, not _is_sure(pair[1])))
    # A failure that the build carried on past does not explain one that ended it and that no rule knows.
    explained = {step for step, finding in found if not finding.rule.names_nothing}
    unexplained = any(other.ended_build and other not in explained for other in bundle.jenkins.failed_steps)
    sure = _is_sure(finding) and (step.ended_build or not unexplained)
    facts = [quote(bundle, step, finding.line), *_quoted(bundle, found), *([] if sure else endings(bundle))]
    facts += [fact for s in SCANNERS if s.classification == finding.rule.classification for fact in _cited(bundle, s)]
    return _by(bundle, finding.rule, SPECIFIC if sure else GENERIC, facts)


def _unrecognised(bundle: Bundle, found: Found, rules: Sequence[Rule]) -> Answered:
    build = bundle.jenkins
    reruns = [
        Fact(statement=f"failed, and then passed: {test.message}", source="jenkins", reference=f"test {test.name}")
        for test in build.flaky_tests[:3]
        if not test.certain
    ]
    findings = [fact for report in build.scanner_reports[:2] if report.counts for fact in cite(report, 1)]
    facts = [*_quoted(bundle, found), *endings(bundle), *reruns, *findings]
    faulted = any(fault_in(step, rules) for step in build.failed_steps)
    cause = (
        "Beside a transient fault, there is a failure that no rule knows." if faulted else "No rule knows this failure."
    )
    return _answer(bundle, None, UNKNOWN, 0, facts, (cause, "Start from the lines quoted here."))


def _is_sure(finding: Finding) -> bool:
    return finding.rule.specific and not finding.nearby


def _quoted(bundle: Bundle, found: Found) -> list[Fact]:
    return [quote(bundle, step, finding.line) for step, finding in found]


def _by(bundle: Bundle, rule: Rule, confidence: float, facts: list[Fact], action: str | None = None) -> Answered:
    return _answer(bundle, rule.id, rule.classification, confidence, facts, (rule.cause, rule.advice), action)


def _answer(
    bundle: Bundle,
    rule: str | None,
    classification: str,
    confidence: float,
    facts: list[Fact],
    cause_and_advice: tuple[str, str],
    action: str | None = None,
) -> Answered:
    diagnosis = Diagnosis(
        tier=Tier.RULES,
        incident_id=bundle.incident_id,
        classification=classification,
        confidence=confidence,
        facts=tuple(dict.fromkeys(facts))[:MAX_FACTS],
        inferences=cause_and_advice[:1],
        first_failed_gate=bundle.jenkins.first_failed_stage,
        requested_action=RequestedAction(type="run_ariadne_job", id=action) if action else None,
        human_required=action is None,
        reason=cause_and_advice[1],
    )
    return Answered(diagnosis, Basis(rule=rule, specific=confidence >= SPECIFIC))
