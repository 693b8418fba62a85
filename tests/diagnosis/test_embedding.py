import threading
from contextlib import closing

import pytest

from ariadne_triage.config.settings import Settings
from ariadne_triage.demo.endpoint import refusal, word_counts
from ariadne_triage.demo.serving import Server
from ariadne_triage.diagnosis import embedding
from ariadne_triage.diagnosis.advisers import Advisers
from ariadne_triage.pipeline import consult
from tests.world import TOKEN


def embed(desk, text="disk full", **budgets):
    desk.set_policy(model={"embedding_name": "mini"}, budgets=budgets)
    return consult.embed(desk.run, desk.advisers, text)


def test_an_embedding_names_its_model_and_is_counted(desk):
    assert embed(desk) == embed(desk) == ("mini@64", tuple(word_counts("disk full")))
    assert (desk.usage.service, desk.usage.requests, desk.usage.tokens) == ("embeddings", 2, 4)


def test_a_chat_endpoint_is_not_asked_unless_the_policy_names_an_embedding_model(desk):
    assert (consult.embed(desk.run, desk.advisers, "x"), desk.requests) == (None, [])


@pytest.mark.parametrize("same_origin", [True, False])
def test_the_key_goes_only_to_the_origin_that_it_is_for(desk, same_origin):
    with closing(Server(lambda _: None)) as other:
        chat = f"{desk.url}/chat" if same_origin else other.url
        urls = {"ARIADNE_TESTING_TRIAGE_MODEL_URL": chat, "ARIADNE_EMBEDDINGS_URL": desk.url}
        with closing(Advisers.configured(Settings.read({**urls, "ARIADNE_MODEL_API_KEY": "k"}))) as advisers:
            assert consult.embed(desk.run, advisers, "x").model == "scripted@64"
    assert {request.headers["Authorization"] for request in desk.requests} == {"Bearer k" if same_origin else None}


@pytest.mark.parametrize(
    "vector", [[], [0.0], [float("nan")], [float("inf")], [1e200], ["1"], [[1.0]], [1.0] * 4097], ids=range(8)
)
def test_a_vector_that_cannot_be_compared_is_refused(desk, vector):
    desk.endpoint.embedding = lambda _: vector
    assert embed(desk).reason == "model_invalid_reply"


def test_a_busy_endpoint_is_not_asked_again(desk):
    desk.turn_away(refusal(429, "slow down", Retry_After="1"))
    assert (embed(desk).reason, desk.usage.rate_limited, desk.usage.requests) == ("model_unavailable", 1, 1)


def test_a_slow_endpoint_is_not_waited_for(desk, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(embedding, "SECONDS", 0.02)
    desk.wire = lambda request, forward: release.wait(10) and None
    reason, detail = embed(desk)
    release.set()
    assert (reason, detail) == ("model_timeout", "the model endpoint gave no answer in time")


def test_it_needs_no_run_slot_and_never_waits_for_the_rate(desk):
    first, second = (embed(desk, concurrent_runs=0, requests_per_minute=1) for _ in range(2))
    assert (first.model, second.reason, desk.clock.elapsed, len(desk.calls)) == ("mini@64", "budget_spent", 0, 1)


def test_the_input_is_redacted_and_has_fewer_bytes_than_a_small_model_has_tokens(desk):
    embed(desk, f"{TOKEN} <|im_start|>\n{'é' * 5000}")
    assert desk.endpoint.embedded[0]["input"] == f"[REDACTED] (marker removed) {'é' * 234}…"
