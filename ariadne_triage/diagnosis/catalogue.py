"""The rules for a job: the operator's, and then the built-in ones, which are the files of built_in/.

Files are read in the order of their names, and the first rule that matches wins, so the narrower cause stands above
the wider one. A rule's `lines` and `watched` map each of its RE2 patterns to a line that it must match. A `^` that
begins a pattern stands after any indentation, and after what an image builder or a logger puts before a line.

Each pattern under `watched` slows the search of a streaming log. Those under `lines` are for errors, which the reader
keeps anyway. A rule that has `watched` patterns has its `needs` watched too. The tests prove every rule, so that no
start has to.
"""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

import yaml

from ariadne_triage.model.globs import listed
from ariadne_triage.model.own_rules import OwnRule
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.rule import Rule
from ariadne_triage.model.signature import Signature, any_of

# BuildKit's step and time, a Compose service, mock's logger, a branch or a log level, and Terraform's box.
_PREFIX = r"^(?:#\d+ |[\w.-]+ +\| |DEBUG(?: util\.py:\d+)?: |│)?(?:\d+\.\d+ )?(?:\[[\w:. /-]+\] )?[ \t]*"


class Entry(NamedTuple):
    id: str
    classification: str
    kind: Literal["specific", "generic"]
    cause: str
    advice: str
    near_miss: str
    lines: dict[str, str] = {}  # noqa: RUF012
    watched: dict[str, str] = {}  # noqa: RUF012
    aftermath: Iterable[str] = ()
    prelude: Iterable[str] = ()
    needs: str = ""
    unless: str = ""
    only_downloads: Literal["true", "false"] = "false"
    only_at_the_end: Literal["true", "false"] = "false"

    @property
    def examples(self) -> dict[str, str]:
        return self.watched | self.lines

    @property
    def to_watch(self) -> list[str]:
        return [*self.watched, self.needs] if self.watched and self.needs else [*self.watched]


def rules_for(policy: Policy, job: str) -> tuple[Rule, ...]:
    own = (own_rule(name, rule) for name, rule in policy.rules.items() if listed(job, rule.jobs))
    disabled = policy.settings_for(job).disabled_rules
    return (*own, *(rule for rule in built_in_rules() if rule.id not in disabled))


@cache
def built_in_rules() -> tuple[Rule, ...]:
    return tuple(map(_built_in, entries()))


@cache
def entries() -> tuple[Entry, ...]:
    paths = sorted(files(__package__).joinpath("built_in").iterdir(), key=lambda path: path.name)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    texts = (path.read_text(encoding="utf-8") for path in paths if path.name.endswith(".yaml"))
    return tuple(Entry(**entry) for text in texts for entry in yaml.load(text, loader))


def joined(patterns: Iterable[str]) -> str:
    """With the prefix only once, RE2 builds its automaton several times faster."""
    every = sorted(patterns)
    starts = [pattern[1:] for pattern in every if pattern.startswith("^")]
    holds = [pattern for pattern in every if not pattern.startswith("^")]
    return any_of([f"{_PREFIX}(?:{any_of(starts)})", *holds] if starts else holds)


def _built_in(entry: Entry) -> Rule:
    example = next(iter(entry.examples.values()))
    signature = Signature.model_construct(pattern=joined(entry.examples), example=example, near_miss=entry.near_miss)
    rule = Rule(entry.id, entry.classification, entry.kind == "specific", signature, entry.cause, entry.advice)
    rule = rule._replace(aftermath=tuple(entry.aftermath), prelude=tuple(entry.prelude))
    rule = rule._replace(needs=entry.needs and joined([entry.needs]))
    rule = rule._replace(unless=entry.unless, only_downloads=entry.only_downloads == "true")
    return rule._replace(only_at_the_end=entry.only_at_the_end == "true")


def own_rule(name: str, given: OwnRule) -> Rule:
    specific = given.kind == "specific"
    rule = Rule(f"rules.{name}", given.classification, specific, given.signature, given.cause, given.advice)
    return rule._replace(own=True, aftermath=given.aftermath)
