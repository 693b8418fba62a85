from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from threading import Barrier

import pytest

from ariadne_triage.demo.endpoint import refusal
from ariadne_triage.diagnosis.ledger import Ledger
from ariadne_triage.model.advisers import Budgets
from ariadne_triage.model.basis import Usage
from ariadne_triage.model.budget import BUDGET_NAME, Budget
from ariadne_triage.store.protocol import find
from ariadne_triage.store.sqlite import SqliteStore
from tests.desk import NOON, StillClock
from tests.world import answer, ending


@pytest.fixture
def store():
    with closing(SqliteStore(None)) as opened:
        yield opened


def admit(ledger, key, tokens=100, wait=0, lasts=120):
    return ledger.admit(key, "hermes", tokens, wait_until=ledger.clock.after(wait), ends=ledger.clock.after(lasts))


def tokens_by_day(store):
    return {day.day.day: day.usage[0].tokens for day in find(store, Budget, BUDGET_NAME).days}


class Lockstep:
    """A store in which every caller reads before any writes, so that the race is certain."""

    def __init__(self, store, barrier):
        self.create, self.replace, self._store, self._barrier = store.create, store.replace, store, barrier

    def read(self, kind, name):
        found, barrier, self._barrier = self._store.read(kind, name), self._barrier, None
        if barrier:
            barrier.wait(30)
        return found


@pytest.mark.parametrize("limit", [{"daily_tokens": 599}, {"requests_per_minute": 5}, {"concurrent_runs": 5}])
def test_of_racing_callers_exactly_as_many_as_the_limit_get_through(store, limit):
    barrier, limits = Barrier(12), Budgets(**{"concurrent_runs": 100, **limit})
    with ThreadPoolExecutor(12) as pool:
        refusals = list(
            pool.map(lambda n: admit(Ledger(Lockstep(store, barrier), limits, StillClock()), str(n)), range(12))
        )
    assert (refusals.count(None), len(find(store, Budget, BUDGET_NAME).leases)) == (5, 5)
    assert all(f"budgets.{next(iter(limit))}" in said for said in filter(None, refusals))


def test_the_minute_slides(store):
    ledger = Ledger(store, Budgets(requests_per_minute=2, concurrent_runs=9), StillClock())
    admit(ledger, "a")
    ledger.clock.sleep(50)
    admit(ledger, "b")
    ledger.clock.sleep(10)
    assert admit(ledger, "c") is None
    assert admit(ledger, "d", wait=49) == "budgets.requests_per_minute (2) is spent until 2026-01-01 12:01:50 UTC"
    assert (ledger.clock.elapsed, admit(ledger, "d", wait=60)) == (60, None)
    assert 110 <= ledger.clock.elapsed <= 111


def test_settling_frees_the_slot_and_what_was_set_aside_and_counts_once(store):
    ledger = Ledger(store, Budgets(daily_tokens=150, concurrent_runs=1), StillClock())
    admit(ledger, "a")
    ledger.clock.on_sleep = lambda: ledger.settle("a", Usage(service="hermes", tokens=50))
    assert admit(ledger, "b", wait=5) is None
    ledger.clock.sleep(1)
    assert tokens_by_day(store) == {1: 50}


def test_a_killed_pod_frees_its_slot_and_is_charged_its_estimate_once(store):
    ledger = Ledger(store, Budgets(concurrent_runs=1), StillClock())
    admit(ledger, "killed", lasts=10)
    assert admit(ledger, "b", wait=39).endswith("is spent until 2026-01-01 12:00:40 UTC at the latest")
    assert admit(ledger, "b", wait=2) is None
    ledger.settle("killed", Usage(service="hermes", tokens=7))
    assert tokens_by_day(store) == {1: 100}


def test_midnight_renews_the_tokens_and_nothing_else(store):
    clock = StillClock(NOON + timedelta(hours=12, seconds=-1))
    ledger = Ledger(store, Budgets(daily_tokens=100, concurrent_runs=1), clock)
    admit(ledger, "a")
    clock.sleep(2)
    assert "concurrent_runs" in admit(ledger, "b")
    ledger.settle("a", Usage(service="hermes", tokens=100))
    assert "requests_per_minute" in admit(replace(ledger, limits=Budgets(requests_per_minute=1)), "b")
    assert admit(ledger, "b") is None
    ledger.settle("b", Usage(service="hermes", tokens=30))
    assert tokens_by_day(store) == {1: 100, 2: 30}


def test_thirty_days_are_kept(store):
    ledger = Ledger(store, Budgets(), StillClock())
    for day in range(33):
        admit(ledger, "a")
        ledger.settle("a", Usage(service="model", requests=1, tokens=day))
        ledger.clock.sleep(86400)
    budget = find(store, Budget, BUDGET_NAME)
    assert (len(budget.days), budget.summary()) == (31, {"tokens": "32", "requests": "1"})


def test_a_spent_day_makes_no_call_and_says_when_it_ends(desk):
    desk.set_policy(budgets={"daily_tokens": 20_000})
    desk.hermes.tokens = 19_000
    desk.ask("hermes", answer())
    reason, detail = desk.ask("model")
    assert (reason, len(desk.calls), desk.clock.elapsed, desk.evidence.chat_exchange) == ("budget_spent", 1, 0, None)
    assert detail.startswith("budgets.daily_tokens (20000) is spent until 2026-01-02 00:00:00 UTC: 19000 are used")


@pytest.mark.parametrize("name", Budgets.model_fields)
def test_a_limit_of_zero_allows_nothing(desk, name):
    desk.set_policy(budgets={name: 0})
    reason, detail = desk.ask("model", answer())
    assert (reason, name in detail, desk.requests, desk.clock.elapsed) == ("budget_spent", True, [], 0)


def test_every_request_counts_towards_the_rate_and_no_poll_does(desk):
    desk.set_policy(hermes={"deadline_seconds": 2})
    desk.turn_away(refusal(429, ""))
    desk.ask("hermes", None)
    assert (len(desk.budget.recent), len(desk.requests) > 5, desk.usage.seconds) == (2, True, pytest.approx(1))


def test_a_budget_that_runs_out_between_429s_is_named_and_settled(desk):
    desk.set_policy(budgets={"requests_per_minute": 1}, hermes={"deadline_seconds": 20})
    desk.turn_away(refusal(429, ""))
    assert (desk.ask("hermes", answer()).reason, desk.usage.rate_limited) == ("budget_spent", 1)
    assert desk.ask("hermes").reason == "budget_spent"


def test_a_budget_that_cannot_be_read_allows_no_call(desk, store):
    store.close()
    desk.run = replace(desk.run, lasting=store)
    reason, detail = desk.ask("hermes", answer())
    assert (reason, detail[:25], desk.requests) == ("budget_spent", "the budget cannot be read", [])


def test_the_rules_carry_on_and_the_incident_says_so(world):
    hermes = world.with_hermes(answer(), tiers=("hermes", "rules"))
    world.set_policy(jobs=world.policy.jobs, budgets={"daily_tokens": 0})
    incident = world.triage(world.red())
    assert (ending(incident)[0], incident.diagnosis.tier, hermes.requests) == ("resolved", "rules", [])
    assert "budget_spent" in [event.reason for event in incident.events]
