"""A run of a log's lines, kept as bytes so that a compiled matcher, and not Python, goes through them."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

import re2

from ariadne_triage.evidence.text import printable

_FIRST_HITS, _LAST_HITS = 60, 120
_VARYING = b"0123456789abcdef"


class Line(NamedTuple):
    number: int
    text: str


def line_of(number: int, row: bytes) -> Line:
    text = row.decode(errors="ignore")
    return Line(number, text if text.isprintable() else printable(text).rstrip())


def shape(data: bytes) -> bytes:
    """What is left of lines without the characters of numbers, times and hashes."""
    return data.translate(None, _VARYING)


class Piece:
    def __init__(self, first: int, data: bytes) -> None:
        """In `data`, a newline stands before each line, so that a pattern for a line's start begins with a literal."""
        self.first, self.data = first, data
        self.end = first + data.count(b"\n")
        self._hits: dict[str, list[Line]] = {}

    @cached_property
    def rows(self) -> list[bytes]:
        return self.data.split(b"\n")[1:]

    @property
    def first_line(self) -> Line:
        return line_of(self.first, self.data.split(b"\n", 2)[1])

    def matching(self, pattern: str, offset: int = 0) -> Iterator[Line]:
        """Every line that matches, from a newline at `offset` on."""
        number, counted = self.first - 1, 0
        for start, end in _matching_rows(pattern, self.data, offset):
            number += self.data.count(b"\n", counted, start)
            counted = start
            yield line_of(number, self.data[start:end])

    def hits(self, pattern: str) -> list[Line]:
        """The matching lines. Of a flood, the first few, and then the last few that differ in more than numbers."""
        if pattern not in self._hits:
            found = list(islice(self.matching(pattern), _FIRST_HITS))
            if len(found) == _FIRST_HITS:
                found += sorted(islice(self._distinct_backwards(pattern, found[-1].number + 1), _LAST_HITS))
            self._hits[pattern] = found
        return self._hits[pattern]

    def _distinct_backwards(self, pattern: str, start: int) -> Iterator[Line]:
        skip = start - self.first
        places = dict(zip(shape(self.data).split(b"\n")[1 + skip :], range(skip, len(self.rows)), strict=True))
        indices = sorted(places.values(), reverse=True)
        thinned = Piece(0, b"\n".join([b"", *map(self.rows.__getitem__, indices)]))
        return (Line(self.first + indices[line.number], line.text) for line in thinned.matching(pattern))


def _matching_rows(pattern: str, data: bytes, offset: int) -> Iterator[tuple[int, int]]:
    search = _compiled(pattern).search
    while offset < len(data) and (match := search(data, offset + 1)):
        start = data.rfind(b"\n", 0, match.start()) + 1
        offset = data.find(b"\n", match.end())
        offset = len(data) if offset < 0 else offset
        yield start, offset


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.never_nl = options.never_capture = True
    options.log_errors = False
    # An operator's pattern is written for one line, so the ends of the text are those of a line.
    per_line = re2.sub(r"\\\\|\\A|\\z", lambda m: {r"\A": "^", r"\z": "$"}.get(m[0], m[0]), pattern)
    return re2.compile(f"(?m){per_line}".encode(), options)
