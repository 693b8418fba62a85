"""Fitting lines into a budget, best first, and laying them out in the log's order."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ariadne_triage.evidence.log.kinds import speaks_of_failure
from ariadne_triage.evidence.log.long_lines import MAX_LINE_BYTES, shown
from ariadne_triage.evidence.log.piece import Line, without_numbers
from ariadne_triage.evidence.redaction import Redactor

WIDE, NARROW, _NARROWEST = 500, 180, 20
GAP = "…"
_WIDE_LINES, _WIDE_ALARMS = 6, 10
_MAX_COPIES = 6
_SHORTEST_FOLDED = 12
_GAP_BYTES = len(f"{GAP}\n".encode())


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

    def fill(self, ranked: Iterable[Line], *, fold: bool = True, share: float = 1) -> None:
        """With at most this share of the room that is left."""
        reserve = self._room * (1 - share)
        for line in ranked:
            if self._room < reserve:
                return
            index = self._index.get(line.number)
            if index is None or index in self._shown or (self._shown and min(len(line.text), NARROW) > self._room):
                continue
            form = _form(line)
            if fold and self._copies[form] >= _MAX_COPIES and len(form) >= _SHORTEST_FOLDED:
                continue
            overhead = len(f"{line.number}: \n") + self._new_gaps(index) * _GAP_BYTES
            text = shown(line.text, self._width(line, form, overhead), self._redact)
            if (cost := overhead + len(text.encode())) <= self._room:
                self._shown[index], self._room = text, self._room - cost
                self._copies[form] += 1

    def widen(self) -> None:
        """Spend what is left on the lines that were shortened, best first."""
        for index, text in self._shown.items():
            if self._room > 0 and GAP in text:
                size, whole = len(text.encode()), self._lines[index].text
                most = MAX_LINE_BYTES if speaks_of_failure(whole) else WIDE
                wider = shown(whole, min(most, size + self._room), self._redact)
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
    return without_numbers(line.text[:WIDE].strip())
