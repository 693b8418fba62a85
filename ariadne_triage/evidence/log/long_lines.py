"""Cutting a long line: once as it is read, and again, after redaction, as it is shown."""

import re
from collections.abc import Iterator

from ariadne_triage.evidence.log.piece import line_end
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.text import clip

MAX_LINE_BYTES = 2048
CUT = "\U0010fffd"
"""Stands where part of a line was dropped before redaction could see it."""

_FAILURE_WORDS = ("error", "fail", "fatal", "exception", "panic", "denied", "not found", "assert")
_FAILURE_WORD = re.compile("|".join(_FAILURE_WORDS), re.IGNORECASE)
# The value of a secret whose name was cut away would stand here.
_AFTER_A_CUT = re.compile(r".{0,200}\S*")
_LEAST_HEAD_BYTES, _START_BYTES = 130, 200


def with_short_lines(block: bytes) -> Iterator[bytes]:
    done = start = 0
    while start + MAX_LINE_BYTES + 1 < len(block):
        following = block.rfind(b"\n", start, start + MAX_LINE_BYTES + 2)
        if following == start:
            following = line_end(block, start + 1)
            yield block[done : start + 1] + _kept_of(block[start + 1 : following])
            done = following
        start = following
    yield block[done:]


def _kept_of(row: bytes) -> bytes:
    """Its start, and its end. Where the start has no word of failure, what surrounds the first one instead."""
    cut = CUT.encode()
    half = MAX_LINE_BYTES // 2 - len(cut)
    lower = row.lower()
    found = min((place for word in _FAILURE_WORDS if (place := lower.find(word.encode())) >= 0), default=0)
    start = len(row) - half if found < half else max(half, min(found - half // 2, len(row) - half))
    kept = row[:half] + cut * (start > half) + row[start : start + half] + cut * (start + half < len(row))
    return kept.decode(errors="ignore").encode()


def its_start(row: bytes) -> bytes:
    return row if len(row) <= _START_BYTES else row[:_START_BYTES] + CUT.encode()


def shown(text: str, size: int, redact: Redactor) -> str:
    """Redacted, in about `size` bytes. What the cut leaves is redacted again, which can add a few."""
    whole = _redacted(text, redact)
    short = shorten(whole, size)
    return short if short == whole else redact(short)


def _redacted(text: str, redact: Redactor) -> str:
    *before, last = text.split(CUT)
    # A word that is cut could be a secret that can no longer be recognised.
    first, *later = (*(redact(part).rpartition(" ")[0] or redact(part)[:-100] for part in before), redact(last))
    return " …".join([first, *(_AFTER_A_CUT.sub("", part, count=1) for part in later)])


def shorten(text: str, size: int) -> str:
    """At most `size` bytes: the start, and the end or, if the start has none, the first word of failure."""
    data = text.encode()
    if len(data) <= size or size < _LEAST_HEAD_BYTES + 20:
        return clip(text, size)
    head = clip(text, max(size // 2, _LEAST_HEAD_BYTES)) + " "
    room = size - len(head.encode())
    word = _FAILURE_WORD.search(text)
    if word and word.end() >= len(head) and len(rest := text[max(word.start() - room // 4, len(head) - 2) :]) > room:
        return head + clip(rest, room)
    return head + data[-room:].decode(errors="ignore")
