"""A rule, and the lines of a text on which it counts."""

from collections.abc import Iterator
from typing import NamedTuple

from ariadne_triage.model.diagnosis import TRANSIENT, UNKNOWN
from ariadne_triage.model.signature import Signature, is_echo, matches, matching

# The name of a passing test, a commit's subject and a listing of source code can hold any words.
_ONLY_MENTIONS = (
    r"^(?:#\d+ [\d.]+ )?\s*(?:--- (?:PASS|SKIP): |=== (?:RUN|PAUSE|CONT|NAME) |ok \d|PASS(?:ED)?\b|Passed |[✓✔√] "
    r"|\[ +(?:OK|RUN) *\] |\[ RUN +\] |Commit message: |> git |(?:#\d+ \[[^\]]*\]|Step \d+/\d+ :|STEP \d+/\d+:) RUN "
    r"|(?:> )?\d+ \| )| (?:PASSED|SKIPPED|XFAIL|STARTED)(?: +\[ *\d+%\])?$| \.\.\. ok$"
)


class Rule(NamedTuple):
    id: str
    """For an operator's rule, its key in the policy: `rules.NAME`."""
    classification: str
    specific: bool
    """Whether it names the very cause, and not only the kind of failure."""
    signature: Signature
    cause: str
    advice: str
    own: bool = False
    """Whether it is the operator's."""
    only_at_the_end: bool = False
    """Builds often get past such a line. Before a step's last lines it names no cause, though it forbids a retry."""
    aftermath: tuple[str, ...] = ()
    """For a transient rule, patterns for all that its tool prints as it gives up."""
    prelude: tuple[str, ...] = ()
    """For a transient rule, patterns for the errors that lead up to the fault."""
    needs: str = ""
    """A pattern for a line that must stand with the rule's own, to show whose failure it is."""
    unless: str = ""
    """For a transient rule, a pattern for a command or a line that shows the fault to be of another kind."""
    only_downloads: bool = False
    """For a transient rule, whether its tool also probes and writes, so that its command must show a download."""

    @property
    def transient(self) -> bool:
        return self.classification == TRANSIENT

    @property
    def names_nothing(self) -> bool:
        """Such a rule sees that something failed, which is enough to forbid a retry."""
        return self.classification == UNKNOWN and not (self.specific or self.own)

    def lines_in(self, text: str) -> Iterator[str]:
        return (line for line in matching(self.signature.pattern, text) if is_output(line))

    def applies_to(self, text: str) -> bool:
        needed = not self.needs or any(map(is_output, matching(self.needs, text)))
        return needed and not (self.unless and matches(self.unless, text))


class Finding(NamedTuple):
    rule: Rule
    line: str
    nearby: bool = False
    """Whether the line only stands near the failure: the step went on past it, and ended in other words."""


def is_output(line: str) -> bool:
    """Whether it can tell of a result. A shell's echo of its command cannot."""
    return not (is_echo(line) or matches(_ONLY_MENTIONS, line))
