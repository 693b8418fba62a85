"""The rebuild step. Run a second time, it follows the build that the first asked for and starts none."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from ariadne_triage.actions import following, rebuilding
from ariadne_triage.clients.jenkins.checkouts import own_checkout
from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build, Job
from ariadne_triage.errors import NotFoundError, PermanentError, RefusedError, TemporaryError
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.incident import Event, Kind
from ariadne_triage.model.reasons import Reason
from ariadne_triage.pipeline import lineage, permit
from ariadne_triage.pipeline.recurrence import recurred
from ariadne_triage.pipeline.routing import Outcome
from ariadne_triage.pipeline.run import Run


def rebuild(run: Run, jenkins: Jenkins) -> Outcome:
    incident, chosen = run.incident(), permit.chosen_action(run)
    if chosen.action.repair and not incident.last(Kind.REPAIR_FINISHED):
        raise PermanentError(f"the repair of {chosen.id} has not been made")
    job, failed = jenkins.job(run.ref.job), jenkins.build(run.ref)
    parameters = rebuilding.parameters_for(job, failed, chosen.action.rebuild_parameters)

    if not incident.last(Kind.REBUILD_REQUESTED):
        refusal = permit.obtain(run, jenkins, "rebuild", chosen, f"{run.ref.job}, for {chosen.id}")
        if refusal := refusal or _request(run, jenkins, job, failed, parameters):
            return refusal

    requested = run.incident().last(Kind.REBUILD_REQUESTED)
    assert requested
    deadline = requested.at + timedelta(seconds=run.policy.settings_for(run.ref.job).rebuild_timeout_seconds)
    try:
        number = _number(run, jenkins, deadline)
    except following.CancelledError as error:
        return _not_started(run, error)
    if number is None:
        return run.hand_over(Reason.REBUILD_OUTCOME_UNKNOWN, "the request was lost, or is still in Jenkins' queue")
    rebuilt = following.finished(jenkins, BuildRef(run.ref.job, number), run.clock, deadline)
    if rebuilt is None:
        return run.hand_over(Reason.REBUILD_OUTCOME_UNKNOWN, f"build {number} had not ended at the time limit")
    if rebuilt.result != "SUCCESS":
        return _red(run, job, failed, rebuilt, recurred(run, jenkins, chosen.action, rebuilt))
    return _green(run, job, failed, rebuilt, parameters)


def _request(run: Run, jenkins: Jenkins, job: Job, failed: Build, parameters: Mapping[str, str]) -> Reason | None:
    try:
        queue_id = rebuilding.request(jenkins, job, failed, parameters)
    except (NotFoundError, RefusedError) as error:
        return _not_started(run, error)
    except TemporaryError as error:
        run.say(f"the request may or may not have arrived: {error}")
        return None
    said = "replay of the same revision" if queue_id is None else f"queue item {queue_id}"
    run.note(Kind.REBUILD_QUEUED, said, queue_id=queue_id)
    return None


def _number(run: Run, jenkins: Jenkins, deadline: datetime) -> int | None:
    incident = run.incident()
    if started := incident.last(Kind.REBUILD_STARTED):
        return started.build
    if (queued := incident.last(Kind.REBUILD_QUEUED)) and queued.queue_id is not None:
        number = following.number_of_queued(jenkins, run.ref.job, queued.queue_id, run.clock, deadline)
    else:
        number = following.number_by_cause(jenkins, run.ref, lineage.own_users(run, jenkins), run.clock, deadline)
    if number is not None:
        run.note(Kind.REBUILD_STARTED, f"build {number}", build=number)
    return number


def _not_started(run: Run, error: Exception) -> Reason:
    return run.hand_over(Reason.REBUILD_NOT_STARTED, str(error), run.event(Kind.REBUILD_FINISHED, succeeded=False))


def _finished(run: Run, job: Job, failed: Build, rebuilt: Build) -> Event:
    repository = run.policy.settings_for(run.ref.job).repository
    before, commit = (own_checkout(build, repository, job).commit for build in (failed, rebuilt))
    proof = {"build": rebuilt.number, "commit": commit, "same_commit": commit == before if commit and before else None}
    said = f"build {rebuilt.number} ended as {rebuilt.result}"
    return run.event(Kind.REBUILD_FINISHED, said, succeeded=rebuilt.result == "SUCCESS", **proof)


def _red(run: Run, job: Job, failed: Build, rebuilt: Build, again: bool | None) -> Reason:
    finished = _finished(run, job, failed, rebuilt).model_copy(update={"recurred": again})
    why = ", for another cause" if again is False else ""
    return run.hand_over(Reason.REBUILD_FAILED, finished.detail + why, finished)


def _green(run: Run, job: Job, failed: Build, rebuilt: Build, parameters: Mapping[str, str]) -> Reason:
    finished = _finished(run, job, failed, rebuilt)
    said, commit, same = finished.detail, finished.commit, finished.same_commit
    if name := rebuilding.differing_parameter(rebuilt, parameters):
        return run.hand_over(Reason.REBUILD_UNPROVEN, f"{said}, but with another value for {name}", finished)
    if not commit:
        unknown = "its commit is unknown; if it checks out several, set the job's repository in the policy"
        return run.hand_over(Reason.REBUILD_UNPROVEN, f"{said}, but {unknown}", finished)
    which = {True: "the same commit", False: "another commit", None: "commit"}[same]
    detail = f"build {rebuilt.number} is green on {which} {commit[:12]}"
    proof = {"build": rebuilt.number, "commit": commit, "same_commit": same}
    run.record(finished, run.event(Kind.RESOLVED, detail, reason=Reason.REBUILD_PASSED, **proof))
    return Reason.REBUILD_PASSED
