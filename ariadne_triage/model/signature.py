"""A pattern that recognises one failure, and carries its own proof."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Self

import re2
from pydantic import Field, model_validator

from ariadne_triage.model.record import Record

_OF_THE_WHOLE_TEXT = re.compile(r"\\[AzC]|\(\?\w*-")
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
        checked(self.pattern)
        if not self.matches(self.example):
            raise ValueError("pattern does not match its example")
        if self.matches(self.near_miss):
            raise ValueError("pattern matches its near_miss")
        return self

    def matches(self, line: str) -> bool:
        return matches(self.pattern, line)

    def generic_match(self) -> str | None:
        return generic_match(self.pattern)

    def find(self, text: str) -> str | None:
        """The first matching line that is output. A shell's echo of its command (`+ …`) says nothing of the result."""
        return next((line for line in matching(self.pattern, text) if not is_echo(line)), None)


def checked(pattern: str) -> str:
    try:
        _compiled(pattern)
        _compiled(any_of([pattern]))  # An open `\Q` is valid alone, and would swallow the patterns joined to it.
    except re2.error as error:
        raise ValueError(f"pattern is not valid RE2: {error.args[0].decode(errors='replace')}") from error
    return pattern


def program_size(pattern: str) -> int:
    return int(_compiled(pattern).programsize)


def generic_match(pattern: str) -> str | None:
    return next(matching(pattern, "\n".join(_GENERIC_LINES)), None)


def matching(pattern: str, text: str) -> Iterator[str]:
    """The lines that match. One search of the whole text finds the next, at a fraction of the cost of one per line."""
    if _OF_THE_WHOLE_TEXT.search(pattern):
        yield from (line for line in text.split("\n") if matches(pattern, line))
        return
    data, search, start = text.encode(), _compiled(pattern).search, 0
    while start <= len(data) and (found := search(data, start)):
        end = data.find(b"\n", found.start())
        start = len(data) + 1 if end < 0 else end + 1
        yield data[data.rfind(b"\n", 0, found.start()) + 1 : start - 1].decode()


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
    options.never_nl = options.never_capture = True
    return re2.compile(f"(?m){pattern}".encode(), options)
