import json
import threading
from contextlib import closing

import jsonschema
import pytest

from ariadne_triage.config.settings import Settings
from ariadne_triage.demo.endpoint import completion, refusal
from ariadne_triage.demo.serving import Response
from ariadne_triage.diagnosis.advisers import Advisers
from ariadne_triage.diagnosis.chat import reply_schema
from ariadne_triage.diagnosis.prompt import bundle_in
from ariadne_triage.model.diagnosis import Answer
from ariadne_triage.model.policy import Policy
from tests.desk import bundle_of
from tests.world import NETWORK_FAULT, TOKEN, answer

TOO_LONG = refusal(400, "request (9000 tokens) exceeds the available context size", "exceed_context_size_error")


def test_the_endpoint_gets_the_skill_and_schema_and_its_answer_is_labelled(desk):
    diagnosis, basis = desk.ask("model", answer())
    (sent,), stored = desk.endpoint.chats, desk.evidence.chat_exchange
    assert (diagnosis.tier, basis.model, basis.skill.how) == ("model", "scripted", "instructions")
    assert [message["content"] for message in sent["messages"]] == [stored.instructions, stored.input]
    assert (sent["temperature"], sent["max_tokens"], sent["response_format"]["type"]) == (0, 4096, "json_schema")
    assert (desk.evidence.exchange, desk.usage.tokens, desk.usage.requests) == (None, 110, 1)


def test_the_schema_is_that_of_an_answer_and_suits_strict_mode():
    schema, objects = reply_schema(Policy(), "app"), []
    json.loads(json.dumps(schema), object_hook=lambda part: objects.append(part) or part)
    closed = [
        (o["required"], o["additionalProperties"]) == (list(o["properties"]), False) for o in objects if "required" in o
    ]
    assert (list(schema["properties"]), closed) == (list(Answer.model_fields), [True] * 3)
    valid = jsonschema.Draft202012Validator(schema).is_valid
    assert valid(json.loads(answer()))
    assert not valid(json.loads(answer(requested_action={"type": "run_ariadne_job", "id": "undeclared"})))


@pytest.mark.parametrize(
    ("given", "asked"),
    [("", "/v1"), ("/v1/", "/v1"), ("/v1/chat/completions", "/v1"), ("/llm", "/llm/v1"), ("/api/v2", "/api/v2")],
)
def test_the_url_is_taken_with_or_without_its_version(desk, given, asked):
    environment = {"ARIADNE_TESTING_TRIAGE_MODEL_URL": desk.url + given, "ARIADNE_MODEL_API_KEY": "model-key"}
    desk.set_policy(model={"name": "small"})
    with closing(Advisers.configured(Settings.read(environment))) as desk.advisers:
        assert desk.ask("hermes") is None
        desk.ask("model", answer())
    assert [(r.path, r.headers["Authorization"]) for r in desk.requests] == [
        (f"{asked}/chat/completions", "Bearer model-key")
    ]


@pytest.mark.parametrize("names", [(), ("a", "b")])
def test_a_name_is_needed_unless_there_is_one_model(desk, names):
    desk.endpoint.names = names
    reason, detail = desk.ask("model", answer())
    assert (reason, desk.calls, desk.usage.tokens) == ("model_not_configured", [], 0)
    assert detail.startswith(f"set model.name in the policy, since the model endpoint lists {len(names)} models")


def test_an_operators_skill_cannot_be_loaded_so_ours_is_sent_and_named(desk):
    desk.set_policy(hermes={"skill": "their-own"})
    skill = desk.ask("model", answer()).basis.skill
    assert (skill.name, skill.how) == ("triage-titan-test-failures", "instructions")
    assert "their-own" not in desk.calls[0].body.decode()


def test_options_that_are_refused_are_left_out_at_no_cost(desk):
    words = ("Use 'max_completion_tokens' instead", "'temperature' does not support 0", "bad", "no response_format")
    desk.ask("model", *(refusal(400, said) for said in words), "junk", answer())
    formats = [chat.get("response_format", {}).get("type") for chat in desk.endpoint.chats]
    assert formats == ["json_schema"] * 3 + ["json_object", None, None]
    assert set(desk.endpoint.chats[-1]) == {"model", "messages", "stream", "max_completion_tokens"}
    assert (desk.usage.tokens, desk.evidence.chat_exchange.attempts[-1].outcome) == (220, "answered")


@pytest.mark.parametrize("thoughts", ["<think>\n{maybe}\n</think>\n", "Hm.</think>", ""])
def test_thoughts_are_set_aside_but_not_those_quoted_in_the_answer(desk, thoughts):
    assert desk.ask("model", thoughts + answer(reason="a </think> b")).diagnosis.reason == "a </think> b"


@pytest.mark.parametrize(
    ("reply", "reason", "said", "calls"),
    [
        (completion("<think>well", "length"), "model_invalid_reply", "its limit: the reply ends inside a <think>", 2),
        (refusal(401, f"bad key {TOKEN}"), "model_unavailable", "ARIADNE_MODEL_API_KEY: bad key [REDACTED]", 1),
        (refusal(404, "model 'x' not found"), "model_unavailable", "model 'x' not found", 1),
        (refusal(429, "pay up", "insufficient_quota"), "model_unavailable", "pay up", 1),
        (refusal(503, "Loading model"), "model_unavailable", "Loading model", 2),
        (Response(200, b"<html>"), "model_unavailable", "did not answer as the model endpoint does", 2),
        (Response(307, headers={"Location": "/elsewhere"}), "model_unavailable", "redirects are not followed", 1),
        (None, "model_unavailable", "cannot reach", 2),
    ],
    ids=range(8),
)
def test_a_failure_is_named_and_repeated_only_if_that_can_help(desk, reply, reason, said, calls):
    silence = desk.ask("model", reply)
    assert (silence.reason, said in silence.detail, len(desk.calls)) == (reason, True, calls), silence
    assert TOKEN not in desk.evidence.model_dump_json()


def test_the_deadline_holds_while_the_endpoint_says_nothing(desk):
    release = threading.Event()
    desk.set_policy(model={"name": "slow", "deadline_seconds": 0.1})
    desk.wire = lambda request, forward: release.wait(10) and None
    silence = desk.ask("model")
    release.set()
    assert (silence.reason, desk.usage.requests, desk.usage.tokens > 2000) == ("model_timeout", 1, True)


@pytest.mark.parametrize("overflow", [TOO_LONG, completion('{"inc', "length", completion_tokens=2)], ids=["in", "out"])
def test_a_bundle_that_overflows_is_halved_and_each_input_is_stored(desk, overflow):
    steps = [{"ending": "caught", "ended_build": False}] * 30 + [{"ending": f"{'noise ' * 400}\n{NETWORK_FAULT}"}]
    desk.bundle = bundle_of(failed_steps=steps, console_excerpt="\n".join(f"{n}: noise" for n in range(900)))
    assert desk.ask("model", overflow, overflow, answer()).diagnosis
    sent, stored = [chat["messages"][1]["content"] for chat in desk.endpoint.chats], desk.evidence.chat_exchange
    assert [attempt.input or stored.input for attempt in stored.attempts] == sent
    assert len(sent[2]) < len(sent[0]) / 3
    seen = bundle_in(stored).jenkins
    assert seen.failed_steps[-1].ending.endswith(NETWORK_FAULT)
    assert (seen.gaps, desk.evidence.bundle) == (("the evidence was shortened to fit the request",), desk.bundle)


def test_a_window_that_nothing_fits_is_given_up_on(desk):
    reason, detail = desk.ask("model", TOO_LONG)
    assert (reason, "exceeds the available context" in detail, len(desk.calls)) == ("model_unavailable", True, 1)


@pytest.mark.parametrize("usage", [{}, {"total_tokens": 0}, {"total_tokens": -5}, {"total_tokens": "many"}])
def test_tokens_that_are_not_reported_are_estimated(desk, usage):
    desk.ask("model", completion(answer(), **usage))
    stored = desk.evidence.chat_exchange
    assert desk.usage.tokens == pytest.approx(len((stored.instructions + stored.input + answer()).encode()) / 3, abs=2)


def test_the_model_answers_when_hermes_does_not(world):
    world.with_hermes("junk")
    world.with_model(answer(), tiers=("hermes", "model"))
    incident = world.triage(world.red())
    assert (incident.state, incident.diagnosis.tier) == ("resolved", "model")
    assert [(usage.service, usage.requests) for usage in incident.usage] == [("hermes", 2), ("model", 1)]
