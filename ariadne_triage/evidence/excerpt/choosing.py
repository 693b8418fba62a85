"""The lines of a console that best tell why it failed, within a budget."""

import re
from collections import deque
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from operator import mul
from typing import NamedTuple

from ariadne_triage.evidence.excerpt.features import Features, Focus, describe
from ariadne_triage.evidence.excerpt.layout import NARROW, WIDE, Page
from ariadne_triage.evidence.excerpt.ranking import Weights, fitted_weights, scores
from ariadne_triage.evidence.log.console import Console
from ariadne_triage.evidence.log.long_lines import MAX_LINE_BYTES, shown
from ariadne_triage.evidence.log.piece import Line, line_of
from ariadne_triage.evidence.log.sections import Failure
from ariadne_triage.evidence.log.sieve import fullest
from ariadne_triage.evidence.redaction import Redactor

BUDGET = 8192
_BEFORE_THE_FRAME = 3
_LAST_WORDS = 3
_FAILED_COMMANDS_SHARE = 0.3
# The least that a line must be worth, of what it would need if the budget were shared out by score.
_WORTH_SHOWING = 0.02
_USUAL_NEIGHBOURS = 2
_SAYS_NOTHING = re.compile(
    r"$|\[Pipeline\] (?:[{}]$|// |stage$|getContext$|withEnv$|script$)|travis_(?:time|fold):\S+$"
)


class Candidates(NamedTuple):
    lines: list[Features]
    blank: set[int]


def excerpt(console: Console, redact: Redactor, budget: int = BUDGET, weights: Weights | None = None) -> str:
    """Each line after its number, and a mark for each gap. With a final newline, it still fits the budget."""
    found = candidates(console)
    if not found.lines:
        return ""
    ranked = _worth_showing(found.lines, scores(found.lines, weights or fitted_weights()), budget)
    page = Page([features.line for features in found.lines], found.blank, budget, redact)
    page.fill(ranked[:_BEFORE_THE_FRAME])
    page.fill(_frame(console), fold=False)
    commands = _focus(console).commands
    page.fill((line for line in ranked if any(line.number in span for span in commands)), share=_FAILED_COMMANDS_SHARE)
    page.fill(ranked)
    page.widen()
    text = redact(page.text())  # Lines can make a secret together that none is alone.
    while len(text.encode()) >= budget:
        text = text.rpartition("\n")[0]
    return text


def candidates(console: Console) -> Candidates:
    *earlier, last = console.failures
    rows = fullest(chain(console.whole.rows().items(), (row for row in last.telling.rows().items() if row[1])))
    lines = {number: line_of(number, row) for number, row in rows.items()}
    endings = (line for failure in earlier for line in failure.telling.tail)
    lines |= {line.number: line for line in chain(endings, _frame(console))}
    blank = {number for number, line in lines.items() if _SAYS_NOTHING.match(line.text)}
    telling = [line for number, line in sorted(lines.items()) if number not in blank]
    return Candidates(list(describe(telling, _focus(console), console.watched.baseline)) if telling else [], blank)


def passage(ranked: Iterable[Line], budget: int, redact: Redactor, whole: Container[Line] = ()) -> str:
    """As many of the best lines as fit, in the log's order. Those in `whole` are not cut, since a rule must match."""
    chosen: dict[int, str] = {}
    for number, text in ranked:
        if number not in chosen and min(len(text), WIDE) < budget:
            kept = shown(text, min(MAX_LINE_BYTES, budget - 1) if (number, text) in whole else WIDE, redact)
            if (cost := len(kept.encode()) + 1) <= budget:
                chosen[number], budget = kept, budget - cost
    return "\n".join(text for _, text in sorted(chosen.items()))


def last_lines(lines: Sequence[Line], budget: int, redact: Redactor) -> str:
    """With none left out between them, since what follows a line decides whether it was a command's last word."""
    kept = deque(shown(line.text, WIDE, redact) for line in lines)
    while len("\n".join(kept).encode()) > budget:
        kept.popleft()
    return "\n".join(kept)


def _worth_showing(lines: Sequence[Features], score: Sequence[float], budget: int) -> list[Line]:
    """Best first. A log that fits is shown whole, but what green builds print too only beside what they do not."""
    costs = [min(len(features.line.text), NARROW) for features in lines]
    floor = _WORTH_SHOWING * sum(map(mul, score, costs)) / budget if sum(costs) > budget else 0
    news = [index for index, features in enumerate(lines) if not features.is_usual and score[index] >= floor]
    around = range(-_USUAL_NEIGHBOURS, _USUAL_NEIGHBOURS + 1)
    near = {index + step for index in news for step in around}
    worthy = (index for index in range(len(lines)) if index in near and score[index] >= floor)
    return [lines[index].line for index in sorted(worthy, key=lambda index: -score[index])]


def _focus(console: Console) -> Focus:
    known = [failure for failure in console.failures if failure.error]
    commands = console.commands.failed or [failure.telling.span for failure in known if failure.telling.span]
    return Focus(commands, [failure.section.output.span for failure in known], console.unwinds_at, console.retried)


def _frame(console: Console) -> Iterator[Line]:
    """What a reader needs whatever its score: where each failure was, how it ended, and what a rule will quote."""
    in_turn = zip_longest(*map(_frame_of, reversed(console.failures)))
    return chain(filter(None, chain.from_iterable(in_turn)), [line for line in console.whole.tail() if line.text][-1:])


def _frame_of(failure: Failure) -> Iterator[Line]:
    own = failure.own_output
    yield from (*failure.error[:3], *own.signature_lines[:2], *failure.telling.causes[:3])
    if failure.section.heading:
        yield failure.section.heading
    if failure.error:
        yield from filter(None, [own.last_echo])
        yield from reversed(own.ending[-_LAST_WORDS:])
