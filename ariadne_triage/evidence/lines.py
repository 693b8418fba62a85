"""From a stream of bytes to numbered lines of plain text, in bounded memory."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ariadne_triage.errors import PermanentError
from ariadne_triage.evidence.redaction import MARK
from ariadne_triage.evidence.text import printable

MAX_LOG_BYTES = 2 * 1024**3
MAX_LINE_LENGTH = 2000
_MAX_RAW_LINE_BYTES = 64 * 1024
_MAX_KEY_LINES = 120

_TIMESTAMP = re.compile(r"(?m)^\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:\.\d{1,9})?Z?\]?(?: {1,2}(?=\+)| |$)")
_KEY_BODY = re.compile(r"[A-Za-z0-9+/=]{16,}['\"]?$|^\S{0,15}=$")


class Line(NamedTuple):
    number: int
    text: str


class LogTooLargeError(PermanentError):
    pass


def read_lines(chunks: Iterable[bytes]) -> Iterator[Line]:
    """Lines without colour, console notes or timestamps. A key's body is hidden here, while its start is known."""
    key_ends = 0
    for number, text in enumerate(_split(chunks), start=1):
        if "PRIVATE KEY" in text:
            key_ends = number + _MAX_KEY_LINES if "BEGIN" in text and "-END" not in text else 0
            yield Line(number, MARK if key_ends else text[:MAX_LINE_LENGTH])
        elif number <= key_ends and _KEY_BODY.search(text):
            yield Line(number, MARK)
        else:
            yield Line(number, text[:MAX_LINE_LENGTH])


def _split(chunks: Iterable[bytes]) -> Iterator[str]:
    rest, size = b"", 0
    for chunk in chunks:
        size += len(chunk)
        if size > MAX_LOG_BYTES:
            raise LogTooLargeError(f"the log is over {MAX_LOG_BYTES // 1024**3} GiB")
        whole, newline, rest = (rest + chunk).rpartition(b"\n")
        rest = rest[rest.rstrip(b"\r").rfind(b"\r") + 1 :][:_MAX_RAW_LINE_BYTES]
        if newline:
            yield from _plain(whole)
    if rest:
        yield from _plain(rest)


def _plain(block: bytes) -> list[str]:
    text = block.decode(errors="replace")
    if "\r" in text:  # Keep what a terminal would be left showing of a progress bar.
        text = "\n".join(line.rstrip().rpartition("\r")[2] for line in text.split("\n"))
    text = printable(text)
    return [line.rstrip() for line in _TIMESTAMP.sub("", text).split("\n")]
