"""An exchange as it goes on. Each change is stored before the next request, so that a retried step can resume."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ariadne_triage.clock import Clock
from ariadne_triage.diagnosis.fitting import within_record
from ariadne_triage.errors import AriadneError, BusyError, InputError, NotFoundError, RefusedError, UnreachableError
from ariadne_triage.model.exchange import Attempt, Exchange, Outcome


class Heard(NamedTuple):
    """What came of one request. Nobody has yet looked at whether an `answered` one holds a diagnosis."""

    outcome: Outcome
    text: str
    """The model's output if it answered, or else what went wrong."""
    tokens: int | None = None
    """None where the service did not say, and they must be estimated."""
    rate_limited: bool = False
    retry_after: float | None = None
    cut_short: bool = False


@dataclass
class Journal:
    exchange: Exchange
    deadline: datetime
    clock: Clock
    keep: Callable[[Exchange], object]

    @property
    def attempt(self) -> Attempt:
        return self.exchange.attempts[-1]

    @property
    def text(self) -> str:
        return self.attempt.note + self.exchange.input

    @property
    def seconds_left(self) -> float:
        return max((self.deadline - self.clock.now()).total_seconds(), 0)

    def write(self, exchange: Exchange) -> None:
        self.exchange = exchange.model_copy(update={"deadline": self.deadline})
        self.keep(within_record(self.exchange))

    def amend(self, **fields: object) -> None:
        attempts = (*self.exchange.attempts[:-1], self.attempt.model_copy(update=fields))
        self.write(self.exchange.model_copy(update={"attempts": attempts}))


def not_taken(error: AriadneError) -> Heard:
    """A request that failed. It costs nothing only where it is known not to have reached a model."""
    if isinstance(error, BusyError):
        return Heard("busy", str(error), 0, error.rate_limited, error.retry_after)
    if isinstance(error, InputError):
        return Heard("no_model", str(error), 0)
    if isinstance(error, RefusedError | NotFoundError):
        return Heard("refused", str(error), 0)
    return Heard("failed", str(error), 0 if isinstance(error, UnreachableError) else None)
