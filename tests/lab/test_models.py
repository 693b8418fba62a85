"""The product's client against llama.cpp. SmolLM2 cannot diagnose, so its answers test only the protocol."""

import json
import math
from contextlib import closing
from itertools import combinations

import httpx

from ariadne_triage.config.settings import Settings
from ariadne_triage.demo.serving import Response, Server
from ariadne_triage.diagnosis.advisers import Advisers
from ariadne_triage.pipeline import consult
from lab.models import CHAT_MODEL, EMBEDDING_MODEL
from lab.places import CHAT_URL, TOKENS
from tests.desk import Desk
from tests.world import NETWORK_FAULT, answer, ending

BRIEF = ("Repeat the JSON object exactly.", answer(confidence=0.1))
TWO_WORDINGS = [
    ("ModuleNotFoundError: No module named 'yaml'", "ImportError: cannot import yaml, the module is not installed"),
    ("java.lang.OutOfMemoryError: Java heap space", "The JVM ran out of heap memory during compilation"),
    ("AssertionError: expected the cart total to be 42 but it was 41", "test_cart_total failed: assert 41 == 42"),
    (
        "npm error code ECONNRESET: network request to the registry failed, socket hang up",
        "npm ERR! network read ECONNRESET while fetching a package: connection reset by peer",
    ),
]


def configured(**environment):
    return Advisers.configured(Settings.read(environment))


def use_model(world, url, key=TOKENS["model"]):
    world.model = world.own(configured(ARIADNE_TESTING_TRIAGE_MODEL_URL=url, ARIADNE_MODEL_API_KEY=key)).model
    world.clock.speed = 1
    world.set_policy(jobs=[{"match": ["*"], "tiers": ["model"]}])


def test_the_schema_is_accepted_and_the_answer_is_labelled_counted_and_not_acted_on(world):
    replies = []

    def with_a_brief_prompt(request):
        """Only the messages change, to an answer to copy. With the whole skill, it takes minutes."""
        body = json.loads(request.body or "null")
        if body:
            body["messages"] = [{**sent, "content": text} for sent, text in zip(body["messages"], BRIEF, strict=True)]
        headers = {"Authorization": request.headers["Authorization"]}
        reply = httpx.request(request.method, CHAT_URL + request.path, json=body, headers=headers, timeout=120)
        replies.append(reply.json())
        return Response(reply.status_code, reply.content)

    use_model(world, world.own(Server(with_a_brief_prompt)).url)
    ref = world.red()
    incident = world.triage(ref)
    [attempt], [usage] = world.evidence(ref).chat_exchange.attempts, incident.usage
    assert (attempt.outcome, attempt.without) == ("answered", ())
    assert (incident.diagnosis.tier, incident.basis.model) == ("model", CHAT_MODEL)
    assert (usage.service, usage.requests, usage.tokens) == ("model", 1, replies[-1]["usage"]["total_tokens"])
    assert incident.diagnosis.requested_action.id == "retry_transient_infra"
    assert (*ending(incident), world.posts) == ("human_required", "low_confidence", [])


def test_a_request_that_overflows_the_window_is_shortened_and_then_given_up(world):
    use_model(world, CHAT_URL)
    ref = world.red("\n".join([*(f"error: cannot fetch {'package-' * n}" for n in range(40)), NETWORK_FAULT]))
    incident, attempts = world.triage(ref), world.evidence(ref).chat_exchange.attempts
    assert {attempt.outcome for attempt in attempts} == {"too_long"}
    assert len({attempt.input_sha256 for attempt in attempts}) == len(attempts) > 1
    assert (*ending(incident), incident.usage[0].tokens, world.posts) == ("human_required", "model_unavailable", 0, [])
    assert "exceeds the available context size" in incident.last_move.detail


def test_a_wrong_key_is_named(world):
    use_model(world, CHAT_URL, key="not-the-key")
    incident = world.triage(world.red())
    assert ending(incident) == ("human_required", "model_unavailable")
    assert "check ARIADNE_MODEL_API_KEY" in incident.last_move.detail


def test_two_wordings_of_one_failure_are_nearer_than_any_two_failures(world, embeddings_url):
    run = Desk(world.stack, world.own(Server(lambda _: None))).run
    with closing(configured(ARIADNE_EMBEDDINGS_URL=embeddings_url)) as advisers:
        pairs = [[consult.embed(run, advisers, text) for text in pair] for pair in TWO_WORDINGS]
        longest = consult.embed(run, advisers, "qz " * 5000)
    assert {one.model for pair in (*pairs, [longest]) for one in pair} == {f"{EMBEDDING_MODEL}@384"}
    alike = [cosine(*pair) for pair in pairs]
    unlike = [cosine(one, other) for first, second in combinations(pairs, 2) for one in first for other in second]
    assert min(alike) > max(unlike) + 0.2


def test_memory_finds_a_failure_that_is_put_in_other_words(world, embeddings_url):
    world.embeddings = world.own(configured(ARIADNE_EMBEDDINGS_URL=embeddings_url)).embeddings
    (missing, _), (heap, reworded), *_ = TWO_WORDINGS
    *_, last = (world.triage(world.red(text, name=f"job{n}")) for n, text in enumerate((missing, heap, reworded)))
    assert [(like.incident_id, like.by) for like in last.memory.similar] == [("job1/1", "embedding")]


def cosine(one, other):
    product = sum(x * y for x, y in zip(one.vector, other.vector, strict=True))
    return product / math.hypot(*one.vector) / math.hypot(*other.vector)
