"""The exit handler. Steps close an incident themselves, so one that is still open here has lost a step."""

from contextlib import suppress

from ariadne_triage.errors import NotOwnerError
from ariadne_triage.model.incident import Incident, Kind
from ariadne_triage.model.reasons import Reason
from ariadne_triage.pipeline.run import Run
from ariadne_triage.store.protocol import find


def close(run: Run) -> Incident | None:
    """The incident as it is left, or None if the event made none."""
    with suppress(NotOwnerError):
        last = run.incident().events[-1]
        cause = last.detail if last.kind is Kind.STEP_FAILED else f"a step crashed or timed out after {last.kind}"
        run.hand_over(Reason.STEP_FAILED, cause)
    return find(run.store, Incident, run.ref.name)
