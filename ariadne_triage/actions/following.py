"""Following a request through Jenkins' queue to a finished build. Nothing here starts one."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.clock import Clock
from ariadne_triage.errors import RefusedError, TemporaryError
from ariadne_triage.model.identity import BuildRef

# How long a request may be neither in the queue nor among the builds before it counts as lost.
LOST_AFTER = timedelta(seconds=30)


class CancelledError(RefusedError):
    pass


def number_of_queued(jenkins: Jenkins, job: str, queue_id: int, clock: Clock, deadline: datetime) -> int | None:
    def look() -> int | bool:
        item = jenkins.queue_item(queue_id)
        if item is None:
            return next((build.number for build in jenkins.job(job).builds if build.queue_id == queue_id), False)
        if item.cancelled:
            raise CancelledError(f"the queued build of {job} was cancelled")
        return item.number or True

    return _number(look, clock, deadline)


def number_by_cause(
    jenkins: Jenkins, after: BuildRef, users: Sequence[str], clock: Clock, deadline: datetime
) -> int | None:
    """For a request without a queue id: a replay, or one whose reply was lost. A job has one claim at a time."""

    def look() -> int | bool:
        waiting = any(cause.is_user(users) for item in jenkins.queued(after.job) for cause in item.causes)
        newer = (build for build in jenkins.job(after.job).builds if build.number > after.number)
        return min((b.number for b in newer if any(cause.is_user(users) for cause in b.causes)), default=waiting)

    return _number(look, clock, deadline)


def finished(
    jenkins: Jenkins, ref: BuildRef, clock: Clock, deadline: datetime, *, patient: bool = True
) -> Build | None:
    """None if it still runs at the deadline. `patient` also waits out a Jenkins that is down."""
    seen_without_duration = False
    for _ in clock.polls(deadline):
        try:
            build = jenkins.build(ref)
        except TemporaryError:
            if not patient:
                raise
            continue
        # For a moment a Pipeline looks finished, with no duration, while its result can still worsen.
        if build.is_terminal and (build.duration or seen_without_duration):
            return build
        seen_without_duration = build.is_terminal
        if seen_without_duration:
            clock.sleep(1)
    return None


def _number(look: Callable[[], int | bool], clock: Clock, deadline: datetime) -> int | None:
    """`look` gives the build's number, True while the request is queued, and False if there is no sign of it."""
    last_sign = clock.now()
    for _ in clock.polls(deadline):
        try:
            seen = look()
        except TemporaryError:
            seen = True
        if not isinstance(seen, bool):
            return seen
        if seen:
            last_sign = clock.now()
        elif clock.now() - last_sign > LOST_AFTER:
            break
    return None
