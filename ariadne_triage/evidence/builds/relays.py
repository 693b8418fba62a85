"""Telling a step that only passed on another build's failure from one that has a failure of its own."""

import re
from collections.abc import Iterable
from itertools import takewhile

from ariadne_triage.evidence.log.kinds import speaks_of_failure
from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.signature import is_echo, matches

_RESULT = "(?:SUCCESS|UNSTABLE|FAILURE|NOT_BUILT|ABORTED)"
_PROPAGATED = re.compile(rf".* completed with status {_RESULT} \(propagate: false to ignore\)")
COMPLETED = re.compile(
    rf"(?:Build .* completed:|.* completed with result|.* completed\. Result was) {_RESULT}"
    rf"|Finished Build : .* with status : {_RESULT}.*"
)
_OF_BUILD_STEP = re.compile(
    rf"(?:Scheduling project|Starting building): .*|The parameter '.*' did not have the type expected by .*"
    rf"|{COMPLETED.pattern}|{_PROPAGATED.pattern}"
)
_OF_TRIGGER = re.compile(r"Build step '(?:Trigger/call builds on other projects|MultiJob Phase)' (?:marked|changed) .*")
_OF_MATRIX_RUN = " completed with result "
_OWN_FAULT = re.compile(r"ERROR: |FATAL: |Build step '")


def relays(step: FailedStep, names: Iterable[str], number: int, *, in_pipeline: bool, causes: str) -> bool:
    """Whether it says nothing but that this build failed. Its job goes by several names."""
    lines = [line for text in (step.highlights, step.ending, step.error) for line in text.split("\n") if line]
    if causes and any(matches(causes, line) for line in (*lines, *step.context.split("\n")) if not is_echo(line)):
        return False
    if in_pipeline:
        names_it = re.compile(rf"(?:^|: |^Build )(?:{'|'.join(map(re.escape, names))}) #{number}\b")
        return any(map(names_it.search, lines)) and all(map(_OF_BUILD_STEP.fullmatch, lines))
    # Other jobs do not mark where a step begins, but they stop at the first that fails.
    passed_on = any(_OF_TRIGGER.fullmatch(line) or _OF_MATRIX_RUN in line for line in lines)
    own = [line for line in lines if not (COMPLETED.fullmatch(line) or _OF_TRIGGER.fullmatch(line))]
    ending = step.ending.split("\n")
    afterwards = set(takewhile(lambda line: not COMPLETED.fullmatch(line), reversed(ending)))
    at_fault = any(_OWN_FAULT.match(line) or (line in afterwards and speaks_of_failure(line)) for line in own)
    return passed_on and any(map(COMPLETED.fullmatch, lines)) and not at_fault
