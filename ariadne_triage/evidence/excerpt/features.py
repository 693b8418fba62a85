"""What the ranking knows about each line: its kind, how it hangs on the line above, and its place in the build."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log1p
from typing import NamedTuple

from ariadne_triage.evidence.log.baseline import Baseline
from ariadne_triage.evidence.log.kinds import ALARMING, ASSERTING, Kind, kind_of
from ariadne_triage.evidence.log.piece import Line, shape

_SHAPE_LENGTH = 160
_FAR_APART = 8

Terms = dict[str, float]


class Focus(NamedTuple):
    """Where the console's structure puts the failure."""

    commands: Sequence[range]
    stages: Sequence[range] = ()
    unwinds_at: int | None = None
    retried: Sequence[range] = ()


class Features(NamedTuple):
    line: Line
    is_usual: bool
    """A green build printed it too, or it is from a try that was repeated."""
    follows: bool
    """False after lines that were not kept."""
    source: Terms
    """Whether a failure is told here."""
    link: Terms
    """Whether it belongs with the line above."""
    own: Terms


def describe(lines: Sequence[Line], focus: Focus, baseline: Baseline) -> Iterator[Features]:
    commands = focus.commands or [range(1, min(focus.unwinds_at or lines[-1].number + 1, lines[-1].number + 1))]
    repeats: Counter[bytes] = Counter()
    previous, heads, head_indent, since_head, previous_place = 0, 0, 0, 99, ""
    for index, line in enumerate(lines):
        kind, is_usual = _kind(line, baseline)
        is_usual |= any(line.number in attempt for attempt in focus.retried)
        form = shape(line.text[:_SHAPE_LENGTH].encode())
        indent = len(line.text) - len(line.text.lstrip())
        command = next((command for command in commands if line.number in command), None)
        place = "command" if command else _outside(line.number, commands, focus)
        source = {kind.value: 1.0, f"in {place}": 1.0, "repeats": log1p(repeats[form])}
        if command:
            is_last = index + 1 == len(lines) or lines[index + 1].number not in command
            source |= {"last": is_last, "to end": log1p(command.stop - line.number), "earlier": log1p(heads)}
            source["first"] = previous not in command
        source["fresh"] = log1p(min(since_head, 30)) if kind in ASSERTING else 0
        link = {
            kind.value: 1.0,
            "indented": indent > head_indent,
            "after blank": line.number - previous > 1,
            "new place": place != previous_place,
            "length": log1p(min(len(line.text), 200) / 40),
        }
        own = {kind.value: 1.0, "repeats": source["repeats"], "length": link["length"]}
        yield Features(line, is_usual, line.number - previous <= _FAR_APART and index > 0, source, link, own)
        repeats[form] += 1
        previous, previous_place, since_head = line.number, place, since_head + 1
        if kind in ASSERTING:
            heads, head_indent, since_head = heads + bool(command), indent, 0


def _kind(line: Line, baseline: Baseline) -> tuple[Kind, bool]:
    kind = kind_of(line.text)
    if baseline.excuses(line.text):
        return Kind.PLAIN, True
    return kind, kind not in ALARMING and baseline.has(line.text)


def _outside(number: int, commands: Sequence[range], focus: Focus) -> str:
    if any(number in stage for stage in focus.stages):
        return "stage"
    return "aftermath" if all(number >= command.stop for command in commands) else "prelude"
