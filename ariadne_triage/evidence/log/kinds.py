"""Telling what kind of line a line is, by the patterns in kinds.yaml."""

from enum import StrEnum, auto
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import re2
import yaml

from ariadne_triage.model.signature import any_of

# BuildKit's step and time, a Compose service, a parallel branch or workspace, and Terraform's box.
_PREFIX = r"^(?:#\d+ (?:\d+\.\d+ )?|[\w.-]+ +\| |\[[\w:. /-]+\] |│)?\s*"


class Kind(StrEnum):
    ECHO = auto()
    EXIT = auto()
    ADVICE = auto()
    FRAME = auto()
    PASSED = auto()
    TEST_FAILURE = auto()
    FINDING = auto()
    EXCEPTION = auto()
    WARNING = auto()
    ERROR = auto()
    SUMMARY = auto()
    DETAIL = auto()
    LOCATED = auto()
    FAULT = auto()
    PROGRESS = auto()
    MENTION = auto()
    PLAIN = auto()


VERDICTS = frozenset({Kind.TEST_FAILURE, Kind.FINDING})
ASSERTING = VERDICTS | {Kind.EXCEPTION, Kind.ERROR}
HINTING = frozenset({Kind.SUMMARY, Kind.FAULT, Kind.EXIT})
ALARMING = ASSERTING | HINTING


@lru_cache(maxsize=1024)
def kind_of(line: str) -> Kind:
    matcher, kinds = _matcher()
    found = matcher.Match(line.encode())
    return kinds[min(found)] if found else Kind.PLAIN


def speaks_of_failure(line: str) -> bool:
    return kind_of(line) in (*ASSERTING, Kind.SUMMARY, Kind.FAULT, Kind.MENTION)


@cache
def pattern_of(kinds: frozenset[Kind]) -> str:
    """It also matches some lines that an earlier kind takes."""
    starts, holds = ([p for kind in sorted(kinds) for p in _listed()[kind].get(key, ())] for key in ("starts", "holds"))
    # With the prefix only once, RE2 builds its automaton several times faster.
    return any_of([_PREFIX + f"(?:{any_of(starts)})", *holds])


@cache
def _listed() -> dict[str, dict[str, list[str]]]:
    text = files(__package__).joinpath("kinds.yaml").read_text(encoding="utf-8")
    return dict(yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


@cache
def _matcher() -> tuple[Any, list[Kind]]:
    options = re2.Options()
    options.max_mem = 16 << 20
    matcher = re2.Set.SearchSet(options)
    kinds = list(map(Kind, _listed()))
    for kind in kinds:
        matcher.Add(pattern_of(frozenset({kind})).encode())
    matcher.Compile()
    return matcher, kinds
