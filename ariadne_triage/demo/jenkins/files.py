"""A build's console and artifacts."""

import json
import re

from ariadne_triage.demo.jenkins.jobs import NOTE, Build
from ariadne_triage.demo.serving import Request, Response

_PLAIN = {"Content-Type": "text/plain;charset=UTF-8"}


def console_text(build: Build) -> Response:
    return Response(200, build.log.replace(NOTE, "").encode(), _PLAIN)


def progressive_text(build: Build, start: int, *, keep_notes: bool) -> Response:
    """Offsets count the raw file's bytes, notes included, and one past the end starts again at 0."""
    raw = build.log.encode()
    text = raw[start if start <= len(raw) else 0 :]
    body = (text if keep_notes else text.replace(NOTE.encode(), b"")).replace(b"\n", b"\r\n")
    more = {"X-More-Data": "true"} if build.log_open else {}
    return Response(200, body, {**_PLAIN, "X-Text-Size": str(len(raw)), **more})


def multipart_text(build: Build, start: int) -> Response:
    """Only here may `start` count from the end, and it then moves on to the next line. Line ends stay as written."""
    raw = build.log.encode()
    begin = start if 0 <= start <= len(raw) else 0
    if 0 < -start < len(raw):
        begin = raw.find(b"\n", len(raw) + start - 1, len(raw) - 1) + 1 or len(raw) + start
    from_new_line = {"startFromNewLine": True} if start < 0 and raw[begin - 1 : begin] == b"\n" else {}
    meta = {"completed": not build.log_open, "start": begin, "end": len(raw), **from_new_line}
    parts = ((b"text", b"text/plain", raw[begin:]), (b"meta", b"application/json", json.dumps(meta).encode()))
    form = b"--part\r\nContent-Disposition: form-data;name=%s\r\nContent-Type: %s;charset=utf-8\r\n\r\n%s\r\n"
    body = b"".join(form % part for part in parts) + b"--part--"
    return Response(200, body, {"Content-Type": "multipart/form-data;boundary=part"})


def artifact(build: Build, path: str, request: Request) -> Response | None:
    content = build.artifacts.get(path)
    if content is None:
        return None
    if isinstance(content, str):
        return Response(302, b"", {"Location": content})
    if span := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", "")):  # A suffix range is ignored.
        return Response(206, content[int(span[1]) : int(span[2]) + 1 if span[2] else None])
    return Response(200, content)
