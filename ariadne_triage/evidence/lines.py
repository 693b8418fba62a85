"""From a stream of bytes to pieces of plain UTF-8 lines, in bounded memory."""

import re
from collections.abc import Iterable, Iterator

from ariadne_triage.errors import PermanentError
from ariadne_triage.evidence.long_secrets import Hider
from ariadne_triage.evidence.piece import Piece
from ariadne_triage.evidence.text import FAILURE_WORDS

MAX_LOG_BYTES = 2 * 1024**3
TOO_LARGE = "over 2 GiB, the most that Ariadne reads"
MAX_LINE_BYTES = 2048
_BLOCK_BYTES = 256 * 1024
_RAW_EDGE_BYTES = 64 * 1024
_CUT = " … ".encode()

_ESCAPE = re.compile(
    rb"\x1b(?:\[(?:8mha:[A-Za-z0-9+/=]*+\x1b\[0m|[ -?]*+[@-~])|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\([0-B])"
)
_CONTROLS = bytes(byte for byte in (*range(32), 127) if byte not in b"\t\n\r")
_TIMESTAMP = re.compile(
    rb"\n\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?\]?(?: {1,2}(?=\+)| |(?![^\n]))"
)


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
    if b"\x1b" in block:
        block = b"".join(_ESCAPE.split(block))
    rows = list(map(bytes.rstrip, block.translate(None, _CONTROLS).split(b"\n")))
    if b"\r" in block and b"\r" in b"".join(rows):
        rows = [_overwritten(row) if b"\r" in row else row for row in rows]
    if not block.isascii() and _as_utf8(block) is not block:
        rows = list(map(_as_utf8, rows))
    if max(map(len, rows)) > MAX_LINE_BYTES:
        rows = [_shortened(row) if len(row) > MAX_LINE_BYTES else row for row in rows]
    return _TIMESTAMP.sub(b"\n", b"\n".join(rows))


def _overwritten(row: bytes) -> bytes:
    """What a terminal would be left showing of a progress bar."""
    return row.rpartition(b"\r")[2]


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
    if start > half:  # A word that is cut could be a secret that can no longer be recognised.
        head, rest = (head.rpartition(b" ")[0] or head) + _CUT, rest.partition(b" ")[2]
    return (head + rest).decode(errors="ignore").encode()
