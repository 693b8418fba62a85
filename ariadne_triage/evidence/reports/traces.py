"""The few lines of a test's trace or output that hold the cause."""

import re
from itertools import chain

from ariadne_triage.evidence.text import clip

_END_LENGTH = 24_000
_LINE_BYTES = 300
_GAP = "…"

_FRAME = re.compile(r"\s*(?:at \S|\.\.\. \d+ )")
_FOREIGN = re.compile(
    r"at (?:app//)?(?:javax?|jdk|(?:com\.)?sun|scala|kotlinx?|junit|worker\.org|System"
    r"|org\.(?:junit|testng|gradle|apache\.maven|assertj|springframework|opentest4j|scalatest|hamcrest))\."
    r"|node_modules|node:internal|[ (]internal/|<anonymous>\)|\.\.\. \d+ "
)
_CAUSE = re.compile(r"\s*(?:Caused by: |E {1,8}\S|panic: |(?:[\w$]{1,60}\.){0,12}\w{0,80}(?:Error|Exception)(?::|$))")
_TELLING = re.compile(
    r"(?i)^\s*>|\b(?:error|expected|received|actual|assert\w{0,20}|got|want|fatal)\b|^\s*\S{1,200}:\d+:"
)
_CHATTER = re.compile(r"\s*(?:=== (?:RUN|PAUSE|CONT|NAME)|--- FAIL|[_ -]*$)")


class Ends:
    """Both ends of a text that arrives in pieces."""

    def __init__(self, text: str = "") -> None:
        self._head, self._tail, self._cut = "", "", False
        self.add(text)

    def add(self, text: str) -> None:
        room = _END_LENGTH - len(self._head)
        self._head += text[:room]
        self._tail += text[room:]
        if len(self._tail) > _END_LENGTH:
            self._tail, self._cut = self._tail[-_END_LENGTH:], True

    def __str__(self) -> str:
        if not self._cut:
            return self._head + self._tail
        # Half a line could hold half a secret, which is no longer recognised.
        head = self._head.rpartition("\n")[0] or self._head.rpartition(" ")[0]
        return f"{head}\n{_GAP}\n" + self._tail.partition("\n")[2]


def headline(trace: str) -> str:
    """For a failure whose own message says nothing."""
    lines = [line.strip() for line in trace.split("\n") if not _CHATTER.match(line)]
    telling = (line for line in lines if _TELLING.search(line) and not line.startswith(">"))
    return next(chain(filter(_CAUSE.match, lines), telling, lines), "")


def essence(trace: str, budget: int) -> str:
    """Lines in their order, with a mark for each gap."""
    lines = [clip(line.rstrip(), _LINE_BYTES) for line in trace.split("\n") if not _CHATTER.match(line)]
    sizes = [len(line.encode()) + 1 for line in lines]
    if sum(sizes) <= budget and not any(map(_is_foreign, lines)):
        return "\n".join(lines)
    mark = len(f"{_GAP}\n".encode())
    kept: set[int] = set()
    budget -= mark
    for index in dict.fromkeys(_ranked(lines)):
        cost = sizes[index] + mark * (1 - (index - 1 in kept) - (index + 1 in kept))
        if cost <= budget:
            kept.add(index)
            budget -= cost
    shown = (line if n in kept else _GAP for n, line in enumerate(lines) if n in kept or n == 0 or n - 1 in kept)
    return "\n".join(shown)


def _is_foreign(line: str) -> bool:
    return bool(_FRAME.match(line) and _FOREIGN.search(line))


def _ranked(lines: list[str]) -> list[int]:
    """The root cause stands last in a chain, and the assertion first."""
    plain = [n for n, line in enumerate(lines) if not _FRAME.match(line)]
    causes = [n for n in plain if _CAUSE.match(lines[n])]
    telling = [n for n in plain if _TELLING.search(lines[n])]
    own = [n for n, line in enumerate(lines) if _FRAME.match(line) and not _is_foreign(line)]
    root = causes[-1] if causes else 0
    near_root = [n for n in own if n > root][:2]
    after_first = [n for n in plain if causes and n > causes[0]][:6]
    best = [*causes[-1:], *causes[:3], *own[:1], *near_root, *telling[:3], *telling[-3:], *after_first]
    return [*best, *causes[::-1][:10], *own[:5], *telling[::-1][:10], *plain[::-1][:30]]
