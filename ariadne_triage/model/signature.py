"""A pattern that recognises one failure, and carries its own proof."""

from functools import cache
from typing import Any, Self

import re2
from pydantic import Field, model_validator

from ariadne_triage.model.record import Record

# What any failed build prints. A pattern that matches one of these recognises nothing.
GENERIC_LINES = (
    "",
    "ERROR: script returned exit code 1",
    "ERROR: script returned exit code 2",
    "Build step 'Execute shell' marked build as failure",
    "command terminated with exit code 1",
    "exit status 1",
    "make: *** [Makefile:2: test] Error 1",
    "BUILD FAILED",
    "[INFO] BUILD FAILURE",
    "Traceback (most recent call last):",
    "AssertionError",
    "error: failed",
    "Finished: FAILURE",
)


class Signature(Record):
    pattern: str = Field(description="An RE2 expression, tried on one line at a time.")
    example: str = Field(description="A line that it must match.")
    near_miss: str = Field(description="A similar line that it must not match.")

    @model_validator(mode="after")
    def _proves_itself(self) -> Self:
        try:
            _compiled(self.pattern)
        except re2.error as error:
            raise ValueError(f"pattern is not valid RE2: {error.args[0].decode(errors='replace')}") from error
        if not self.matches(self.example):
            raise ValueError("pattern does not match its example")
        if self.matches(self.near_miss):
            raise ValueError("pattern matches its near_miss")
        for line in GENERIC_LINES:
            if self.matches(line):
                raise ValueError(f"pattern is too general, since it matches {line!r}")
        return self

    def matches(self, line: str) -> bool:
        return _compiled(self.pattern).search(line) is not None

    def find(self, text: str) -> str | None:
        """The first matching line that is output. A shell's echo of its command (`+ …`) says nothing of the result."""
        return next((line for line in text.split("\n") if not is_echo(line) and self.matches(line)), None)


def is_echo(line: str) -> bool:
    return line.startswith(("+ ", "++ "))


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)
