"""The part of the bundle that a build's tests and scanners supply."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from ariadne_triage.clients.jenkins.artifacts import MAX_LISTED, list_artifacts, read_artifact
from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.results import Case, Count, read_output, read_test_report
from ariadne_triage.errors import AriadneError, BadReplyError, InputError, NotFoundError
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.reports.files import CHUNK_BYTES
from ariadne_triage.evidence.reports.gathering import Gathering
from ariadne_triage.evidence.reports.statuses import run_of
from ariadne_triage.evidence.reports.tally import Suite
from ariadne_triage.model.globs import listed
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import JobSettings
from ariadne_triage.model.results import Results

MAX_JUNIT_ARTIFACTS, MAX_REPORT_ARTIFACTS = 500, 16
# For each of the two kinds, so that neither can use up the other's share.
MAX_ARTIFACT_BYTES, MAX_ARTIFACT_SECONDS = 128 * 1024 * 1024, 20

Add = Callable[[str, Iterable[bytes]], None]


def read_results(jenkins: Jenkins, ref: BuildRef, settings: JobSettings, redact: Redactor) -> tuple[Results, list[str]]:
    """The results, and the gaps in them that forbid acting."""
    gathering = Gathering(redact)
    _add_test_report(jenkins, ref, gathering)
    junit_globs = () if gathering.has_tests else settings.junit_artifacts
    paths = _artifact_paths(jenkins, ref, gathering) if junit_globs or settings.report_artifacts else []
    for globs, most, add in (
        (junit_globs, MAX_JUNIT_ARTIFACTS, gathering.add_junit),
        (settings.report_artifacts, MAX_REPORT_ARTIFACTS, gathering.add_scan),
    ):
        wanted = [path for path in paths if listed(path, globs)]
        if left := wanted[_add_artifacts(jenkins, ref, wanted[:most], add) :]:
            limits = f"{most} files, {MAX_ARTIFACT_BYTES // 1024**2} MiB or {MAX_ARTIFACT_SECONDS} s"
            gathering.note(left[0], f"{len(left)} file(s) from this one on are past the limit of {limits}")
    return gathering.finish()


def results_of_files(junit: Sequence[Path], reports: Sequence[Path], redact: Redactor) -> Results:
    gathering = Gathering(redact)
    for paths, add in ((junit, gathering.add_junit), (reports, gathering.add_scan)):
        for path in dict.fromkeys(paths):
            with closing(_file_chunks(path)) as chunks:
                add(str(path), chunks)
    return gathering.finish()[0]


def _file_chunks(path: Path) -> Generator[bytes, None, None]:
    try:
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error


def _add_test_report(jenkins: Jenkins, ref: BuildRef, gathering: Gathering) -> None:
    tally, suite, declared = gathering.tally, Suite(), 0
    try:
        for part in read_test_report(jenkins, ref):
            if isinstance(part, Case):
                suite.add(run_of(part))
            elif isinstance(part, Count):
                declared, gathering.has_tests = part.fail_count, True
            else:
                tally.close(suite, part.name, stages=part.enclosing_block_names, axes=part.axes)
                suite = Suite()
    except NotFoundError:
        return
    except AriadneError as error:
        gathering.gaps.append(f"the test report could not be read: {gathering.shown(str(error))}")
        tally.close(suite, "")
    # An aggregate still counts the failures of a child whose own report is gone.
    tally.failures = max(tally.failures, declared - tally.doubted)
    with suppress(AriadneError):  # The failures stand without it.
        tally.add_outputs(lambda position: read_output(jenkins, ref, position))


def _artifact_paths(jenkins: Jenkins, ref: BuildRef, gathering: Gathering) -> list[str]:
    try:
        paths = list_artifacts(jenkins, ref)
    except AriadneError as error:
        gathering.note("the list of artifacts", str(error))
        return []
    if len(paths) >= MAX_LISTED:
        gathering.note("the list of artifacts", f"only its first {MAX_LISTED} files were looked at")
    return paths


def _add_artifacts(jenkins: Jenkins, ref: BuildRef, paths: Sequence[str], add: Add) -> int:
    """How many were tried before the bytes or the time ran out."""
    room, deadline = MAX_ARTIFACT_BYTES, time.monotonic() + MAX_ARTIFACT_SECONDS

    def counted(chunks: Iterable[bytes]) -> Iterator[bytes]:
        nonlocal room
        for chunk in chunks:
            room -= len(chunk)
            if room < 0:
                raise BadReplyError(f"with it, the artifacts are over {MAX_ARTIFACT_BYTES // 1024**2} MiB")
            yield chunk

    for done, path in enumerate(paths):
        if room <= 0 or time.monotonic() > deadline:
            return done
        with closing(read_artifact(jenkins, ref, path, deadline)) as chunks:
            add(path, counted(chunks))
    return len(paths)
