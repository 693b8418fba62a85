"""One embedding, at once or not at all: memory works without, and a diagnosis must not wait for it."""

import uuid
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ariadne_triage.clients.openai import Endpoint
from ariadne_triage.diagnosis.consultation import Silence
from ariadne_triage.diagnosis.journal import not_taken
from ariadne_triage.diagnosis.ledger import Ledger, tokens_in
from ariadne_triage.diagnosis.markers import quoted
from ariadne_triage.diagnosis.tries import reason_for
from ariadne_triage.errors import AriadneError, BadReplyError, LateError
from ariadne_triage.evidence.text import clip, one_line
from ariadne_triage.model.basis import Usage
from ariadne_triage.model.diagnosis import Tier
from ariadne_triage.model.exchange import Outcome
from ariadne_triage.model.reasons import Reason

SECONDS = 3
MAX_TOKENS = 512
# A server refuses an input that is too long, and a tokenizer can spend a token on each byte of a log.
_MAX_BYTES = 500
_OUTCOMES: dict[type[AriadneError], Outcome] = {BadReplyError: "invalid", LateError: "late"}


class Embedding(NamedTuple):
    model: str
    """Its name and dimensions. Only vectors that agree in this can be compared."""
    vector: Sequence[float]


def embedding_of(
    text: str, endpoint: Endpoint, name: str | None, ledger: Ledger, on_usage: Callable[[Usage], object]
) -> Embedding | Silence:
    text = clip(quoted(one_line(text)), _MAX_BYTES)
    if not text:
        return Silence(Reason.MODEL_UNAVAILABLE, "there is no text to embed")
    key, clock = uuid.uuid4().hex, ledger.clock
    if shortage := ledger.admit(key, "embeddings", MAX_TOKENS, wait_until=clock.now(), ends=clock.after(SECONDS)):
        return Silence(Reason.BUDGET_SPENT, shortage)
    began, limited = clock.now(), False
    result: Embedding | Silence
    try:
        name = name or endpoint.only_model("model.embedding_name", SECONDS)
        vector, counted = endpoint.embed(name, text, max(SECONDS - (clock.now() - began).total_seconds(), 0))
        if not any(vector):
            raise BadReplyError("the embedding is all zeros; check model.embedding_name")
        result, tokens = Embedding(f"{name}@{len(vector)}", vector), counted.total_tokens or tokens_in(text)
    except AriadneError as error:
        heard = not_taken(error)
        outcome = _OUTCOMES.get(type(error), heard.outcome)
        result, limited = Silence(reason_for(outcome, Tier.MODEL), heard.text), heard.rate_limited
        tokens = tokens_in(text) if heard.tokens is None else heard.tokens
    seconds = round((clock.now() - began).total_seconds(), 3)
    usage = Usage(service="embeddings", requests=1, tokens=tokens, seconds=seconds, rate_limited=int(limited))
    ledger.settle(key, usage)
    on_usage(usage)
    return result
