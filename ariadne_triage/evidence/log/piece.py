"""A run of a log's lines, kept as bytes so that a compiled matcher, and not Python, goes through them."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

import re2

from ariadne_triage.evidence.text import printable

_VARYING = b"0123456789abcdef"
_NUMBER = re.compile(r"\b[a-f]*+\d[0-9a-f]*+\b|\d+")


class Line(NamedTuple):
    number: int
    text: str


def line_of(number: int, row: bytes) -> Line:
    text = row.decode(errors="ignore")
    return Line(number, text if text.isprintable() else printable(text).rstrip())


def line_end(data: bytes, start: int) -> int:
    end = data.find(b"\n", start)
    return len(data) if end < 0 else end


def shape(data: bytes) -> bytes:
    """What is left of lines without the characters of numbers, times and hashes."""
    return data.translate(None, _VARYING)


def without_numbers(text: str) -> str:
    """Finer than `shape`, which also merges words, and too slow for a whole log."""
    return _NUMBER.sub("0", text)


class Piece:
    def __init__(self, first: int, data: bytes) -> None:
        """In `data`, a newline stands before each line, so that a pattern for a line's start begins with a literal."""
        self.first, self.data = first, data
        self.end = first + data.count(b"\n")

    @cached_property
    def rows(self) -> list[bytes]:
        return self.data.split(b"\n")[1:]

    def line_at(self, newline: int) -> Line:
        row = self.data[newline + 1 : line_end(self.data, newline + 1)]
        return line_of(self.first + self.data.count(b"\n", 0, newline), row)

    def matching(self, pattern: str, offset: int = 0) -> Iterator[Line]:
        """Every line that matches, from a newline at `offset` on."""
        data, search = self.data, _compiled(pattern).search
        number, counted = self.first - 1, 0
        while offset < len(data) and (match := search(data, offset + 1)):
            begins, ends = match.span()
            start, offset = data.rfind(b"\n", 0, begins) + 1, line_end(data, ends)
            number, counted = number + data.count(b"\n", counted, start), start
            yield line_of(number, data[start:offset])


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.never_nl = options.never_capture = True
    options.log_errors = False
    options.max_mem = 48 << 20  # With less, RE2 keeps rebuilding its automaton on real logs.
    # An operator's pattern is written for one line, so the ends of its text are those of a line.
    per_line = re2.sub(r"\\\\|\\A|\\z", lambda m: {r"\A": "^", r"\z": "$"}.get(m[0], m[0]), pattern)
    return re2.compile(f"(?m){per_line}".encode(), options)
