"""The parts into which a console falls, and a failure in one of them."""

import re
from dataclasses import dataclass

from ariadne_triage.evidence.log.digest import Digest
from ariadne_triage.evidence.log.piece import Line
from ariadne_triage.evidence.log.watched import Watched

FREESTYLE_FAILED = re.compile(r"Build step '.*' marked build as failure")
_FROM_A_COMMAND = re.compile(r"script returned exit code|remote repo '|checkout retry attempts|Timeout has been")


@dataclass
class Section:
    """A stage's output, or that of all the branches of a `parallel`, which the console interleaves."""

    stage: str | None
    heading: Line | None
    output: Digest
    command: Digest
    shells: int = 0
    interleaved: bool = False


@dataclass
class Failure:
    section: Section
    error: list[Line]
    caught: bool = False

    def holds(self, line: Line) -> bool:
        """Whether the line is of its error or its stage."""
        return line in self.error or any(
            line.number in part.span for part in (self.section.output, self.section.command)
        )

    @property
    def own_output(self) -> Digest:
        """Nothing, if the error did not come from the last command: `error()`, a missing credential, a lost agent."""
        from_command = any(
            _FROM_A_COMMAND.search(line.text) or FREESTYLE_FAILED.match(line.text) for line in self.error
        )
        if self.section.interleaved or (self.error and not from_command):
            return Digest(Watched())
        return self.section.command

    @property
    def telling(self) -> Digest:
        """The failed command's output, or where that is not known, the stage's."""
        return self.own_output if self.own_output.span else self.section.output
