"""Telling a step that only passed on another build's failure from one that has a failure of its own."""

import re

from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.signature import matches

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
_OWN_FAULT = re.compile(r"ERROR: |FATAL: |Build step '(?!Trigger/call builds on other projects'|MultiJob Phase')")


def relays(step: FailedStep, number: int, *, in_pipeline: bool, causes: str) -> bool:
    """Whether it says nothing but that the build with this number failed."""
    lines = [line for text in (step.highlights, step.ending, step.error) for line in text.split("\n") if line]
    if causes and any(matches(causes, line) for line in step.context.split("\n")):
        return False
    if in_pipeline:
        names_it = any(re.search(rf" #{number}\b", line) for line in lines)
        return names_it and all(map(_OF_BUILD_STEP.fullmatch, lines))
    # Other jobs do not mark where a step begins, but they stop at the first that fails.
    return any(map(COMPLETED.fullmatch, lines)) and not any(map(_OWN_FAULT.match, lines))
