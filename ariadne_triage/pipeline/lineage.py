"""Whether Ariadne itself started a build. Its event can come before its number is recorded, so go by its cause."""

from contextlib import suppress

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.errors import NotFoundError, PermanentError
from ariadne_triage.model.claim import Claim
from ariadne_triage.model.identity import BuildRef, is_job_name
from ariadne_triage.model.incident import Incident, Kind
from ariadne_triage.pipeline.run import Run
from ariadne_triage.store.protocol import find, update

MAX_UPSTREAM_BUILDS = 20
MAX_ATTACHED = 20


class UnknownLineageError(PermanentError):
    pass


def own_users(run: Run, jenkins: Jenkins) -> list[str]:
    return [user for user in (jenkins.user, *run.policy.jenkins.own_users) if user]


def own_origin(run: Run, jenkins: Jenkins, build: Build) -> BuildRef | None:
    """This build, or the one upstream of it, that one of Ariadne's users started."""
    users, pending, seen, unreadable = own_users(run, jenkins), [(run.ref, build)], {run.ref}, False
    while pending:
        ref, build = pending.pop()
        if any(cause.is_user(users) for cause in build.causes):
            return ref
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


def attach_to_parent(run: Run, origin: BuildRef) -> bool:
    """Note this build on the incident whose rebuild `origin` is. False if there is no such incident."""
    claims = [c for c in run.store.of_job(Claim, origin.job) if c.act == "rebuild" and c.build < origin.number]
    parent = find(run.store, Incident, max(claims, key=lambda claim: claim.build).ref.name) if claims else None
    if parent is None:
        return False
    started = parent.last(Kind.REBUILD_STARTED)
    if not (started.build == origin.number if started else parent.is_open):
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
