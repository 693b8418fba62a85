"""What the readers of scanners' reports share."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from ariadne_triage.model.results import Severity

_SEVERITIES = {
    **dict.fromkeys(("critical", "blocker"), Severity.CRITICAL),
    **dict.fromkeys(("high", "error"), Severity.HIGH),
    **dict.fromkeys(("medium", "warning", "major"), Severity.MEDIUM),
    **dict.fromkeys(("low", "minor", "info", "note", "none"), Severity.LOW),
}
_OF_SECRETS = re.compile(r"(?i)secret|passw|credential|token|(?:api|private|access).?key|hard.?coded|gitleaks|truffle")
WITHHELD = "(the message is withheld, since it may quote the secret)"


class Part(BaseModel):
    """A part of a report. Only keys that some part names are read at all, in lower case."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, coerce_numbers_to_str=True, alias_generator=lambda name: name.replace("_", "")
    )


class Found(NamedTuple):
    """A finding before it is redacted and clipped."""

    severity: Severity
    rule: str
    place: str
    message: str
    suppressed: bool = False


class Scan(NamedTuple):
    scanner: str
    found: Iterator[Found]
    gate: Literal["passed", "failed"] | None = None


def severity(word: str) -> Severity:
    return _SEVERITIES.get(word.lower(), Severity.UNKNOWN)


def place(path: str, line: int | None) -> str:
    return f"{path}:{line}" if path and line and line > 0 else path


def is_about_secrets(*names: str) -> bool:
    """A rule's message can be a template, which the scanner fills in with what it matched."""
    return any(map(_OF_SECRETS.search, names))
