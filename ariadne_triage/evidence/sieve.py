"""The parts of a stretch of output that may be worth showing: what surrounds its alarms, and its end."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from ariadne_triage.evidence.baseline import Baseline
from ariadne_triage.evidence.kinds import ASSERTING, HINTING, Kind, kind_of, pattern_of
from ariadne_triage.evidence.piece import Line, Piece, line_of, shape

TAIL_LINES = 400
_BEFORE, _AFTER, _COVERED = 10, 90, 30
_BEFORE_AN_EXIT = 200
_FIRST_WINDOWS, _LAST_WINDOWS, _HINT_WINDOWS = 20, 40, 15
_EXIT_WINDOWS = 6
_WINDOWS_PER_SHAPE = 2
_MAX_SHAPES = 5000


@dataclass(slots=True)
class _Window:
    first: int
    end: int
    rows: list[bytes]

    def fill(self, first: int, rows: list[bytes]) -> None:
        self.rows += rows[self.first + len(self.rows) - first : self.end - first]


class Sieve:
    def __init__(self, baseline: Baseline, scale: int = 1) -> None:
        self._baseline, self._scale = baseline, scale
        self._first: list[_Window] = []
        self._last: deque[_Window] = deque(maxlen=_LAST_WINDOWS * scale)
        self._hints: deque[_Window] = deque(maxlen=_HINT_WINDOWS * scale)
        self._exits: deque[_Window] = deque(maxlen=_EXIT_WINDOWS)
        self._open: list[_Window] = []
        self._shapes: Counter[bytes] = Counter()
        self._covered = {True: 0, False: 0}
        self._tail: list[bytes] = []
        self._end = 0

    def add(self, piece: Piece) -> None:
        if piece.first != self._end:
            self._tail += [b""] * min(piece.first - self._end, _BEFORE)
            self._open = []
        rows = self._tail + piece.rows
        first = piece.end - len(rows)
        for asserts, kinds in ((True, ASSERTING), (False, HINTING)):
            for line in piece.hits(pattern_of(kinds)):
                if not asserts and kind_of(line.text) is Kind.EXIT:
                    self._look_back(line, first)
                elif line.number >= self._covered[asserts] and self._is_new(line) and kind_of(line.text) in kinds:
                    self._frame(line, first, asserts=asserts)
        for window in self._open:
            window.fill(first, rows)
        self._open = [window for window in self._open if window.end > piece.end]
        self._tail, self._end = rows[-TAIL_LINES * self._scale :], piece.end

    def tail(self) -> list[Line]:
        return list(map(line_of, range(self._end - len(self._tail), self._end), self._tail))

    def rows(self) -> Iterator[tuple[int, bytes]]:
        """By number, in no order, and some more than once."""
        for window in chain(self._first, self._last, self._hints, self._exits):
            yield from enumerate(window.rows, window.first)
        yield from enumerate(self._tail, self._end - len(self._tail))

    def _is_new(self, line: Line) -> bool:
        return self._shapes[shape(line.text.encode())] < _WINDOWS_PER_SHAPE and not self._baseline.has_alarm(line.text)

    def _look_back(self, line: Line, earliest: int) -> None:
        """One failure passes through several wrappers, so exits that stand close together share a window."""
        if self._exits and line.number < self._exits[-1].end:
            return
        self._exits.append(_Window(max(line.number - _BEFORE_AN_EXIT, earliest), line.number + _COVERED, []))
        self._open.append(self._exits[-1])

    def _frame(self, line: Line, earliest: int, *, asserts: bool) -> None:
        if len(self._shapes) > _MAX_SHAPES:
            self._shapes.clear()
        self._shapes[shape(line.text.encode())] += 1
        self._covered[asserts] = line.number + _COVERED
        window = _Window(max(line.number - _BEFORE, earliest), line.number + _AFTER, [])
        self._open.append(window)
        if not asserts:
            self._hints.append(window)
        elif len(self._first) < _FIRST_WINDOWS * self._scale:
            self._first.append(window)
        else:
            self._last.append(window)
