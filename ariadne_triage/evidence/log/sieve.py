"""The parts of a stretch of output that may be worth showing: what surrounds its alarms, and its end."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from ariadne_triage.evidence.log.alarms import alarms_in
from ariadne_triage.evidence.log.kinds import ASSERTING, HINTING, Kind, kind_of
from ariadne_triage.evidence.log.piece import Line, Piece, line_of, shape
from ariadne_triage.evidence.log.watched import Watched

TAIL_LINES = 400
_BEFORE, _AFTER, _COVERED = 10, 90, 30
_BEFORE_AN_EXIT, _AFTER_THE_UNUSUAL = 200, 10
_FIRST_WINDOWS, _LAST_WINDOWS, _HINT_WINDOWS, _EXIT_WINDOWS = 20, 40, 15, 6
_UNUSUAL_WINDOWS = 100
_WINDOWS_PER_SHAPE = 2
_MAX_SHAPES = 5000


@dataclass(slots=True)
class _Window:
    first: int
    end: int
    rows: list[bytes]

    def fill(self, piece: Piece) -> None:
        wanted = self.first + len(self.rows)
        if wanted < piece.end:
            self.rows += [b""] * (min(piece.first, self.end) - wanted)
            self.rows += piece.rows[max(wanted - piece.first, 0) : max(self.end - piece.first, 0)]


class Sieve:
    def __init__(self, watched: Watched) -> None:
        self._watched, self._scale = watched, watched.scale
        self._first: list[_Window] = []
        self._last: deque[_Window] = deque(maxlen=_LAST_WINDOWS * self._scale)
        self._hints: deque[_Window] = deque(maxlen=_HINT_WINDOWS * self._scale)
        self._exits: deque[_Window] = deque(maxlen=_EXIT_WINDOWS)
        self._unusual: deque[_Window] = deque(maxlen=_UNUSUAL_WINDOWS * self._scale)
        self._open: list[_Window] = []
        self._shapes: Counter[bytes] = Counter()
        self._covered = {ASSERTING: 0, HINTING: 0}
        self._recent: deque[Piece] = deque()

    def add(self, piece: Piece) -> None:
        self._recent.append(piece)
        alarms = alarms_in(piece, self._watched)
        for kinds, lines in ((ASSERTING, alarms.asserting), (HINTING, alarms.hinting)):
            for line in lines:
                if line.number >= self._covered[kinds] and self._is_new(line) and kind_of(line.text) in kinds:
                    self._frame(line, kinds)
                if kinds is HINTING and not (self._exits and line.number < self._exits[-1].end):
                    self._look_back(line)
        for number in alarms.unusual:
            if not (self._unusual and number < self._unusual[-1].end):
                self._unusual.append(self._window(number, number + _AFTER_THE_UNUSUAL))
                self._open.append(self._unusual[-1])
        for window in self._open:
            self._fill(window)
        self._open = [window for window in self._open if window.end > piece.end]
        while len(self._recent) > 1 and piece.end - self._recent[1].first >= TAIL_LINES * self._scale:
            self._recent.popleft()

    def tail(self) -> list[Line]:
        window = self._tail()
        return [line_of(*row) for row in enumerate(window.rows, window.first)]

    def rows(self) -> Iterator[tuple[int, bytes]]:
        """By number, in no order, and some more than once. A line that is not of this stretch is blank."""
        for window in chain(self._first, self._last, self._hints, self._exits, self._unusual, [self._tail()]):
            yield from enumerate(window.rows, window.first)

    def _tail(self) -> _Window:
        end = self._recent[-1].end if self._recent else 0
        return self._fill(self._window(end - TAIL_LINES * self._scale, end))

    def _window(self, first: int, end: int) -> _Window:
        return _Window(max(first, self._recent[0].first if self._recent else 0), end, [])

    def _fill(self, window: _Window) -> _Window:
        for piece in self._recent:
            window.fill(piece)
        return window

    def _is_new(self, line: Line) -> bool:
        return self._shapes[shape(line.text.encode())] < _WINDOWS_PER_SHAPE

    def _look_back(self, line: Line) -> None:
        """An exit gives no cause, and what stands above it may, with no alarm of its own."""
        if kind_of(line.text) is Kind.EXIT:
            self._exits.append(self._window(line.number - _BEFORE_AN_EXIT, line.number + _COVERED))
            self._open.append(self._exits[-1])

    def _frame(self, line: Line, kinds: frozenset[Kind]) -> None:
        if len(self._shapes) > _MAX_SHAPES:
            self._shapes.clear()
        self._shapes[shape(line.text.encode())] += 1
        self._covered[kinds] = line.number + _COVERED
        window = self._window(line.number - _BEFORE, line.number + _AFTER)
        self._open.append(window)
        if kinds is HINTING:
            self._hints.append(window)
        elif len(self._first) < _FIRST_WINDOWS * self._scale:
            self._first.append(window)
        else:
            self._last.append(window)
