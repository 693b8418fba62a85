"""What a stage or a step leaves behind, and how it fails."""

import time
from dataclasses import dataclass, field


def millis() -> int:
    return int(time.time() * 1000)


class StepFailedError(Exception):
    """With an `abort_cause` it is an interruption, which has no message in the plugins and no `ERROR:` in the log."""

    def __init__(self, message: str, abort_cause: str | None = None, result: str | None = None) -> None:
        super().__init__(message)
        self.abort_cause = abort_cause
        self.result = result or ("ABORTED" if abort_cause else "FAILURE")

    @property
    def said(self) -> str:
        return str(self) if self.abort_cause else f"ERROR: {self}"


@dataclass(eq=False)
class Node:
    """A stage or a step, as the Pipeline plugins see it."""

    id: str
    name: str
    status: str = "running"
    """As Graph View spells it."""
    error: str | None = None
    log: str = ""
    start: int = field(default_factory=millis)
    duration: int = 0
    steps: list["Node"] = field(default_factory=list)
    arguments: str | None = None
    parent: "Node | None" = None
    is_stage: bool = True
    is_branch: bool = False

    def end(self, error: StepFailedError | None) -> None:
        self.duration = millis() - self.start
        self.error = str(error) if error and not error.abort_cause else None
        unstable = any(step.status == "unstable" for step in self.steps)
        results = {"ABORTED": "aborted", "UNSTABLE": "unstable", "FAILURE": "failure"}
        self.status = results[error.result] if error else "unstable" if unstable else "success"
