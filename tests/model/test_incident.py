from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from ariadne_triage.model.incident import Event, Incident

NOW = datetime(2026, 1, 1, tzinfo=UTC)


def incident(*kinds):
    events = [Event(at=NOW, kind=kind, reason="step_failed", build=2, commit="abc") for kind in ("detected", *kinds)]
    return Incident(name="n", job="app", build=1, owner="me", events=events)


@pytest.mark.parametrize(
    ("kinds", "state"),
    [
        (["evidence_collected"], "detected"),
        (["diagnosed", "repair_requested"], "repairing"),
        (["diagnosed", "rebuild_requested", "resolved"], "resolved"),
        (["human_required", "resolved"], "resolved"),
        (["diagnosed", "resolved"], "diagnosed"),
        (["stood_down", "human_required"], "stood_down"),
        (["human_required", "diagnosed", "rebuild_requested"], "human_required"),
    ],
)
def test_events_make_the_state(kinds, state):
    assert incident(*kinds).state == state


@pytest.mark.parametrize("facts", [{"build": 2}, {"commit": "abc"}])
def test_resolved_needs_proof(facts):
    with pytest.raises(ValidationError, match="number and commit"):
        Event(at=NOW, kind="resolved", **facts)


def test_an_incident_is_unsettled_while_something_it_asked_for_has_no_end():
    assert not incident("diagnosed", "rebuild_requested", "human_required").is_settled
    assert incident("diagnosed", "rebuild_requested", "rebuild_finished", "human_required").is_settled
