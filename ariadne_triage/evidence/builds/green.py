"""Learning a baseline from the job's last green builds. It is optional, so its failure blocks nothing."""

from contextlib import suppress
from functools import partial

from ariadne_triage.clients.deadline import Deadline
from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.errors import AriadneError
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.model.identity import BuildRef

GREEN_BUILDS = 2
MAX_BYTES = 16 * 1024 * 1024
MAX_SECONDS = 5


def learn_from_green_builds(jenkins: Jenkins, ref: BuildRef, watched: Watched) -> tuple[int, ...]:
    """The numbers of the builds that were read."""
    read, deadline = [], Deadline(MAX_SECONDS)
    with suppress(AriadneError):
        builds = deadline.start("Jenkins", partial(jenkins.job, ref.job))().builds
        green = [b.number for b in builds if b.number < ref.number and b.is_terminal and b.result == "SUCCESS"]
        for number in sorted(green, reverse=True)[:GREEN_BUILDS]:
            watched.learn_baseline(deadline.start("Jenkins", partial(_its_start, jenkins, BuildRef(ref.job, number)))())
            read.append(number)
    return tuple(read)


def _its_start(jenkins: Jenkins, ref: BuildRef) -> list[bytes]:
    chunks, size = [], 0
    for chunk in jenkins.text(ref):
        chunks.append(chunk)
        if (size := size + len(chunk)) >= MAX_BYTES:
            break
    return chunks
