"""What to look out for while a log is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ariadne_triage.evidence.log.baseline import Baseline
from ariadne_triage.model.rule import Rule


@dataclass(frozen=True, eq=False)
class Watched:
    signatures: str = ""
    """The operator's known failures. Lines that match this or `causes` are kept, though they may look like nothing."""
    causes: str = ""
    """What the rules take for a lasting cause."""
    own_causes: str = ""
    """The part of `causes` that is the operator's, which the built-in ones must not crowd out."""
    rules: Sequence[Rule] = ()
    """All of the job's rules. `causes` leaves out the errors that are kept anyway, and these pick among them."""
    baseline: Baseline = field(default_factory=Baseline)
    scale: int = 1
    """How many times the usual number of lines to keep, for a larger excerpt."""

    def learn_baseline(self, chunks: Iterable[bytes]) -> None:
        self.baseline.learn(chunks, self.causes)
