"""Making a bundle fit a model's window, and an exchange fit the Evidence record."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from ariadne_triage.evidence.text import clip
from ariadne_triage.model.evidence import Bundle
from ariadne_triage.model.exchange import Attempt, Exchange
from ariadne_triage.model.record import Record

# As stored, where quotes are escaped once more. Two exchanges and a bundle of 60 KiB stay under 256 KiB.
MAX_REQUEST_BYTES = 80 * 1024
MAX_EXCHANGE_BYTES = 97 * 1024
SHORTENED = "the evidence was shortened to fit the request"

R = TypeVar("R", bound=Record)

_WHOLE = frozenset({"incident_id", "job", "source", "matched_by"})
_FEWEST_CHARACTERS = 100


def stored_size(*texts: str) -> int:
    return sum(len(json.dumps(text, ensure_ascii=False).encode()) for text in texts)


def rewritten(record: R, change: Callable[[str, Any], Any]) -> R:
    """With each text and each list, however deep, replaced by `change(its key, it)`."""

    def visit(key: str, value: Any) -> Any:
        if isinstance(value, Record):
            return rewritten(value, change)
        if isinstance(value, tuple):
            return tuple(visit(key, item) for item in change(key, value))
        return change(key, value) if type(value) is str else value

    changed = record.model_copy(update={key: visit(key, value) for key, value in record})
    lost = any(isinstance(value, tuple) and len(getattr(changed, key)) < len(value) for key, value in record)
    return changed.model_copy(update={"truncated": True}) if lost and hasattr(record, "truncated") else changed


def bundle_line(bundle: Bundle, size: int) -> str:
    """Within `size` if it can be. Every part shrinks alike: a small model still gets a failed step and a test."""
    line, items, characters = bundle.model_dump_json(), 50.0, 4000.0
    while stored_size(line) > size and characters >= _FEWEST_CHARACTERS:
        line = _cut(bundle, max(int(items), 1), int(characters)).model_dump_json()
        items, characters = items * 0.7, characters * 0.75
    return line


def within_record(exchange: Exchange) -> Exchange:
    """What was last sent stays whole. Inputs that were too long go first, and then the ends of replies."""

    def fits() -> bool:
        return len(exchange.model_dump_json().encode()) <= MAX_EXCHANGE_BYTES

    attempts = list(exchange.attempts)
    for size in (None, 4096, 1024, 200, 60):
        for index, attempt in enumerate(attempts):
            if fits():
                return exchange
            attempts[index] = _lighter(attempt, size)
            exchange = exchange.model_copy(update={"attempts": tuple(attempts)})
    return exchange


def _lighter(attempt: Attempt, size: int | None) -> Attempt:
    if size is None:
        return attempt.model_copy(update={"input": None})

    def less(key: str, value: Any) -> Any:
        return value[: size // 25] if isinstance(value, tuple) else value if key in _WHOLE else clip(value, size)

    reply, error = (text and clip(text, size) for text in (attempt.reply, attempt.error))
    answer = attempt.answer and rewritten(attempt.answer, less)
    return attempt.model_copy(update={"reply": reply, "error": error, "answer": answer})


def _cut(bundle: Bundle, items: int, characters: int) -> Bundle:
    def less(key: str, value: Any) -> Any:
        if isinstance(value, tuple):
            best = sorted(range(len(value)), key=lambda index: _rank(key, value[index], index))[:items]
            return tuple(value[index] for index in sorted(best))
        room = characters * 3 if key == "console_excerpt" else characters
        if key in _WHOLE or len(value) <= room:
            return value
        if key in ("console_excerpt", "ending"):  # Their last lines tell most, and half a line would lose its number.
            return "…\n" + (value[-room:].partition("\n")[2] or value[-room:])
        return value[:room] + "…"

    short = rewritten(bundle, less)
    gaps = (*(gap for gap in short.jenkins.gaps if gap != SHORTENED), SHORTENED)
    return short.model_copy(update={"jenkins": short.jenkins.model_copy(update={"gaps": gaps})})


def _rank(key: str, item: Any, index: int) -> tuple[int, int]:
    if key == "failed_steps":
        return not item.ended_build, index
    if key == "records":
        return ("incident_id", "agent_pod", "namespace").index(item.matched_by), -index
    return 0, index
