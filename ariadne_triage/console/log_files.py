"""Reading a log as people save it, and saying what a file is when it is no log."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from ariadne_triage.errors import InputError
from ariadne_triage.evidence.log.lines import MAX_LOG_BYTES, TOO_LARGE

_CHUNK_BYTES = 256 * 1024
_GZIP = b"\x1f\x8b"
_WANTED = "give it a build's console log, plain or gzip"
_HTML = re.compile(rb"(?i)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,500}?-->\s*)?<(?:!doctype html|html|head)\b", re.DOTALL)
_SIGN_IN = re.compile(rb"(?i)log ?in\b|sign[ -]?in\b|authentication required")
_NEVER_IN_TEXT = bytes(byte for byte in range(32) if byte not in b"\a\b\t\n\f\r\x0e\x0f\x1b")


def name_of(source: str) -> str:
    """The name that stands for a file's job."""
    return "stdin" if source == "-" else re.sub(r"[^\w.-]+", "-", Path(source).name).strip(".") or "log"


def refuse_two_inputs(sources: Sequence[str]) -> None:
    if sources.count("-") > 1:
        raise InputError("standard input can be read only once; give the other logs as files")


def read_log(source: str) -> Generator[bytes, None, None]:
    """A file's text, or with `-` that of standard input, in chunks of UTF-8 or of an 8-bit encoding."""
    name, size = "standard input" if source == "-" else source, 0
    try:
        with io.BufferedReader(io.FileIO(0 if source == "-" else source, closefd=source != "-")) as raw:
            _refuse_size(name, os.fstat(raw.fileno()).st_size)
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
            for chunk in _text(name, iter(partial(stream.read, _CHUNK_BYTES), b"")):
                _refuse_size(name, size := size + len(chunk))
                yield chunk
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def _refuse_size(name: str, size: int) -> None:
    if size > MAX_LOG_BYTES:
        raise InputError(f"{name} is {TOO_LARGE}; give it the log's end, as `tail -c 1G` prints it")


def _text(name: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    head = next(chunks, b"")
    if encoding := _utf16(head):
        chunks = map(str.encode, codecs.iterdecode(chain([head], chunks), encoding, errors="replace"))
        head = next(chunks, b"")
    head = head.removeprefix(codecs.BOM_UTF8)
    if not head.strip() and len(head) < _CHUNK_BYTES // 2:
        raise InputError(f"{name} is empty; {_WANTED}")
    if (len(head) - len(head.translate(None, _NEVER_IN_TEXT))) * 25 > len(head):
        raise InputError(f"{name} is a binary file, not text; {_WANTED}")
    if _HTML.match(head):
        what = "an HTML login page" if _SIGN_IN.search(head) and b"console-output" not in head else "an HTML page"
        raise InputError(f"{name} is {what}, not a log; fetch the build's /consoleText, with a user and an API token")
    if b"\n" not in head.rstrip() and b"\r" in head.rstrip():  # Here it ends a line, and does not redraw one.
        return (chunk.replace(b"\r", b"\n") for chunk in chain([head], chunks))
    return chain([head], chunks)


def _utf16(head: bytes) -> str | None:
    """PowerShell's `>` writes it."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = head[0:80:2], head[1:80:2]
    if len(odd) > 3 and all(even) != all(odd) and not (any(even) and any(odd)):
        return "utf-16-le" if any(even) else "utf-16-be"
    return None
