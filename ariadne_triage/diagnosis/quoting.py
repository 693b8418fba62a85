"""A bundle's lines as facts, and the lines that best tell of a failure that no rule names."""

import re

from ariadne_triage.evidence.excerpt.citing import reference_to
from ariadne_triage.evidence.log.kinds import ASSERTING, Kind, kind_of
from ariadne_triage.evidence.log.long_lines import shorten
from ariadne_triage.model.diagnosis import MAX_SENTENCE_LENGTH, Fact
from ariadne_triage.model.evidence import Bundle, FailedStep
from ariadne_triage.model.rule import is_output
from ariadne_triage.model.rules import describe
from ariadne_triage.model.signature import is_echo

_QUOTED_STEPS, _QUOTED_LINES = 3, 3
# Errors that say only that something below them failed.
_WRAPPER = re.compile(
    r"did not complete successfully|^\s*> \[.*\] .*:$|What went wrong:|Execution failed for task|Traceback \(most"
    r"|npm (?:ERR!|error) (?:code|command|Lifecycle|workspace|location) |ELIFECYCLE|Command failed|Task \S+ FAILED"
    r"|Could not read from remote|remote repo '|non-zero exit|exit(?:ed with)? (?:code|status):? \d+\W*$"
    r"|RPM build errors|Child return code|^ERROR: Exception"
)
_MOST_TELLING_FIRST = (ASSERTING | {Kind.FAULT}, {Kind.SUMMARY, Kind.MENTION})


def decisive_first(bundle: Bundle) -> list[FailedStep]:
    return sorted(bundle.jenkins.failed_steps, key=lambda step: not step.ended_build)


def endings(bundle: Bundle) -> list[Fact]:
    return [quote(bundle, step, line) for step in decisive_first(bundle)[:_QUOTED_STEPS] for line in _last_words(step)]


def quote(bundle: Bundle, step: FailedStep, line: str) -> Fact:
    return Fact(
        statement=shorten(line.strip(), MAX_SENTENCE_LENGTH),
        source="jenkins",
        reference=reference_to(bundle, line, describe(step)),
    )


def _last_words(step: FailedStep) -> list[str]:
    """The command, the output that says most about its failure (or else simply the last), and Jenkins' error."""
    places = [
        [line for line in dict.fromkeys(text.split("\n")) if line and is_output(line) and not _WRAPPER.search(line)]
        for text in (step.ending, step.highlights, step.context)
    ]
    in_turn = [(lines, kinds) for group in (places[:2], places[2:]) for kinds in _MOST_TELLING_FIRST for lines in group]
    telling = ([line for line in lines if kind_of(line) in kinds] for lines, kinds in in_turn)
    plain = [line for line in places[0] if kind_of(line) not in (Kind.EXIT, Kind.ADVICE)]
    relayed = [line for line in step.ending.split("\n") if _WRAPPER.search(line) and is_output(line)]
    output = next(filter(None, telling), plain[-_QUOTED_LINES:] or relayed[:1])
    # The first error is often the cause of the others, and the last is what the tool gave up on.
    chosen = [*output[:1], *output[1:][1 - _QUOTED_LINES :]]
    command = filter(is_echo, step.ending.split("\n")[:1])
    return [line for line in (*command, *chosen, step.error.partition("\n")[0]) if line]
