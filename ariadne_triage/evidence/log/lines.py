"""From a stream of bytes to pieces of plain UTF-8 lines, in bounded memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat

from ariadne_triage.errors import PermanentError
from ariadne_triage.evidence.log.long_lines import CUT, with_short_lines
from ariadne_triage.evidence.log.long_secrets import Hider
from ariadne_triage.evidence.log.piece import Piece, line_end

MAX_LOG_BYTES = 2 * 1024**3
TOO_LARGE = "over 2 GiB, the most that Ariadne reads"
_BLOCK_BYTES = 256 * 1024
_RAW_EDGE_BYTES = 64 * 1024

_ESCAPE = re.compile(rb"\x1b\[[ -?]*+[@-~]")
_CONSOLE_NOTE = re.compile(rb"\x1b\[8mha:[A-Za-z0-9+/=]*+\x1b\[0m")
_RARE_ESCAPE = re.compile(rb"\x1b(?:\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\([0-B])")
_CONTROLS = bytes(byte for byte in (*range(32), 127) if byte not in b"\t\n")
_REDRAW = re.compile(rb"\r(?=[^\r\n])")
_CLOCK = rb"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_TIMESTAMP = rb"(?=[\[\d])\[?(?:\d{4}-\d\d-\d\d[T ])?%s\]?" % _CLOCK
# Programs date their own messages in these ways too, so they are taken off only where nearly every line has one.
_OTHER_TIMESTAMP = rb"\[?(?:\d{4}/\d\d/\d\d|[A-Z][a-z]{2} [ \d]\d) %s\]?" % _CLOCK
_SAMPLE_BYTES = 8192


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
                held[_RAW_EDGE_BYTES:-_RAW_EDGE_BYTES] = CUT.encode()
    if rest := bytes(held).removesuffix(b"\n"):
        yield rest


def _plain(block: bytes) -> bytes:
    if b"\x1b" in block and b"\x1b[8mha:" in block:
        block = b"".join(_CONSOLE_NOTE.split(block))
    for escape in (_ESCAPE, _RARE_ESCAPE):
        block = b"".join(escape.split(block)) if b"\x1b" in block else block
    block = b"".join(_last_drawn(block)).translate(None, _CONTROLS)
    block = b"\n".join(map(bytes.rstrip, _untidy(block).split(block), repeat(b" \t")))
    if not block.isascii() and _as_utf8(block) is not block:
        is_mixed = not block.decode(errors="ignore").isascii()
        block = b"\n".join(map(_as_utf8, block.split(b"\n"))) if is_mixed else _as_utf8(block)
    return b"".join(with_short_lines(block))


def _untidy(block: bytes) -> re.Pattern[bytes]:
    """For a newline that has a timestamp after it or white space before it."""
    sample = block[:_SAMPLE_BYTES]
    is_other = len(re.findall(rb"\n" + _OTHER_TIMESTAMP, sample)) * 5 >= sample.count(b"\n") * 4
    stamp = _OTHER_TIMESTAMP if is_other else _TIMESTAMP
    # Jenkins' pages put two spaces after a time. Only other lines can tell that from one space and an indentation.
    has_two = re.search(rb"\n%s  " % stamp, sample) and not re.search(rb"\n%s [^ \n]" % stamp, block)
    space = rb" {1,2}" if has_two else rb" {1,2}(?=\+)| "
    return re.compile(rb"\n(?:%s(?:%s|\t|(?![^\n]))|(?<=[ \t]\n))" % (stamp, space))


def _last_drawn(block: bytes) -> Iterator[bytes]:
    """What a terminal would be left showing of each progress bar."""
    done = 0
    while b"\r" in block and (redraw := _REDRAW.search(block, done)):
        start = block.rfind(b"\n", 0, redraw.start()) + 1
        yield block[done:start]
        done = line_end(block, redraw.end())
        yield block[start:done].rstrip().rpartition(b"\r")[2]
    yield block[done:]


def _as_utf8(data: bytes) -> bytes:
    try:
        data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace").encode()
    return data
