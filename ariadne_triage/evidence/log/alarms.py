"""The lines of a piece that may tell of a failure, found at a bounded cost however many they are."""

from functools import cached_property, lru_cache
from itertools import islice

from ariadne_triage.evidence.log.kinds import ALARMING, ASSERTING, VERDICTS, pattern_of
from ariadne_triage.evidence.log.piece import Line, Piece, shape
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.model.rule import is_output
from ariadne_triage.model.signature import is_echo

_FLOOD = 80
_LAST_OF_A_FLOOD = ((VERDICTS, 40), (ASSERTING, 40), (ALARMING, 20))
_MAX_CAUSES = 20
_UNUSUAL_AT_EACH_END = 75


class Alarms:
    def __init__(self, piece: Piece, watched: Watched) -> None:
        self._piece, self._watched = piece, watched

    @cached_property
    def lines(self) -> list[Line]:
        """Of a flood, the first few, and then the last few that differ in more than numbers."""
        hits = list(islice(self._piece.matching(pattern_of(ALARMING)), _FLOOD))
        return list(filter(self._counts, hits if len(hits) < _FLOOD else _thinned(self._piece, hits)))

    @cached_property
    def causes(self) -> list[Line]:
        """One cause forbids a retry, so these have a search of their own, which no flood can crowd."""
        return self._said(self._watched.causes)

    @cached_property
    def own_causes(self) -> list[Line]:
        return self._said(self._watched.own_causes)

    @cached_property
    def unusual(self) -> list[int]:
        """A line that green builds do not print is an alarm of a kind, whatever it says."""
        numbers = self._watched.baseline.unusual(self._piece)
        return sorted({*numbers[:_UNUSUAL_AT_EACH_END], *numbers[-_UNUSUAL_AT_EACH_END:]})

    def _said(self, pattern: str) -> list[Line]:
        said = (line for line in self._piece.matching(pattern) if is_output(line.text))
        return list(islice((line for line in said if not self._watched.baseline.has_cause(line.text)), _MAX_CAUSES))

    def _counts(self, line: Line) -> bool:
        return not (is_echo(line.text) or self._watched.baseline.has_alarm(line.text))


@lru_cache(maxsize=4)
def alarms_in(piece: Piece, watched: Watched) -> Alarms:
    """The console, the stage and the command all ask about the same piece in turn."""
    return Alarms(piece, watched)


def _thinned(piece: Piece, first_hits: list[Line]) -> list[Line]:
    places = dict(zip(shape(piece.data).split(b"\n")[1:], range(len(piece.rows)), strict=True))
    indices = sorted(places.values(), reverse=True)
    backwards = Piece(0, b"\n".join([b"", *map(piece.rows.__getitem__, indices)]))
    last_hits = (
        Line(piece.first + indices[hit.number], hit.text)
        for kinds, most in _LAST_OF_A_FLOOD
        for hit in islice(backwards.matching(pattern_of(kinds)), most)
    )
    first_of_each = {shape(hit.text.encode()): hit for hit in reversed(first_hits)}
    return sorted({*first_of_each.values(), *last_hits})
