"""What to look out for while a log is read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ariadne_triage.evidence.log.baseline import Baseline


@dataclass(frozen=True, eq=False)
class Watched:
    signatures: str = ""
    """The operator's known failures. Lines that match this or `causes` are kept, though they may look like nothing."""
    causes: str = ""
    """What the rules take for a lasting cause."""
    baseline: Baseline = field(default_factory=Baseline)
    scale: int = 1
    """How many times the usual number of lines to keep, for a larger excerpt."""

    def learn_baseline(self, chunks: Iterable[bytes]) -> None:
        self.baseline.learn(chunks, self.causes)
