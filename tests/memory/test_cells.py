"""One cell over days and weeks."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from ariadne_triage.memory import cells, learning
from ariadne_triage.model import lessons
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.memory import Conclusion, MemoryCell, Rebuilt

START = datetime(2031, 3, 3, 9, tzinfo=UTC)
BLANK = MemoryCell(name="v1-0", failure="ledger is out of balance", first_seen=START)


def day(number):
    return START + timedelta(days=number)


def history(days, cell=BLANK):
    """A sign a day: g and r for a green and a red rebuild, o for a green of another commit, s for seen, ! resumes."""
    for number, what in enumerate(days):
        ref = BuildRef("app", number + 1)
        if what in "gros":
            cell = cells.with_occurrence(cell, ref, day(number))
        if what in "gro":
            ended = {"green": what != "r", "same_commit": what != "o"}
            cell = cells.with_rebuild(cell, Rebuilt(incident_id=ref.id, at=day(number), action="retry", **ended))
        if what == "!":
            cell = cell.model_copy(update={"resumed_at": day(number)})
    return cell


def concluded(proof, classification="transient_infra", at=START):
    return Conclusion(at=at, incident_id="app/1", classification=classification, proof=proof, by="ops")


@pytest.mark.parametrize(("later", "linked"), [(timedelta(hours=6), "app/1"), (timedelta(hours=6, seconds=1), None)])
def test_a_recurrence_within_six_hours_is_a_reopening(later, linked):
    cell = cells.with_occurrence(history("s"), BuildRef("app", 2), START + later)
    assert (cells.reopened(cell, BuildRef("app", 2), START + later), cell.reopenings) == (linked, bool(linked))


def test_a_recurrence_is_linked_to_its_own_job_for_choice():
    cell = cells.with_occurrence(history("s"), BuildRef("other", 1), START + timedelta(hours=1))
    assert cells.reopened(cell, BuildRef("app", 2), START + timedelta(hours=2)) == "app/1"


@pytest.mark.parametrize(
    ("days", "stopped"),
    [
        ("rrr", True),
        ("rr", False),
        ("rrgr", False),
        ("grrr", True),
        ("rror", True),
        ("rrr!", False),
        ("rrrsssssss", False),
    ],
)
def test_when_retries_stop(days, stopped):
    assert bool(lessons.futile(history(days), "retry", 3, day(len(days)))) is stopped


def test_another_actions_failures_and_a_limit_of_nought_stop_nothing():
    assert [lessons.futile(history("rrr"), *asked, day(3)) for asked in (("unlock", 3), ("retry", 0))] == [None, None]


@pytest.mark.parametrize(
    ("days", "chronic"),
    [
        ("ggggg", True),
        ("gggg", False),
        ("ggg..gg", True),
        ("ggg...gg", False),
        ("sssss", False),
        ("ggggg" + "s" * 20, True),
        ("ggggg" + "." * 7, False),
        ("ggggg" + "." * 7 + "s", False),
        ("gggggs!g", False),
        ("ggggg!ggggg", True),
    ],
)
def test_when_a_failure_is_chronic(days, chronic):
    assert bool(lessons.chronic(history(days), 5, day(len(days)))) is chronic
    assert lessons.chronic(history(days), 0, day(len(days))) is None


def test_a_rebuild_never_supersedes_a_person():
    corrected = cells.with_promotion(BLANK, concluded("corrected", "unknown"))
    assert (cells.with_promotion(corrected, concluded("green_rebuild")), corrected.promoted) == (corrected, None)


def test_a_cell_stays_small_and_its_counts_stay_true():
    cell = history("g" * 120)
    for number in range(60):
        cell = cells.with_occurrence(cell, BuildRef(f"job{number}", 1), day(120))
    assert (cell.seen, cell.green_rebuilds, cell.jobs["app"], len(cell.jobs)) == (180, 120, 120, cells.MAX_JOBS)
    assert len(cell.model_dump_json()) < 20_000


def test_racing_incidents_are_each_counted_once(world):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: learning.note_occurrence(world.store, BLANK, BuildRef("app", n % 12 + 1)), range(24)))
    assert [(cell.seen, cell.reopenings) for cell in world.store.each(MemoryCell)] == [(12, 11)]
