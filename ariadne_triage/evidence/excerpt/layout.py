"""Fitting lines into a budget, best first, and laying them out in the log's order."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ariadne_triage.evidence.log.kinds import speaks_of_failure
from ariadne_triage.evidence.log.piece import Line
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.text import FAILURE_WORDS, clip

WIDE, NARROW, _NARROWEST = 500, 180, 20
GAP = "…"
_WIDE_LINES, _WIDE_ALARMS = 6, 10
_MAX_COPIES = 6
_SHORTEST_FOLDED = 12
_GAP_BYTES = len(f"{GAP}\n".encode())
_FAILURE_WORD = re.compile("|".join(FAILURE_WORDS), re.IGNORECASE)
_NUMBER = re.compile(r"\b[a-f]*+\d[0-9a-f]*+\b|\d+")


def shorten(text: str, size: int) -> str:
    """A line's start, and its first word of failure if that lies further on. Redact first."""
    short = clip(text, size)
    word = _FAILURE_WORD.search(text, max(0, len(short) - 20)) if short != text else None
    if word is None or _FAILURE_WORD.search(short):
        return short
    head = clip(text, max(size // 3, min(size * 3 // 4, 130)))
    return clip(f"{head} {text[max(word.start() - size // 8, len(head)) :]}", size)


class Page:
    def __init__(self, lines: Sequence[Line], blank: set[int], budget: int, redact: Redactor) -> None:
        """`lines` are all that may be shown, in order. To leave out only `blank` lines makes no gap."""
        self._lines, self._redact = lines, redact
        self._index = {line.number: index for index, line in enumerate(lines)}
        before = (0, *(line.number for line in lines))
        self._joined = [blank.issuperset(range(a + 1, b.number)) for a, b in zip(before, lines, strict=False)]
        self._shown: dict[int, str] = {}
        self._copies: Counter[str] = Counter()
        self._room = budget - _GAP_BYTES
        self._wide_alarms = 0

    def fill(self, ranked: Iterable[Line], *, fold: bool = True) -> None:
        for line in ranked:
            index = self._index.get(line.number)
            if index is None or index in self._shown or (self._shown and min(len(line.text), NARROW) > self._room):
                continue
            form = _form(line)
            if fold and self._copies[form] >= _MAX_COPIES and len(form) >= _SHORTEST_FOLDED:
                continue
            overhead = len(f"{line.number}: \n") + self._new_gaps(index) * _GAP_BYTES
            text = self._shortened(line, self._width(line, form, overhead))
            if (cost := overhead + len(text.encode())) <= self._room:
                self._shown[index], self._room = text, self._room - cost
                self._copies[form] += 1

    def widen(self) -> None:
        """Spend what is left on the lines that were shortened, best first."""
        for index, text in self._shown.items():
            if self._room > 0 and text.endswith(GAP):
                size = len(text.encode())
                wider = self._shortened(self._lines[index], min(WIDE, size + self._room))
                if 0 < (cost := len(wider.encode()) - size) <= self._room:
                    self._shown[index], self._room = wider, self._room - cost

    def text(self) -> str:
        rows, previous, room = [], -1, self._room
        for index in sorted(self._shown):
            if index != previous + 1 or not self._joined[index]:
                note = self._folded(previous, index)
                room -= len(note)
                rows.append(GAP + note if room >= 0 else GAP)
            rows.append(f"{self._lines[index].number}: {self._shown[index]}")
            previous = index
        return "\n".join([*rows, GAP] if rows and previous + 1 < len(self._lines) else rows)

    def _shortened(self, line: Line, width: int) -> str:
        """The whole bundle is redacted once more, and a cut must not give that more to do."""
        whole = self._redact(line.text)
        short = shorten(whole, width)
        return short if short == whole else self._redact(short)

    def _width(self, line: Line, form: str, overhead: int) -> int:
        if not self._shown:
            return min(WIDE, max(_NARROWEST, self._room - overhead))
        is_alarm = len(line.text) > NARROW and not self._copies[form] and speaks_of_failure(line.text)
        self._wide_alarms += is_alarm
        if len(self._shown) < _WIDE_LINES or (is_alarm and self._wide_alarms <= _WIDE_ALARMS):
            return min(WIDE, max(NARROW, self._room // 8))
        return NARROW

    def _new_gaps(self, index: int) -> int:
        joins_above = self._joined[index] and (index == 0 or index - 1 in self._shown)
        joins_below = index + 1 == len(self._lines) or (self._joined[index + 1] and index + 1 in self._shown)
        return 1 - joins_above - joins_below

    def _folded(self, above: int, below: int) -> str:
        left_out = self._lines[above + 1 : below]
        if above < 0 or len(left_out) < 2 or not all(self._joined[above + 1 : below + 1]):
            return ""
        form = _form(self._lines[above])
        return f" {len(left_out)} similar lines" if all(_form(line) == form for line in left_out) else ""


def _form(line: Line) -> str:
    return _NUMBER.sub("0", line.text[:WIDE].strip())
