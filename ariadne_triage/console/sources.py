"""Telling what `ariadne triage` was given: a URL, a file, standard input or an incident id."""

import gzip
import io
import re
import zlib
from collections.abc import Generator, Mapping
from contextlib import closing
from pathlib import Path

from ariadne_triage.clients.jenkins.urls import split_build_url
from ariadne_triage.config.settings import Settings, base_url
from ariadne_triage.config.switches import switches_from
from ariadne_triage.errors import InputError
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.report import IncidentReport
from ariadne_triage.pipeline.on_request import Triage

_CHUNK_BYTES = 256 * 1024
_GZIP = b"\x1f\x8b"


def triage(source: str, environment: Mapping[str, str]) -> IncidentReport:
    settings = Settings.read(environment)
    work = Triage(settings, settings.policy(), switches_from(environment))
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", source):
        base, ref = split_build_url(source.strip())
        try:
            base = base_url(base)
        except ValueError as error:
            raise InputError(f"bad build URL: {error}") from error
        return work.build(ref, base)
    if source == "-" or _exists(source):
        name = "stdin" if source == "-" else re.sub(r"[^\w.-]+", "-", Path(source).name).strip(".") or "log"
        with closing(_read(source)) as chunks:
            return work.log_file(BuildRef(name, 0), chunks)
    try:
        ref = BuildRef.parse(source)
    except InputError as error:
        raise InputError(f"{source!r} is no file, build URL or incident id (JOB/NUMBER)") from error
    return work.build(ref)


def _exists(source: str) -> bool:
    try:
        return bool(source) and Path(source).exists()
    except OSError:
        return False


def _read(source: str) -> Generator[bytes, None, None]:
    name = "standard input" if source == "-" else source
    try:
        with io.BufferedReader(io.FileIO(0 if source == "-" else source, closefd=source != "-")) as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
            chunk = stream.read(_CHUNK_BYTES)
            if not chunk.strip():
                raise InputError(f"{name} is empty; give it a build's console log")
            if chunk.count(b"\0") * 50 > len(chunk):
                raise InputError(f"{name} is not UTF-8 text; give it a build's console log, plain or gzip")
            while chunk:
                yield chunk
                chunk = stream.read(_CHUNK_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
