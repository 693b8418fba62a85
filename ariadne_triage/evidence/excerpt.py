"""Choosing the lines that fit a budget, and laying them out."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from ariadne_triage.evidence.console import Console, Failure
from ariadne_triage.evidence.lines import Line
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.text import clip

BUDGET = 8192
MAX_SHOWN_LINE_BYTES = 500
GAP = "…"
_LAST_WORDS = 8


def excerpt(console: Console, redact: Redactor) -> str:
    """The console's most telling lines in their order, each after its number, with a mark for each gap."""
    in_turn = chain.from_iterable(zip_longest(*map(_ranked, reversed(console.failures))))
    whole = console.whole
    ranked = chain(list(whole.tail)[-1:], filter(None, in_turn), whole.notable, reversed(whole.tail))
    rows, previous = [], 0
    for line in _fit(ranked, BUDGET, redact, overhead=len(f"{GAP}\n99999999: ".encode())):
        if line.number != previous + 1:
            rows.append(GAP)
        rows.append(f"{line.number}: {line.text}")
        previous = line.number
    return "\n".join(rows)


def passage(ranked: Iterable[Line], budget: int, redact: Redactor) -> str:
    return "\n".join(line.text for line in _fit(ranked, budget, redact, overhead=0))


def last_lines(lines: Sequence[Line], budget: int, redact: Redactor) -> str:
    """With none left out between them, since what follows a line decides whether it was a command's last word."""
    kept = deque(clip(redact(line.text), MAX_SHOWN_LINE_BYTES) for line in lines)
    while len("\n".join(kept).encode()) > budget:
        kept.popleft()
    return "\n".join(kept)


def _ranked(failure: Failure) -> Iterator[Line]:
    own, around = failure.own_output, failure.section.output
    backwards = list(reversed(own.tail))
    return chain(failure.error, backwards[:_LAST_WORDS], own.notable, around.notable, backwards, reversed(around.tail))


def _fit(ranked: Iterable[Line], budget: int, redact: Redactor, *, overhead: int) -> list[Line]:
    chosen: dict[int, Line] = {}
    for number, text in ranked:
        if number not in chosen:
            shown = clip(redact(text), MAX_SHOWN_LINE_BYTES)
            cost = len(shown.encode()) + 1 + overhead
            if cost <= budget:
                chosen[number], budget = Line(number, shown), budget - cost
    return sorted(chosen.values())
