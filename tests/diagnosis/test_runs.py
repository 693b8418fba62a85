"""A Hermes run's mishaps, and a step that is retried in the middle of one."""

from hashlib import sha256
from importlib.resources import files
from json import dumps

import pytest

from ariadne_triage.demo.endpoint import refusal
from ariadne_triage.demo.serving import Response, json_response
from tests.desk import Killed
from tests.world import answer

OURS = files("ariadne_triage.diagnosis") / "skills/triage-titan-test-failures/SKILL.md"
THEIRS = {"success": True, "name": "theirs", "content": "# Theirs"}


def on_poll(desk, change):
    """Call `change(run, its number)` before each look at a run. It may return a reply to give in place of Hermes'."""

    def wire(request, forward):
        run_id = request.path.removeprefix("/v1/runs/")
        polled = request.method == "GET" and run_id in desk.hermes.runs
        return (polled and change(desk.hermes.runs[run_id], list(desk.hermes.runs).index(run_id))) or forward()

    desk.wire = wire


def killed(desk, tier, *replies, after=0):
    def die():
        if desk.clock.elapsed > after:
            raise Killed

    desk.clock.on_sleep = die
    with pytest.raises(Killed):
        desk.ask(tier, *replies)
    desk.clock.on_sleep = lambda: None


def viewing(desk, *results):
    """Each run's transcript has one of these results of skill_view."""
    desk.set_policy(hermes={"skill": "theirs"})
    waiting = list(results)

    def wire(request, forward):
        if not request.path.startswith("/api/"):
            return forward()
        asked = {"role": "user", "content": dumps(THEIRS)}
        viewed = {"role": "tool", "tool_name": "skill_view", "content": dumps(waiting.pop(0))}
        return json_response({"data": [asked, viewed]})

    desk.wire = wire


def test_our_skill_travels_in_the_request_and_is_hashed(desk):
    skill = desk.ask("hermes", answer()).basis.skill
    assert (skill.how, skill.sha256) == ("instructions", sha256(OURS.read_bytes()).hexdigest())
    assert desk.hermes.requests[0]["instructions"].startswith(OURS.read_text().split("---\n\n", 1)[1])


def test_an_operators_skill_is_asked_for_again_and_hashed_once_it_is_loaded(desk):
    viewing(desk, {"success": False}, THEIRS)
    skill = desk.ask("hermes", answer()).basis.skill
    assert (skill.name, skill.how, skill.sha256) == ("theirs", "skill_view", sha256(b"# Theirs").hexdigest())
    assert desk.hermes.requests[1]["input"].startswith("An earlier reply was given without the skill")


@pytest.mark.parametrize("second", [answer(reason="first"), "junk"], ids=["answers", "fails"])
def test_a_skill_that_is_never_loaded_is_unconfirmed_and_the_answer_is_kept(desk, second):
    viewing(desk, {**THEIRS, "name": "another"}, {**THEIRS, "file": "references/a.md"})
    diagnosis, basis = desk.ask("hermes", answer(reason="first"), second)
    assert (diagnosis.reason, basis.skill.how, basis.skill.sha256, len(desk.calls)) == ("first", "unconfirmed", None, 2)


def test_a_transcript_that_cannot_be_read_costs_no_second_run(desk):
    desk.set_policy(hermes={"skill": "theirs"})
    desk.wire = lambda request, forward: Response(404) if request.path.startswith("/api/") else forward()
    assert (desk.ask("hermes", answer()).basis.skill.how, len(desk.calls)) == ("unconfirmed", 1)


@pytest.mark.parametrize(
    ("junk", "named"),
    [
        ("⚠️ No reply: the model returned empty content", "the reply is empty"),
        ("(empty)", "the reply is empty"),
        ("It is the network.", "the reply is prose"),
        ("{'incident_id': 1}", "the reply is broken JSON"),
        (answer()[:60], "the reply is cut off"),
        ("Model generated invalid tool call: nope", "a tool that does not exist"),
        (answer() + "\n\n⚠️ No reply: the turn limit was reached", "its limit of turns"),
        ("I reached the maximum iterations (6) but couldn't summarize.", "its limit of turns"),
        (answer(**{"<|im_start|>\n": 1}), ": unknown key"),
    ],
    ids=range(9),
)
def test_junk_is_named_and_the_second_try_is_told(desk, junk, named):
    reason, detail = desk.ask("hermes", junk)
    stored, (note, _, rest) = desk.evidence.exchange, desk.hermes.requests[1]["input"].partition("\n")
    assert (reason, named in detail, named in note, "<|" in note) == ("hermes_invalid_reply", True, True, False)
    assert (stored.attempts[1].note, stored.input) == (f"{note}\n", rest)
    assert len({call.headers["Idempotency-Key"] for call in desk.calls}) == 2


@pytest.mark.parametrize("tier", ["hermes", "model"])
def test_a_busy_service_is_waited_for_and_uses_up_no_try(desk, tier):
    desk.turn_away(refusal(429, "", Retry_After="7"), refusal(503, "", Retry_After="2"), refusal(429, ""))
    assert desk.ask(tier, "junk", answer()).diagnosis
    assert (desk.clock.elapsed, desk.usage.requests, desk.usage.rate_limited, desk.usage.tokens) == (13, 5, 2, 220)


@pytest.mark.parametrize("wait", ["500", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_wait_beyond_the_deadline_is_not_begun(desk, wait):
    desk.turn_away(refusal(429, "", Retry_After=wait))
    reason, detail = desk.ask("hermes", answer())
    assert (reason, detail[:10], desk.clock.elapsed, desk.usage.tokens) == ("hermes_unavailable", "still busy", 0, 0)


def test_a_run_lost_to_a_restart_is_started_anew_and_uses_up_no_try(desk):
    restart = [Response(503), Response(404)]
    on_poll(desk, lambda run, number: restart.pop(0) if number == 0 else None)
    assert desk.ask("hermes", None, "junk", answer()).diagnosis
    assert [attempt.outcome for attempt in desk.evidence.exchange.attempts] == ["lost", "invalid", "answered"]


@pytest.mark.parametrize(
    ("error", "charged", "limited"), [("Connection error.", False, 0), ("HTTP 429: slow", False, 2), ("oops", True, 0)]
)
def test_a_failed_run_is_charged_an_estimate_unless_its_model_was_down(desk, error, charged, limited):
    on_poll(desk, lambda run, _: run.update(status="failed", error=error))
    assert desk.ask("hermes", None) == ("hermes_unavailable", f"the run ended as failed: {error}")
    assert (desk.usage.tokens > 0, desk.usage.rate_limited) == (charged, limited)


def test_a_request_for_approval_is_denied_and_the_run_goes_on(desk):
    on_poll(desk, lambda run, _: None if desk.hermes.choices else run.update(status="waiting_for_approval"))
    assert (desk.ask("hermes", answer()).basis.denied_commands, desk.hermes.choices) == (1, ["deny"])


def test_a_run_that_keeps_asking_is_stopped(desk):
    on_poll(desk, lambda run, _: run.update(status="waiting_for_approval"))
    assert desk.ask("hermes", None).detail == "the run was stopped after 3 requests to run a command"
    assert (desk.hermes.choices, list(desk.hermes.runs.values())) == (["deny"] * 3, [{"status": "cancelled"}])


def test_a_request_for_approval_that_has_expired_is_waited_out(desk):
    on_poll(desk, lambda run, _: desk.clock.elapsed < 0.1 and json_response({"status": "waiting_for_approval"}))
    assert desk.ask("hermes", answer()).basis.denied_commands == 0


def test_an_unknown_status_is_given_a_while_and_then_stopped(desk):
    def pondering(run, number):
        desk.clock.sleep(4)
        return (number == 0 or desk.clock.elapsed < 25) and json_response({"status": "pondering"})

    on_poll(desk, pondering)
    assert desk.ask("hermes", None, answer()).diagnosis
    first = desk.evidence.exchange.attempts[0]
    assert first.error == "the run stayed in the unknown status pondering"
    assert desk.hermes.runs[first.run_id] == {"status": "cancelled"}


@pytest.mark.parametrize("away", [0, 130], ids=["in time", "after the deadline"])
def test_a_retried_step_resumes_its_run_and_counts_it_once(desk, away):
    killed(desk, "hermes", None)
    (run,) = desk.hermes.runs.values()
    run.update(status="completed", output=answer(), usage={"total_tokens": 777})
    desk.clock.sleep(away)
    assert desk.ask("hermes").diagnosis == desk.ask("hermes").diagnosis
    assert (len(desk.calls), desk.usage.requests, desk.usage.tokens) == (1, 1, 777)
    assert [event.run_id for event in desk.run.incident().events[1:]] == list(desk.hermes.runs)


def test_a_retried_step_keeps_its_deadline(desk):
    killed(desk, "hermes", None)
    desk.clock.sleep(119)
    assert (desk.ask("hermes").reason, desk.clock.elapsed) == ("hermes_timeout", pytest.approx(120))
    assert list(desk.hermes.runs.values()) == [{"status": "cancelled"}]


def test_a_retried_step_keeps_its_count_of_tries(desk):
    killed(desk, "hermes", "junk", None)
    list(desk.hermes.runs.values())[1].update(status="completed", output="junk")
    assert (desk.ask("hermes", answer()).reason, len(desk.calls)) == ("hermes_invalid_reply", 2)


def test_a_start_that_was_cut_short_is_sent_again_under_its_key(desk):
    desk.turn_away(refusal(429, ""))
    killed(desk, "hermes", answer())
    assert desk.ask("hermes").diagnosis
    assert (len(desk.calls), len({call.headers["Idempotency-Key"] for call in desk.calls})) == (2, 1)


@pytest.mark.parametrize("tier", ["hermes", "model"])
@pytest.mark.parametrize(
    "reply", ["junk", answer(), answer(inferences=["a b " * 250] * 10)], ids=["junk", "answer", "long"]
)
def test_a_tier_that_has_had_its_say_is_not_paid_for_again(desk, tier, reply):
    first, before = desk.ask(tier, reply), (len(desk.calls), desk.usage)
    assert (desk.ask(tier, answer(reason="anew")), len(desk.calls), desk.usage) == (first, *before)
