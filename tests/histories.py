"""Stored incidents with a chosen course. tests/memory/test_stats.py shows that the pipeline leaves the same."""

from datetime import UTC, datetime, timedelta
from itertools import count

from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.incident import Incident

NOW = datetime(2031, 3, 31, 12, tzinfo=UTC)
RETRY = "retry_transient_infra"

_numbers = count(1)
_GREEN = {"build": 9, "commit": "abc"}
_ASKED = [{"kind": "authorized"}, {"kind": "rebuild_requested"}]


def _green(same_commit):
    finished = {"kind": "rebuild_finished", "succeeded": True, "same_commit": same_commit, **_GREEN}
    return [*_ASKED, finished, {"kind": "resolved", "reason": "rebuild_passed", **_GREEN}]


def _handed_over(reason):
    return {"kind": "human_required", "reason": reason}


COURSES = {
    "green": _green(True),
    "green on another commit": _green(False),
    "green after no checkout": _green(None),
    "red": [*_ASKED, {"kind": "rebuild_finished", "succeeded": False, "build": 9}, _handed_over("rebuild_failed")],
    "lost": [*_ASKED, _handed_over("rebuild_outcome_unknown")],
    "lost, and mended later": [*_ASKED, _handed_over("rebuild_outcome_unknown"), {"kind": "resolved", **_GREEN}],
    "running": _ASKED,
}


def incident(course, *, ago=0, said=(), action=RETRY, tier="rules", confidence=0.9, usage=(), now=NOW):
    """A course that is not in COURSES lists the checks that refused. `said` is each feedback's `agrees`."""
    ref, refused = BuildRef("app", next(_numbers)), [] if course in COURSES else course.split()
    events = [
        *({"kind": "detected"}, {"kind": "diagnosed"}),
        *COURSES.get(course, [_handed_over("action_not_automatic")]),
        *({"kind": "feedback", "by": "ann", "agrees": agrees} for agrees in said),
    ]
    diagnosis = {
        "incident_id": ref.id,
        "classification": "transient_infra",
        "confidence": confidence,
        "tier": tier,
        "facts": [],
        "inferences": [],
        "first_failed_gate": None,
        "human_required": not action,
        "reason": "",
        "requested_action": action and {"type": "run_ariadne_job", "id": action},
    }
    checks = [{"name": name, "passed": False, "detail": ""} for name in refused]
    return Incident(
        name=ref.name,
        job=ref.job,
        build=ref.number,
        owner="test",
        usage=usage,
        diagnosis=diagnosis,
        verdict={"authorized": not refused, "action": action, "checks": checks},
        events=[{"at": now - timedelta(days=ago), **event} for event in events],
    )


def many(number, course, *, days=4, ago=0, **options):
    """Spread over some days."""
    return [incident(course, ago=ago + index % days, **options) for index in range(number)]
