"""From the bytes of a report, however it was saved, to its text."""

import codecs
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain

from ariadne_triage.errors import BadReplyError

MAX_FILE_BYTES = 64 * 1024 * 1024
CHUNK_BYTES = 256 * 1024
_HEAD_BYTES = 1024
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']((?i:iso-8859-(?:[1-9]|15)|windows-125[0-8]))["']""")
_HTML = re.compile(r"(?is)(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b")


def text_of(chunks: Iterable[bytes], *, opens_with: tuple[str, ...], wanted: str) -> Iterator[str]:
    head, chunks = _peek(chunks)
    if head.startswith(b"\x1f\x8b"):
        head, chunks = _peek(_unzipped(_bounded(chunks)))
    declared = _DECLARED.match(head)
    encoding = declared[1].decode() if declared else json.detect_encoding(head)
    start = head.decode(encoding, errors="replace").lstrip()
    if not start and len(head) < _HEAD_BYTES:
        raise BadReplyError("it is empty")
    if _HTML.match(start):
        raise BadReplyError(f"it is an HTML page, perhaps a login page, and not {wanted}")
    if start and not start.startswith(opens_with):
        raise BadReplyError(f"it is not {wanted}")
    texts = codecs.iterdecode(_bounded(chunks), encoding, errors="replace")
    yield next(texts, "").lstrip()
    yield from texts


def _peek(chunks: Iterable[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head, rest = b"", iter(chunks)
    while len(head) < _HEAD_BYTES and (chunk := next(rest, None)) is not None:
        head += chunk
    return head[:_HEAD_BYTES], chain([head], rest)


def _bounded(chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > MAX_FILE_BYTES:
            raise BadReplyError(f"it is over {MAX_FILE_BYTES // 1024**2} MiB")
        yield chunk


def _unzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A stream that is cut short simply ends, and the reader of its text says so."""
    unzip = zlib.decompressobj(wbits=31)
    try:
        for chunk in chunks:
            while chunk:
                if unzip.eof:
                    unzip = zlib.decompressobj(wbits=31)
                yield unzip.decompress(chunk, CHUNK_BYTES)
                chunk = unzip.unused_data or unzip.unconsumed_tail
        yield unzip.flush()
    except zlib.error as error:
        raise BadReplyError("its gzip data is damaged") from error
