"""Why a line that matches a rule was not taken for the cause. It only puts words to what `explain` decides."""

from collections.abc import Sequence

from ariadne_triage.evidence.excerpt.layout import WIDE
from ariadne_triage.evidence.log.long_lines import MAX_LINE_BYTES, shown
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.faults import last_word, why_not_final
from ariadne_triage.model.rule import Rule, is_output
from ariadne_triage.model.rules import explain, whole_of
from ariadne_triage.model.signature import is_echo


def why_not_counted(
    rule: Rule, line: str, step: FailedStep | None, rules: Sequence[Rule], redact: Redactor, *, at_the_end: bool
) -> str | None:
    """`step` is the failed step in whose stage the line stands, if any, and `at_the_end` whether it ends that."""
    if is_echo(line):
        return "it is a shell's echo of a command"
    if not is_output(line):
        return "it is a passing test, a commit's subject or a listing"
    if step is None:
        return "it is not in a stage that failed"
    forms = {form for size in (WIDE, MAX_LINE_BYTES) if rule.signature.matches(form := shown(line, size, redact))}
    if not forms:
        return "what it matches is redacted, or cut from a long line"
    finding = explain(step, rules)
    if rule.transient and (why_not := why_not_final(rule, line, step)):
        return why_not
    if rule.transient and not (at_the_end and last_word(rule, step)):
        return "the step went on to print something else"
    if not rule.transient and not rule.applies_to(whole_of(step)):
        return "the step lacks the other line that the rule needs"
    if finding and finding.rule == rule:
        kept = at_the_end or not forms.isdisjoint(f"{step.highlights}\n{step.context}".split("\n"))
        return None if kept else "another of its lines is taken"
    if finding and rule.transient and not finding.rule.transient:
        return f"the step also failed in another way: {finding.line.strip()}"
    if finding is None or (rule.only_at_the_end and not at_the_end):
        return "the step went on past it"
    return f"{finding.rule.id} ranks higher"
