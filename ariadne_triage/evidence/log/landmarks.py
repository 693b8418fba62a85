"""Finding the few lines that tell a console's structure, so that nothing else is read line by line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ariadne_triage.evidence.log.piece import Line, Piece, line_end, line_of

_TURNS = (
    rb"\[Pipeline\] |\[[^\]\n]++\] \$ |Finished: |Error when executing |Stage \"|Failed in branch |Build step '"
    rb"|Retrying(?: after |(?![^\n]))|FATAL: |ERROR: Error |hudson\.[\w.]+Exception"
)
_REMARKS = rb"\$ |##\[|Created Pod: |Agent |Running on |Starting building: |Finished Build : |Build [^\n]* completed: "
_AT_THE_START = re.compile(rb"\n(?=[\[$#A-CEFRSh])(?:(%s)|%s)" % (_TURNS, _REMARKS))
_TURN_WITHIN = b"[Pipeline] "
_REMARKS_WITHIN = (b" completed with result ", b" completed. Result was ", b" exited with ")


class Landmarks(NamedTuple):
    """Where each line that may be one begins."""

    piece: Piece
    turns: set[int]
    """Lines after which output may belong to something else."""
    remarks: set[int]

    def parts(self) -> Iterator[tuple[Piece, bool]]:
        """The piece in order, each part with whether it is a turn."""
        data, number, done = self.piece.data, self.piece.first, 0
        for start in sorted(self.turns):
            if start > done:
                between = Piece(number, data[done:start])
                number = between.end
                yield between, False
            done = line_end(data, start + 1)
            yield Piece(number, data[start:done]), True
            number += 1
        if done < len(data):
            yield Piece(number, data[done:]) if done else self.piece, False

    def remarked(self) -> Iterator[Line]:
        data, number, done = self.piece.data, self.piece.first, 0
        for start in sorted(self.remarks):
            number, done = number + data.count(b"\n", done, start), start
            yield line_of(number, data[start + 1 : line_end(data, start + 1)])


def landmarks(piece: Piece) -> Landmarks:
    found = Landmarks(piece, set(_holding(_TURN_WITHIN, piece.data)), set())
    for match in _AT_THE_START.finditer(piece.data):
        (found.turns if match.lastindex else found.remarks).add(match.start())
    for words in _REMARKS_WITHIN:
        found.remarks.update(_holding(words, piece.data))
    return found


def _holding(words: bytes, data: bytes) -> Iterator[int]:
    """With the words first, `re` is many times faster than with a pattern that begins otherwise."""
    if words in data:
        for match in re.finditer(rb"%s(?<!\n%s)" % (re.escape(words), re.escape(words)), data):
            yield data.rfind(b"\n", 0, match.start())
