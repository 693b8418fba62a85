"""Exactly what a model was sent, and what it said."""

from ariadne_triage.model.record import Record


class Attempt(Record):
    run_id: str | None = None
    reply: str | None = None
    error: str | None = None


class Exchange(Record):
    instructions: str
    input: str
    attempts: tuple[Attempt, ...] = ()
