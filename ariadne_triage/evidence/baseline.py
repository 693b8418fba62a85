"""What a job prints when it passes. A line that a green build printed too did not turn this one red."""

from collections.abc import Iterable
from itertools import islice

from ariadne_triage.evidence.kinds import ASSERTING, HINTING, pattern_of
from ariadne_triage.evidence.lines import read_pieces
from ariadne_triage.evidence.piece import shape
from ariadne_triage.model.signature import any_of

_MAX_SHAPES = 250_000
_MAX_ALARMS = 20_000


class Baseline:
    def __init__(self, causes: str = any_of(())) -> None:
        self._alarm = any_of((pattern_of(ASSERTING | HINTING), causes))
        self._shapes: set[int] = set()
        self._alarms: set[int] = set()

    def learn(self, chunks: Iterable[bytes]) -> None:
        for piece in read_pieces(chunks):
            if len(self._shapes) < _MAX_SHAPES:
                self._shapes.update(map(hash, shape(piece.data).split(b"\n")))
            if len(self._alarms) < _MAX_ALARMS:
                alarms = (*islice(piece.matching(self._alarm), 300), *piece.hits(self._alarm))
                self._alarms.update(hash(shape(line.text.encode())) for line in alarms)

    def has(self, text: str) -> bool:
        return bool(self._shapes) and hash(shape(text.encode())) in self._shapes

    def has_alarm(self, text: str) -> bool:
        """Kept apart from other lines, because `Failures: 0` and `Failures: 2` have one shape."""
        return bool(self._alarms) and hash(shape(text.encode())) in self._alarms
