"""What a job prints when it passes. A line that a green build printed too did not turn this one red."""

import re
from collections.abc import Iterable
from itertools import islice

from ariadne_triage.evidence.log.kinds import ALARMING, pattern_of
from ariadne_triage.evidence.log.lines import read_pieces
from ariadne_triage.evidence.log.piece import Piece, shape, without_numbers

_MAX_SHAPES = 250_000
_MAX_ALARMS, _MAX_CAUSES_IN_A_PIECE = 20_000, 200
# Numbers that change what a line means: that there were none, and an HTTP status.
_TELLING_NUMBER = re.compile(r"(?<![\d.:])(?:0|[45]\d\d)(?![\d.:])")
_TIME_OR_ID = re.compile(r"[0-9a-f-]{7,}|\d++[.:][\d.:]++|\d{4,}")


class Baseline:
    def __init__(self) -> None:
        self._shapes: set[int] = set()
        self._alarms: set[int] = set()
        self._causes: set[int] = set()

    def learn(self, chunks: Iterable[bytes], causes: str) -> None:
        for piece in read_pieces(chunks):
            if len(self._shapes) >= _MAX_SHAPES:
                return
            rows = dict(zip(map(hash, shape(piece.data).split(b"\n")[1:]), piece.rows, strict=True))
            new = Piece(0, b"\n".join([b"", *(row for form, row in rows.items() if form not in self._shapes)]))
            alarms = islice(new.matching(pattern_of(ALARMING)), _MAX_ALARMS - len(self._alarms))
            self._alarms.update(_alarm(line.text) for line in alarms)
            if causes and len(self._causes) < _MAX_ALARMS:
                self._causes.update(
                    _cause(line.text) for line in islice(piece.matching(causes), _MAX_CAUSES_IN_A_PIECE)
                )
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
        return bool(self._alarms) and _alarm(text) in self._alarms

    def has_cause(self, text: str) -> bool:
        """Stricter still, since a cause that is discounted no longer forbids a retry."""
        return bool(self._causes) and _cause(text) in self._causes

    def excuses(self, text: str) -> bool:
        return self.has_alarm(text) or self.has_cause(text)


def _alarm(text: str) -> int:
    return hash((without_numbers(text), *_TELLING_NUMBER.findall(text)))


def _cause(text: str) -> int:
    return hash(_TIME_OR_ID.sub("", text))
