"""Whether Ariadne itself started a build. Its event can come before its number is recorded, so go by its cause."""

from contextlib import suppress
from datetime import timedelta

from ariadne_triage.actions import claims
from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.errors import NotFoundError, PermanentError
from ariadne_triage.model.claim import Claim
from ariadne_triage.model.identity import BuildRef, is_job_name
from ariadne_triage.model.incident import Incident, Kind, State
from ariadne_triage.pipeline.run import Run
from ariadne_triage.store.protocol import find, update

MAX_UPSTREAM_BUILDS = 20
MAX_ATTACHED = 20


class UnknownLineageError(PermanentError):
    pass


def own_users(run: Run, jenkins: Jenkins) -> list[str]:
    return [user for user in (jenkins.user, *run.policy.jenkins.own_users) if user]


def own_origin(run: Run, jenkins: Jenkins, build: Build) -> tuple[BuildRef, Build] | None:
    """This build, or the one upstream of it, that one of Ariadne's users started."""
    users, pending, seen, unreadable = own_users(run, jenkins), [(run.ref, build)], {run.ref}, False
    while pending:
        ref, build = pending.pop()
        if any(cause.is_user(users) for cause in build.causes):
            return ref, build
        for cause in build.causes:
            upstream = BuildRef(cause.upstream_project or "", cause.upstream_build or 0)
            if not upstream.number or upstream in seen:
                continue
            seen.add(upstream)
            known = len(pending)
            if is_job_name(upstream.job) and len(seen) <= MAX_UPSTREAM_BUILDS:
                with suppress(PermanentError):
                    pending.append((upstream, jenkins.build(upstream)))
            unreadable |= len(pending) == known
    if unreadable:
        raise UnknownLineageError("an upstream build cannot be read")
    return None


def attach_to_parent(run: Run, origin: BuildRef, build: Build) -> bool:
    """Note this build on the incident whose rebuild or repair `origin` is. False if there is no such incident."""
    parent = _rebuilt_by(run, origin) or _repaired_by(run, origin, build)
    if parent is None:
        return False
    event = run.event(Kind.OWN_BUILD_FAILED, run.ref.id)

    def append(incident: Incident) -> Incident:
        attached = [earlier.detail for earlier in incident.events if earlier.kind is event.kind]
        if event.detail in attached or len(attached) >= MAX_ATTACHED:
            return incident
        return incident.model_copy(update={"events": (*incident.events, event)})

    with suppress(NotFoundError):
        update(run.store, Incident, parent.name, append)
    return True


def _rebuilt_by(run: Run, origin: BuildRef) -> Incident | None:
    earlier = [c for c in run.store.of_job(Claim, origin.job) if c.act == "rebuild" and c.build < origin.number]
    parent = find(run.store, Incident, max(earlier, key=lambda claim: claim.build).ref.name) if earlier else None
    if parent and (started := parent.last(Kind.REBUILD_STARTED)):
        return parent if started.build == origin.number else None
    return parent if parent and parent.is_open else None


def _repaired_by(run: Run, origin: BuildRef, build: Build) -> Incident | None:
    """A repair job serves many jobs, so look among the incidents that have lately taken a slot of its action."""
    repairs = {name: action.repair and action.repair.jenkins_job for name, action in run.policy.actions.items()}
    actions = [name for name, repair in repairs.items() if repair and repair.job == origin.job]
    days = (run.clock.now(), run.clock.now() - timedelta(days=1))
    for slot in (slot for action in actions for day in days for slot in claims.slots(run.store, action, day)):
        if parent := find(run.store, Incident, slot.incident):
            queued = parent.last(Kind.REPAIR_QUEUED)
            if queued.queue_id == build.queue_id if queued else parent.state is State.REPAIRING:
                return parent
    return None
