"""One embedding, at once or not at all: memory works without, and a diagnosis must not wait for it."""

import re
import uuid
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ariadne_triage.clients.openai import Endpoint
from ariadne_triage.diagnosis.consultation import Silence
from ariadne_triage.diagnosis.journal import not_taken
from ariadne_triage.diagnosis.ledger import Ledger
from ariadne_triage.diagnosis.quoting import quoted
from ariadne_triage.diagnosis.tries import reason_for
from ariadne_triage.errors import AriadneError, BadReplyError, LateError
from ariadne_triage.evidence.text import one_line
from ariadne_triage.model.basis import Usage
from ariadne_triage.model.diagnosis import Tier
from ariadne_triage.model.exchange import Outcome
from ariadne_triage.model.reasons import Reason

SECONDS = 3
MAX_TOKENS = 512

# Servers refuse an input that is too long, and a tokenizer can spend a token on each digit and sign.
_PIECE = re.compile(r"[A-Za-z]{1,2}|\S")
_MAX_PIECES = 400
_OUTCOMES: dict[type[AriadneError], Outcome] = {BadReplyError: "invalid", LateError: "late"}


class Embedding(NamedTuple):
    model: str
    """Its name and dimensions. Only vectors that agree in this can be compared."""
    vector: Sequence[float]


def embedding_of(
    text: str, endpoint: Endpoint, name: str | None, ledger: Ledger, on_usage: Callable[[Usage], object]
) -> Embedding | Silence:
    text, pieces = _bounded(text)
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
        result, tokens = Embedding(f"{name}@{len(vector)}", vector), counted.total_tokens or pieces
    except AriadneError as error:
        heard = not_taken(error)
        outcome = _OUTCOMES.get(type(error), heard.outcome)
        result, limited = Silence(reason_for(outcome, Tier.MODEL), heard.text), heard.rate_limited
        tokens = pieces if heard.tokens is None else heard.tokens
    seconds = round((clock.now() - began).total_seconds(), 3)
    usage = Usage(service="embeddings", requests=1, tokens=tokens, seconds=seconds, rate_limited=int(limited))
    ledger.settle(key, usage)
    on_usage(usage)
    return result


def _bounded(text: str) -> tuple[str, int]:
    text, pieces = quoted(one_line(text[:8000])), 0
    for piece in _PIECE.finditer(text):
        cost = 1 if piece[0].isascii() else len(piece[0].encode())
        if pieces + cost > _MAX_PIECES:
            return text[: piece.start()], pieces
        pieces += cost
    return text, pieces
