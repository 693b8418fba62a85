"""What the gate decided, check by check."""

from ariadne_triage.model.reasons import Reason
from ariadne_triage.model.record import Record


class Check(Record):
    name: str
    passed: bool
    detail: str
    reason: Reason | None = None


class Verdict(Record):
    authorized: bool
    action: str | None
    checks: tuple[Check, ...]

    @property
    def refusals(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if not check.passed)
