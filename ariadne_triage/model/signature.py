"""A pattern that recognises one failure, and carries its own proof."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Self

import re2
from pydantic import Field, model_validator

from ariadne_triage.model.record import Record

_EXITS = ("ERROR: script returned exit code {}", "exit status {}", "make: *** [Makefile:2: test] Error {}")
# What builds print whatever their cause. A pattern that matches one of these recognises no failure in particular.
_GENERIC_LINES = (
    "",
    "Build step 'Execute shell' marked build as failure",
    "BUILD FAILED",
    "[INFO] BUILD FAILURE",
    "FAILURE: Build failed with an exception.",
    "Traceback (most recent call last):",
    "AssertionError: assert False",
    "java.lang.AssertionError: expected:<1> but was:<2>",
    "FAILED tests/test_a.py::test_a - assert False",
    "FAIL: test_a (a.A.test_a)",
    "--- FAIL: TestA (0.00s)",
    "not ok 1 a",
    "[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0",
    "npm ERR! code 1",
    "npm error code 1",
    "error: failed",
    "Error: failed",
    "fatal: failed",
    "Finished: FAILURE",
    *(form.format(code) for form in _EXITS for code in range(1, 256)),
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
        return self

    def matches(self, line: str) -> bool:
        return matches(self.pattern, line)

    def generic_match(self) -> str | None:
        return next(filter(self.matches, _GENERIC_LINES), None)

    def find(self, text: str) -> str | None:
        """The first matching line that is output. A shell's echo of its command (`+ …`) says nothing of the result."""
        return next((line for line in text.split("\n") if not is_echo(line) and self.matches(line)), None)


def matches(pattern: str, line: str) -> bool:
    return _compiled(pattern).search(line.encode()) is not None


def any_of(patterns: Iterable[str]) -> str:
    """One pattern that matches what any of these does. Of none, it matches nothing."""
    return "|".join(f"(?:{pattern})" for pattern in patterns) or r"[^\s\S]"


def is_echo(line: str) -> bool:
    return line.startswith(("+ ", "++ "))


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern.encode(), options)
