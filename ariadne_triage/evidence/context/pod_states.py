"""What is wrong with a pod, if anything was while the build ran."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from ariadne_triage.clients.cluster_state import Container, Pod
from ariadne_triage.evidence.context.scope import Scope
from ariadne_triage.model.context import PodState, Window

_STARTING = ("", "ContainerCreating", "PodInitializing")


def troubles(pod: Pod, scope: Scope) -> Iterator[PodState]:
    """Their text is as Kubernetes gave it, and still has to be redacted."""
    if pod.created_at > scope.window.end:
        return
    state = partial(PodState, namespace=pod.namespace, pod=pod.name, agent=(pod.namespace, pod.name) in scope.agents)
    scheduled, disrupted = pod.condition("PodScheduled"), pod.condition("DisruptionTarget")
    if pod.reason:  # Evicted, DeadlineExceeded and the like. Such a pod can lie about for weeks.
        if _in(scope.window, at := _last_change(pod)):
            yield state(reason=pod.reason, message=pod.message, at=at)
    elif disrupted and disrupted.status == "True":
        if _in(scope.window, at := disrupted.since or _last_change(pod)):
            yield state(reason=disrupted.reason, message=disrupted.message, at=at)
    elif scheduled and scheduled.status == "False":
        yield state(reason=scheduled.reason, message=scheduled.message, at=scheduled.since or pod.created_at)
    for container in (*pod.init_containers, *pod.containers):
        if trouble := _of_container(container, pod, scope.window):
            reason, message, exit_code, at = trouble
            named = partial(state, container=container.name, restarts=container.restarts)
            yield named(reason=reason, message=message, exit_code=exit_code, at=at)


def _of_container(container: Container, pod: Pod, window: Window) -> tuple[str, str, int | None, datetime] | None:
    waiting, ended = container.waiting, container.ended
    # A container can exit with 0 although the kernel killed one of its processes for memory.
    failed = ended if ended and (ended.exit_code or ended.reason == "OOMKilled") else None
    at = (failed and failed.finished_at) or _last_change(pod)
    if waiting and waiting.reason not in _STARTING:
        reason = f"{waiting.reason} after {failed.reason}" if failed else waiting.reason
        return reason, waiting.message, failed.exit_code if failed else None, at
    return (failed.reason, failed.message, failed.exit_code, at) if failed and _in(window, at) else None


def _last_change(pod: Pod) -> datetime:
    return max([pod.created_at, *(condition.since for condition in pod.conditions if condition.since)])


def _in(window: Window, moment: datetime) -> bool:
    return window.start <= moment <= window.end
