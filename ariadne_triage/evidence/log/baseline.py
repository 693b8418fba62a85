"""What a job prints when it passes. A line that a green build printed too did not turn this one red."""

from collections.abc import Iterable
from itertools import islice

from ariadne_triage.evidence.log.lines import read_pieces
from ariadne_triage.evidence.log.piece import Piece, shape

_MAX_SHAPES = 250_000
_MAX_ALARMS = 20_000


class Baseline:
    def __init__(self) -> None:
        self._shapes: set[int] = set()
        self._alarm_shapes: set[int] = set()

    def learn(self, chunks: Iterable[bytes], alarms: str) -> None:
        for piece in read_pieces(chunks):
            if len(self._shapes) >= _MAX_SHAPES:
                return
            rows = dict(zip(map(hash, shape(piece.data).split(b"\n")[1:]), piece.rows, strict=True))
            new = Piece(0, b"\n".join([b"", *(row for form, row in rows.items() if form not in self._shapes)]))
            raised = islice(new.matching(alarms), _MAX_ALARMS - len(self._alarm_shapes))
            self._alarm_shapes.update(hash(shape(line.text.encode())) for line in raised)
            self._shapes.update(rows)

    def unusual(self, piece: Piece) -> list[int]:
        """The number of one line for each shape that no green build printed, in order."""
        if not self._shapes:
            return []
        places = dict(zip(map(hash, shape(piece.data).split(b"\n")[1:]), range(piece.first, piece.end), strict=True))
        return sorted(places[form] for form in places.keys() - self._shapes)

    def has(self, text: str) -> bool:
        return bool(self._shapes) and hash(shape(text.encode())) in self._shapes

    def has_alarm(self, text: str) -> bool:
        """Kept apart from other lines, because `Failures: 0` and `Failures: 2` have one shape."""
        return bool(self._alarm_shapes) and hash(shape(text.encode())) in self._alarm_shapes
