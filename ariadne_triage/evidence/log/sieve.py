"""The parts of a stretch of output that may be worth showing: what surrounds its alarms, and its end."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from ariadne_triage.evidence.log.alarms import alarms_in
from ariadne_triage.evidence.log.kinds import ASSERTING, HINTING, VERDICTS, Kind, kind_of
from ariadne_triage.evidence.log.long_lines import its_start
from ariadne_triage.evidence.log.piece import Line, Piece, line_of, shape
from ariadne_triage.evidence.log.watched import Watched

TAIL_LINES = 400
_BEFORE, _AFTER, _COVERED = 10, 90, 30
_BEFORE_AN_EXIT, _AFTER_THE_UNUSUAL = 200, 10
# How many windows are kept from the start and from the end, for each group of kinds, so that none crowds out another.
_GROUPS = {
    VERDICTS: (15, 25),
    ASSERTING - VERDICTS: (10, 30),
    HINTING: (0, 15),
}
_EXIT_WINDOWS = 6
_UNUSUAL_WINDOWS = 100
_WINDOWS_PER_SHAPE = 2
_MAX_SHAPES = 5000
_LIGHT_BYTES, _WHOLE_LINES = 24 * 1024, 2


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

    def lighten(self) -> None:
        """Long lines far from the alarm would be shown short, if at all."""
        if sum(map(len, self.rows)) > _LIGHT_BYTES:
            near = range(_BEFORE, _BEFORE + _WHOLE_LINES)
            self.rows = [row if index in near else its_start(row) for index, row in enumerate(self.rows)]


def fullest(rows: Iterable[tuple[int, bytes]]) -> dict[int, bytes]:
    return dict(sorted(rows, key=lambda row: len(row[1])))


class _Group:
    def __init__(self, first: int, last: int) -> None:
        self.covered = 0
        self.first: list[_Window] = []
        self.last: deque[_Window] = deque(maxlen=last)
        self._most_first = first

    def add(self, window: _Window) -> None:
        (self.first if len(self.first) < self._most_first else self.last).append(window)


class Sieve:
    def __init__(self, watched: Watched) -> None:
        self._watched, self._scale = watched, watched.scale
        self._groups = {kinds: _Group(a * self._scale, b * self._scale) for kinds, (a, b) in _GROUPS.items()}
        self._exits: deque[_Window] = deque(maxlen=_EXIT_WINDOWS)
        self._unusual: deque[_Window] = deque(maxlen=_UNUSUAL_WINDOWS * self._scale)
        self._open: list[_Window] = []
        self._shapes: Counter[bytes] = Counter()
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
            if window.end <= piece.end:
                window.lighten()
        self._open = [window for window in self._open if window.end > piece.end]
        while len(self._recent) > 1 and piece.end - self._recent[1].first >= TAIL_LINES * self._scale:
            self._recent.popleft()

    def tail(self) -> list[Line]:
        window = self._tail()
        return [line_of(*row) for row in enumerate(window.rows, window.first)]

    def rows(self) -> dict[int, bytes]:
        """By number. A line that is not of this stretch is blank."""
        framed = (window for group in self._groups.values() for window in (*group.first, *group.last))
        windows = chain(framed, self._exits, self._unusual, [self._tail()])
        return fullest(row for window in windows for row in enumerate(window.rows, window.first))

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
        group = next((group for kinds, group in self._groups.items() if kind in kinds), None)
        if group is None or number < group.covered:
            return
        if len(self._shapes) > _MAX_SHAPES:
            self._shapes.clear()
        if kind is not Kind.EXIT:
            self._shapes[form] += 1
        group.covered = number + _COVERED
        self._open.append(self._window(number - _BEFORE, number + _AFTER))
        group.add(self._open[-1])
