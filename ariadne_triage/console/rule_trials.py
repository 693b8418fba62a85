"""`ariadne rules try`: a log read as `ariadne triage` reads it, with every match of a rule and what became of it."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ariadne_triage.clock import Clock
from ariadne_triage.config.settings import Settings
from ariadne_triage.console.log_files import name_of, read_log
from ariadne_triage.console.rule_lists import listed
from ariadne_triage.diagnosis.counting import why_not_counted
from ariadne_triage.diagnosis.rules import diagnose
from ariadne_triage.diagnosis.watching import watching
from ariadne_triage.errors import InputError
from ariadne_triage.evidence.build import from_read_log
from ariadne_triage.evidence.bundle import assemble
from ariadne_triage.evidence.excerpt.layout import WIDE
from ariadne_triage.evidence.log.console import Console
from ariadne_triage.evidence.log.lines import read_pieces
from ariadne_triage.evidence.log.long_lines import shown
from ariadne_triage.evidence.log.piece import Line, Piece
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.text import one_line
from ariadne_triage.model.context import Context, LogEvidence
from ariadne_triage.model.diagnosis import TRANSIENT, UNKNOWN, Diagnosis
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.own_rules import bounded, narrow
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.record import Record
from ariadne_triage.model.results import Results
from ariadne_triage.model.rule import Rule
from ariadne_triage.model.signature import Signature, any_of

_FIRST, _LAST = 10, 30


class Choice(NamedTuple):
    rule: str | None
    pattern: str | None
    transient: bool


class Match(Record):
    line: int
    text: str
    rule: str
    counts: bool
    why_not: str | None


class Trial(Record):
    matching_lines: int
    matches: tuple[Match, ...]
    """Of many matching lines, the first and the last."""
    winner: str | None
    diagnosis: Diagnosis


class _Seen:
    def __init__(self) -> None:
        self.count = 0
        self.first: list[Line] = []
        self.last: deque[Line] = deque(maxlen=_LAST)

    def among(self, pieces: Iterable[Piece], pattern: str) -> Iterator[Piece]:
        for piece in pieces:
            for line in piece.matching(pattern):
                self.count += 1
                (self.first if len(self.first) < _FIRST else self.last).append(line)
            yield piece


def try_on(source: str, choice: Choice, policy: Policy, job: str | None, environment: Mapping[str, str]) -> Trial:
    rules, tried = _chosen(choice, listed(policy, job), job)
    ref, redact, now = BuildRef(job or name_of(source), 0), Redactor(Settings.read(environment).secrets), Clock().now()
    seen = _Seen()
    pieces = seen.among(read_pieces(read_log(source)), any_of(rule.signature.pattern for rule in tried))
    console = Console(pieces, watching(policy, ref.job, rules))
    build = from_read_log(console, ref, Results(), redact, now)
    bundle = assemble(build, Context(log_evidence=LogEvidence()), redact, now)
    matches = []
    for line in (*seen.first, *seen.last):
        places = zip(console.failures, bundle.jenkins.failed_steps, strict=False)
        failure, step = next((place for place in places if place[0].holds(line)), (None, None))
        at_the_end = failure is not None and line in (*failure.own_output.ending, *failure.error)
        for rule in (rule for rule in tried if rule.signature.matches(line.text)):
            why_not = why_not_counted(rule, line.text, step, rules, redact, at_the_end=at_the_end)
            text = shown(line.text, WIDE, redact)
            matches.append(Match(line=line.number, text=text, rule=rule.id, counts=not why_not, why_not=why_not))
    diagnosis, basis = diagnose(bundle, policy, rules)
    return Trial(matching_lines=seen.count, matches=tuple(matches), winner=basis.rule, diagnosis=diagnosis)


def as_text(trial: Trial) -> str:
    rows = []
    for match in trial.matches:
        verdict = "counts" if match.counts else f"does not count: {match.why_not}"
        rows += [f"{match.line:>7}: {one_line(match.text)}", f"{'':>9}{match.rule} {verdict}"]
    left_out = trial.matching_lines - _FIRST - _LAST
    rows += [f"{left_out} more matching lines, after the first {_FIRST}, are left out."] * (left_out > 0)
    rows += ["No line matches."] * (not trial.matching_lines)
    said = trial.diagnosis
    winner = f"{trial.winner}: {said.classification}, confidence {said.confidence:g}" if trial.winner else "no rule"
    ending = (("Winner", winner), ("", said.inferences[0]), ("Next", said.reason))
    return "\n".join([*rows, "", *(f"{label:<8} {one_line(text)}" for label, text in ending if text)])


def _chosen(choice: Choice, rules: Sequence[Rule], job: str | None) -> tuple[Sequence[Rule], Sequence[Rule]]:
    """All the rules that apply, and those whose matches are shown."""
    if choice.rule is not None and choice.pattern is not None:
        raise InputError("give --rule or --pattern, and not both")
    if choice.pattern is not None:
        draft = _draft(choice.pattern, TRANSIENT if choice.transient else UNKNOWN)
        return [draft, *rules], [draft]
    if choice.transient:
        raise InputError("--transient says how to try a pattern; give --pattern too")
    if choice.rule is None:
        return rules, [rule for rule in rules if not rule.names_nothing]
    if named := [rule for rule in rules if rule.id in (choice.rule, f"rules.{choice.rule}")]:
        return rules, named
    raise InputError(f"{job or 'the policy'} has no rule {choice.rule!r}; see `ariadne rules list`")


def _draft(pattern: str, classification: str) -> Rule:
    try:
        signature = Signature.model_construct(pattern=narrow(bounded(pattern)), example="", near_miss="")
    except ValueError as error:
        raise InputError(f"--pattern: {error}") from error
    advice = "Add it under `rules` in the policy."
    return Rule("--pattern", classification, True, signature, "The pattern names this failure.", advice, own=True)
