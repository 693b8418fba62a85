"""A bounded memory of one stretch of output: its end, and the lines that assert a failure."""

import re
from collections import deque
from enum import IntEnum
from itertools import chain, zip_longest
from typing import NamedTuple

from ariadne_triage.evidence.lines import Line
from ariadne_triage.model.signature import any_of, is_echo, matches

TAIL_LINES = 40
_KEPT = 30
_SEQUEL_LINES = 3
_CAUSES = 2

_FRAME = re.compile(r"\s*(?:at [\w$.<>/\[\] @-]+\(.*\)|\.\.\. \d+ (?:more|common frames omitted))")
_ASSERTS = re.compile(
    r"^(?:#\d+ [\d.]* ?|[\s│]*)(?:\[?(?:ERROR|FATAL|FAIL(?:ED|URE)?)\b|(?:[Ee]rror|fatal|panic)[:\[]|npm (?:ERR!|error)"
    r"|not ok\b|E {3}|--- FAIL|Caused by: |[\w.$]{1,200}(?:Error|Exception)(?::| \[))"
    r"|(?: FAILED|: FAILURE|not found)$|: (?:fatal )?error[: ]|<<< (?:FAILURE|ERROR)"
)
_MENTIONS = re.compile(
    r"\b(?:error|fatal|fail(?:ed|ure)|denied|refused|unauthorized|not found|no such|timed out|cannot|could not|couldn't"
    r"|unable to|no space|killed|aborted|crashloopbackoff)\b"
)
_DIGITS = str.maketrans("", "", "0123456789")


class Weight(IntEnum):
    NOISE = 0
    PLAIN = 1
    MENTION = 2
    ASSERTION = 3
    CAUSE = 4
    SIGNATURE = 5


class Watched(NamedTuple):
    """Patterns whose lines are always kept, although they may look like nothing to `weigh`."""

    signatures: str = any_of(())
    causes: str = any_of(())


def weigh(text: str, watched: Watched) -> Weight:
    if not text or _FRAME.match(text):
        return Weight.NOISE
    if is_echo(text):
        return Weight.PLAIN
    if matches(watched.signatures, text):
        return Weight.SIGNATURE
    if matches(watched.causes, text):
        return Weight.CAUSE
    if _ASSERTS.search(text):
        return Weight.ASSERTION
    return Weight.MENTION if _MENTIONS.search(text.lower()) else Weight.PLAIN


class Digest:
    def __init__(self) -> None:
        self.tail: deque[Line] = deque(maxlen=TAIL_LINES)
        self.signature_lines: deque[Line] = deque(maxlen=5)
        self._causes: list[Line] = []
        self._mentions: deque[Line] = deque(maxlen=_KEPT)
        self._first: dict[str, list[Line]] = {}
        self._last: deque[list[Line]] = deque(maxlen=_KEPT)
        self._open: list[Line] = []

    def add(self, line: Line, weight: Weight) -> None:
        if weight is Weight.NOISE:
            return
        if self.signature_lines and is_echo(self.tail[-1].text) and not is_echo(line.text):
            self.signature_lines.clear()  # The script got past it, and a later command has something to say.
        self.tail.append(line)
        if weight is Weight.SIGNATURE:
            self.signature_lines.append(line)
        if weight is Weight.CAUSE and len(self._causes) < _CAUSES:
            self._causes.append(line)
        if weight >= Weight.ASSERTION:
            self._open = [line]
            shape = line.text.translate(_DIGITS)
            if shape not in self._first and len(self._first) < _KEPT:
                self._first[shape] = self._open
            elif shape not in self._first:
                self._last.append(self._open)
        elif 0 < len(self._open) <= _SEQUEL_LINES:
            self._open.append(line)
        elif weight is Weight.MENTION:
            self._mentions.append(line)

    @property
    def ending(self) -> list[Line]:
        """The tail from the last echoed command on. Under `sh -xe`, that is the command that failed."""
        lines = list(self.tail)
        return lines[max((index for index, line in enumerate(lines) if is_echo(line.text)), default=0) :]

    @property
    def notable(self) -> list[Line]:
        """Most telling first. Causes stand at either end of a run of errors, so take from both in turn."""
        blocks = [*self._first.values(), *self._last]
        in_turn = [block for pair in zip_longest(blocks, reversed(blocks)) for block in pair][: len(blocks)]
        best, others = in_turn[:6], in_turn[6:]
        ranked = chain(
            self.signature_lines, self._causes, *best, (block[0] for block in others), reversed(self._mentions), *others
        )
        return list(dict.fromkeys(ranked))
