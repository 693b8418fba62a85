"""The parts of a stretch of output that may be worth showing: what surrounds its alarms, and its end."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from ariadne_triage.evidence.log.alarms import alarms_in
from ariadne_triage.evidence.log.kinds import ALARMING, ASSERTING, Kind, kind_of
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
        self._covered = {True: 0, False: 0}  # By whether the alarm asserts a failure.
        self._recent: deque[Piece] = deque()

    def add(self, piece: Piece) -> None:
        self._recent.append(piece)
        alarms = alarms_in(piece, self._watched)
        for line in alarms.lines:
            if self._shapes[form := shape(line.text.encode())] < _WINDOWS_PER_SHAPE:
                self._on_alarm(line.number, kind_of(line.text), form)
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

    def _on_alarm(self, number: int, kind: Kind, form: bytes) -> None:
        if kind is Kind.EXIT and not (self._exits and number < self._exits[-1].end):
            # An exit gives no cause, and what stands above it may, with no alarm of its own.
            self._exits.append(self._window(number - _BEFORE_AN_EXIT, number + _COVERED))
            self._open.append(self._exits[-1])
        if kind not in ALARMING or number < self._covered[asserts := kind in ASSERTING]:
            return
        if len(self._shapes) > _MAX_SHAPES:
            self._shapes.clear()
        if kind is not Kind.EXIT:
            self._shapes[form] += 1
        self._covered[asserts] = number + _COVERED
        self._open.append(window := self._window(number - _BEFORE, number + _AFTER))
        if not asserts:
            self._hints.append(window)
        elif len(self._first) < _FIRST_WINDOWS * self._scale:
            self._first.append(window)
        else:
            self._last.append(window)
