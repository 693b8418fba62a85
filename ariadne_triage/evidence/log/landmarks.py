"""Cutting a console at the few lines that tell its structure, so that nothing else is read line by line."""

import re
from collections.abc import Iterator

from ariadne_triage.evidence.log.piece import Piece, line_end

_AT_THE_START = re.compile(
    rb"\n(?=[\[$#A-CEFRSh])(?:\[Pipeline\] |\[[^\]\n]++\] \$ |\$ |Finished(?::| Build :) |Error when executing |Stage \""
    rb"|Failed in branch |Retrying(?: after |(?![^\n]))|Build (?:step '|[^\n]* completed: )|FATAL: |ERROR: Error "
    rb"|hudson\.[\w.]+Exception|Created Pod: |Agent |Running on |Starting building: |##\[)"
)
_ANYWHERE = (b"[Pipeline] ", b" completed with result ", b" completed. Result was ", b" exited with ")


def _within_a_line(words: bytes) -> bytes:
    """With the words first, which `re` finds many times faster than a pattern that begins otherwise."""
    return rb"%s(?<!\n%s)" % (re.escape(words), re.escape(words))


def cut(piece: Piece) -> Iterator[tuple[Piece, bool]]:
    """The piece in parts, in order, each with whether it is one line that may be a landmark."""
    data = piece.data
    starts = {match.start() for match in _AT_THE_START.finditer(data)}
    for words in _ANYWHERE:
        if words in data:
            starts.update(data.rfind(b"\n", 0, match.start()) for match in re.finditer(_within_a_line(words), data))
    if not starts:
        yield piece, False
        return
    number, done = piece.first, 0
    for start in sorted(starts):
        if start > done:
            between = Piece(number, data[done:start])
            number = between.end
            yield between, False
        done = line_end(data, start + 1)
        yield Piece(number, data[start:done]), True
        number += 1
    if done < len(data):
        yield Piece(number, data[done:]), False
