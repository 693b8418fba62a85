"""From a stream of bytes to pieces of plain UTF-8 lines, in bounded memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat

from ariadne_triage.errors import PermanentError
from ariadne_triage.evidence.log.long_secrets import Hider
from ariadne_triage.evidence.log.piece import Piece, line_end
from ariadne_triage.evidence.text import FAILURE_WORDS

MAX_LOG_BYTES = 2 * 1024**3
TOO_LARGE = "over 2 GiB, the most that Ariadne reads"
MAX_LINE_BYTES = 2048
_BLOCK_BYTES = 256 * 1024
_RAW_EDGE_BYTES = 64 * 1024
_CUT = " … ".encode()

_ESCAPE = re.compile(rb"\x1b\[[ -?]*+[@-~]")
_CONSOLE_NOTE = re.compile(rb"\x1b\[8mha:[A-Za-z0-9+/=]*+\x1b\[0m")
_RARE_ESCAPE = re.compile(rb"\x1b(?:\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\([0-B])")
_CONTROLS = bytes(byte for byte in (*range(32), 127) if byte not in b"\t\n")
_REDRAW = re.compile(rb"\r(?![\r \t]*+(?:\n|\Z))")
_TIMESTAMP = rb"\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?\]?"
# A newline that has a timestamp after it or white space before it. Jenkins' pages put two spaces before an echo.
_UNTIDY = re.compile(rb"\n(?:(?=[\[\d])%s(?: {1,2}(?=\+)| |(?![^\n]))|(?<=[ \t]\n))" % _TIMESTAMP)


def read_pieces(chunks: Iterable[bytes]) -> Iterator[Piece]:
    """Lines without colour, console notes, timestamps or the secrets that span lines."""
    number, secrets = 1, Hider()
    for block in _blocks(chunks):
        piece = Piece(number, secrets.hide(_plain(block)))
        number = piece.end
        yield piece


def _blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Whole lines, each after its newline. Of a line that is longer than a block, only the two ends are kept."""
    held, size = bytearray(b"\n"), 0
    for chunk in chunks:
        size += len(chunk)
        if size > MAX_LOG_BYTES:
            raise PermanentError(f"the log is {TOO_LARGE}")
        for start in range(0, len(chunk), _BLOCK_BYTES):
            held += chunk[start : start + _BLOCK_BYTES]
            if len(held) < _BLOCK_BYTES:
                continue
            if last := held.rfind(b"\n"):
                yield bytes(held[:last])
                del held[:last]
            if len(held) > 3 * _RAW_EDGE_BYTES:
                held[_RAW_EDGE_BYTES:-_RAW_EDGE_BYTES] = _CUT
    if rest := bytes(held).removesuffix(b"\n"):
        yield rest


def _plain(block: bytes) -> bytes:
    if b"\x1b" in block and b"\x1b[8mha:" in block:
        block = b"".join(_CONSOLE_NOTE.split(block))
    for escape in (_ESCAPE, _RARE_ESCAPE):
        block = b"".join(escape.split(block)) if b"\x1b" in block else block
    block = b"".join(_last_drawn(block)).translate(None, _CONTROLS)
    block = b"\n".join(map(bytes.rstrip, _UNTIDY.split(block), repeat(b" \t")))
    if not block.isascii() and _as_utf8(block) is not block:
        block = b"\n".join(map(_as_utf8, block.split(b"\n")))
    return b"".join(_with_short_lines(block))


def _last_drawn(block: bytes) -> Iterator[bytes]:
    """What a terminal would be left showing of each progress bar."""
    done = 0
    while b"\r" in block and (redraw := _REDRAW.search(block, done)):
        yield block[done : block.rfind(b"\n", 0, redraw.start()) + 1]
        done = line_end(block, redraw.end())
        yield block[redraw.start() : done].rstrip().rpartition(b"\r")[2]
    yield block[done:]


def _with_short_lines(block: bytes) -> Iterator[bytes]:
    done = start = 0
    while start + MAX_LINE_BYTES + 1 < len(block):
        following = block.rfind(b"\n", start, start + MAX_LINE_BYTES + 2)
        if following == start:
            following = line_end(block, start + 1)
            yield block[done : start + 1] + _shortened(block[start + 1 : following])
            done = following
        start = following
    yield block[done:]


def _as_utf8(data: bytes) -> bytes:
    try:
        data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace").encode()
    return data


def _shortened(row: bytes) -> bytes:
    """Its start, and what surrounds its first word of failure or else its end."""
    half = MAX_LINE_BYTES // 2 - len(_CUT)
    text = row[half:].lower()
    found = min((place for word in FAILURE_WORDS if (place := text.find(word.encode())) >= 0), default=len(text))
    start = half + max(0, min(found - half * 3 // 4, len(text) - half))
    head, rest = row[:half], row[start : start + half]
    # A word that is cut could be a secret that can no longer be recognised.
    if start + half < len(row):
        rest = rest.rpartition(b" ")[0] + _CUT.rstrip()
    if start > half:
        head, rest = (head.rpartition(b" ")[0] or head) + _CUT, rest.partition(b" ")[2]
    return (head + rest).decode(errors="ignore").encode()
