"""The `hermes` tier: one run, and one more if that gives no diagnosis, both within one deadline."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from ariadne_triage.clients.hermes import Hermes, Run
from ariadne_triage.clock import Clock
from ariadne_triage.diagnosis.prompt import read_reply
from ariadne_triage.errors import AriadneError, BadReplyError, TemporaryError
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.text import clip
from ariadne_triage.model.diagnosis import Diagnosis
from ariadne_triage.model.exchange import Attempt, Exchange
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.reasons import Reason

TRIES = 2
MAX_KEPT_REPLY_BYTES = 8 * 1024
_RETRY_PAUSE_SECONDS = 1  # What Hermes asks for when it is busy or draining.


@dataclass
class Consultation:
    hermes: Hermes
    exchange: Exchange
    policy: Policy
    clock: Clock
    redact: Redactor
    on_start: Callable[[str], object]
    """Called with a run's id as soon as it is known, since Hermes cannot list its runs."""

    attempts: list[Attempt] = field(default_factory=list)

    def run(self) -> Diagnosis | Reason:
        deadline = self.clock.after(self.policy.hermes.deadline_seconds)
        result = self._attempt(deadline)
        while isinstance(result, Reason) and len(self.attempts) < TRIES and self._left(deadline) > _RETRY_PAUSE_SECONDS:
            if result is Reason.HERMES_UNAVAILABLE:
                self.clock.sleep(_RETRY_PAUSE_SECONDS)
            result = self._attempt(deadline)
        return result

    def _attempt(self, deadline: datetime) -> Diagnosis | Reason:
        try:
            run_id = self.hermes.start(
                self.exchange.instructions, self.exchange.input, timeout=self._patience(deadline)
            )
        except AriadneError as error:
            late = self._left(deadline) <= 0
            return self._failed(Reason.HERMES_TIMEOUT if late else Reason.HERMES_UNAVAILABLE, str(error))
        self.on_start(run_id)
        try:
            run = self._wait(run_id, deadline)
        except AriadneError as error:
            return self._failed(Reason.HERMES_UNAVAILABLE, str(error), run_id)
        if run is None:
            self.hermes.stop(run_id)
            said = f"Hermes gave no answer within {self.policy.hermes.deadline_seconds:g} s"
            return self._failed(Reason.HERMES_TIMEOUT, said, run_id)
        if run.status != "completed":
            self.hermes.stop(run_id)  # It may be waiting for leave to run a command, which it never gets.
            return self._failed(Reason.HERMES_UNAVAILABLE, f"the run ended as {run.status}: {run.error or ''}", run_id)
        return self._read(run_id, run.output or "")

    def _wait(self, run_id: str, deadline: datetime) -> Run | None:
        for _ in self.clock.polls(deadline, slowest=0.5):
            try:
                run = self.hermes.run(run_id, timeout=self._patience(deadline))
            except TemporaryError:
                continue
            if not run.is_active:
                return run
        return None

    def _read(self, run_id: str, output: str) -> Diagnosis | Reason:
        reply = clip(self.redact(output[: 4 * MAX_KEPT_REPLY_BYTES]), MAX_KEPT_REPLY_BYTES)
        try:
            diagnosis = read_reply(output, self.policy, self.redact)
        except BadReplyError as error:
            return self._failed(Reason.HERMES_INVALID_REPLY, str(error), run_id, reply)
        self.attempts.append(Attempt(run_id=run_id, reply=reply))
        return diagnosis

    def _failed(self, reason: Reason, said: str, run_id: str | None = None, reply: str | None = None) -> Reason:
        self.attempts.append(Attempt(run_id=run_id, reply=reply, error=clip(self.redact(said[:4000]), 500)))
        return reason

    def _left(self, deadline: datetime) -> float:
        return (deadline - self.clock.now()).total_seconds()

    def _patience(self, deadline: datetime) -> float:
        return min(max(self._left(deadline), 0.5), 20)
