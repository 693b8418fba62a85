"""Telling what kind of line a line is, by the patterns in kinds.yaml."""

import re
from enum import StrEnum, auto
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import re2
import yaml

from ariadne_triage.model.signature import any_of

# BuildKit's step and time, a Compose service, a parallel branch or workspace, and Terraform's box.
_PREFIX = r"^(?:#\d+ (?:\d+\.\d+ )?|[\w.-]+ +\| |\[[\w:. /-]+\] |│)?\s*"
_ANCHOR = re.compile(r"(?:^|(?<=[|)]))\^")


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


ASSERTING = frozenset({Kind.TEST_FAILURE, Kind.FINDING, Kind.EXCEPTION, Kind.ERROR})
HINTING = frozenset({Kind.SUMMARY, Kind.FAULT, Kind.EXIT})


@lru_cache(maxsize=8192)
def kind_of(line: str) -> Kind:
    matcher, kinds = _matcher()
    found = matcher.Match(line.encode())
    return kinds[min(found)] if found else Kind.PLAIN


def speaks_of_failure(line: str) -> bool:
    return kind_of(line) in (*ASSERTING, Kind.SUMMARY, Kind.FAULT, Kind.MENTION)


@cache
def pattern_of(kinds: frozenset[Kind]) -> str:
    """It also matches some lines that an earlier kind takes."""
    return any_of(_patterns()[kind] for kind in sorted(kinds))


@cache
def _patterns() -> dict[Kind, str]:
    text = files(__package__).joinpath("kinds.yaml").read_text(encoding="utf-8")
    listed = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {
        Kind(kind): any_of(_ANCHOR.sub(lambda _: _PREFIX, p) for p in patterns) for kind, patterns in listed.items()
    }


@cache
def _matcher() -> tuple[Any, list[Kind]]:
    options = re2.Options()
    options.max_mem = 16 << 20
    matcher = re2.Set.SearchSet(options)
    for pattern in _patterns().values():
        matcher.Add(pattern.encode())
    matcher.Compile()
    return matcher, list(_patterns())
