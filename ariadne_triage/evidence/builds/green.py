"""Learning a baseline from the job's last green builds. It is optional, so its failure blocks nothing."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.errors import AriadneError
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.model.identity import BuildRef

GREEN_BUILDS = 2
MAX_BYTES = 16 * 1024 * 1024
MAX_SECONDS = 5


def learn_from_green_builds(jenkins: Jenkins, ref: BuildRef, watched: Watched) -> tuple[int, ...]:
    """The numbers of the builds that were read."""
    read, deadline = [], time.monotonic() + MAX_SECONDS
    with suppress(AriadneError):
        builds = jenkins.job(ref.job).builds
        green = [b.number for b in builds if b.number < ref.number and b.is_terminal and b.result == "SUCCESS"]
        for number in sorted(green, reverse=True)[:GREEN_BUILDS]:
            if time.monotonic() < deadline:
                watched.learn_baseline(_its_start(jenkins.text(BuildRef(ref.job, number)), deadline))
                read.append(number)
    return tuple(read)


def _its_start(chunks: Iterable[bytes], deadline: float) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        yield chunk
        size += len(chunk)
        if size >= MAX_BYTES or time.monotonic() > deadline:
            return
