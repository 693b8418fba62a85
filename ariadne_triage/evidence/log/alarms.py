"""The lines of a piece that may tell of a failure, found in one pass and at a bounded cost however many they are."""

from functools import cached_property, lru_cache
from itertools import islice

from ariadne_triage.evidence.log.kinds import ASSERTING, HINTING, pattern_of
from ariadne_triage.evidence.log.piece import Line, Piece, shape
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.model.signature import is_echo

_FLOOD, _MOST_OF_A_FLOOD = 60, 150


class Alarms:
    """Of a flood it has the first few, and then the last few that differ in more than numbers."""

    def __init__(self, piece: Piece, watched: Watched) -> None:
        self._piece, self._watched = piece, watched
        hits = list(islice(piece.matching(watched.alarms), _FLOOD))
        self._is_flood = len(hits) == _FLOOD
        self._numbers = _thinned(piece, hits) if self._is_flood else [hit.number for hit in hits]
        rows = (
            [piece.rows[n - piece.first] for n in self._numbers] if self._is_flood else [h.text.encode() for h in hits]
        )
        self._sifted = Piece(0, b"\n".join([b"", *rows]))
        self.asserting, self.hinting = self._matching(pattern_of(ASSERTING)), self._matching(pattern_of(HINTING))

    @cached_property
    def unusual(self) -> list[int]:
        """A line that green builds do not print is an alarm of a kind, whatever it says."""
        numbers = self._watched.baseline.unusual(self._piece)
        return numbers if len(numbers) <= _MOST_OF_A_FLOOD else numbers[:_FLOOD] + numbers[-_FLOOD:]

    @cached_property
    def causes(self) -> list[Line]:
        """One cause forbids a retry, so not even a flood of other alarms may hide it."""
        causes = self._matching(self._watched.causes)
        if causes or not self._is_flood:
            return causes
        return list(islice(filter(self._counts, self._piece.matching(self._watched.causes)), 1))

    def _matching(self, pattern: str) -> list[Line]:
        hits = islice(self._sifted.matching(pattern), _MOST_OF_A_FLOOD)
        return sorted({Line(self._numbers[hit.number], hit.text) for hit in hits if self._counts(hit)})

    def _counts(self, line: Line) -> bool:
        return not (is_echo(line.text) or self._watched.baseline.has_alarm(line.text))


@lru_cache(maxsize=4)
def alarms_in(piece: Piece, watched: Watched) -> Alarms:
    """The console, the stage and the command all ask about the same piece in turn."""
    return Alarms(piece, watched)


def _thinned(piece: Piece, first_hits: list[Line]) -> list[int]:
    forms = shape(piece.data).split(b"\n")[1:]
    first = {forms[hit.number - piece.first]: hit.number for hit in reversed(first_hits)}
    last = dict(zip(forms, range(piece.first, piece.end), strict=True))
    return [*first.values(), *sorted(last.values(), reverse=True)]
