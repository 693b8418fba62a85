"""When some incidents are enough to speak for more autonomy, or for less."""

import math
from collections.abc import Iterable
from datetime import datetime

from ariadne_triage.memory.trials import Trial
from ariadne_triage.model.stats import WINDOW_DAYS
from ariadne_triage.model.suggestion import Grounds

# The share that must be right. It has to be shown, either way, so nothing is suggested in a wide band around it.
BAR = 0.8
MIN_TO_TRUST, DAYS_TO_TRUST = 20, 3
# Less autonomy is the safe side, and needs less. One day's outage is still not enough.
MIN_TO_DOUBT, DAYS_TO_DOUBT = 5, 2
MAX_EXAMPLES = 10
_Z = 1.96


def wilson(right: int, count: int) -> tuple[float, float]:
    """The 95% interval for a share. Unlike the normal one, it does not shrink to nothing at 3 of 3."""
    if not count:
        return 0, 1
    middle, spread = right + _Z**2 / 2, _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4)
    return max((middle - spread) / (count + _Z**2), 0), min((middle + spread) / (count + _Z**2), 1)


class Sample:
    def __init__(self, trials: Iterable[Trial], days: int = max(WINDOW_DAYS)) -> None:
        self.trials, self.days = list(trials), days
        self.right = [trial for trial in self.trials if trial.right]
        self.wrong = [trial for trial in self.trials if trial.right is False]
        self.count = len(self.right) + len(self.wrong)
        self.interval = wilson(len(self.right), self.count)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{len(self.right)} of {self.count} right in {self.days} days (95% interval {low:.1%} to {high:.1%})"

    @property
    def looks_good(self) -> bool:
        return self.count >= MIN_TO_DOUBT and len(self.right) / self.count >= BAR

    def lack(self) -> str | None:
        """What is missing before these can be trusted."""
        if self.count < MIN_TO_TRUST:
            waiting = sum(trial.right is None and not trial.ending for trial in self.trials)
            hint = f"; {waiting} more await `ariadne feedback`" if waiting else ""
            return f"{self.count} of the {MIN_TO_TRUST} incidents that it takes are judged{hint}"
        if self.interval[0] < BAR:
            return f"{self}, and the interval must start at {BAR:.0%}"
        if (days := _dates(self.right)) < DAYS_TO_TRUST:
            return f"the right ones fall on {days} day(s), and it takes {DAYS_TO_TRUST}"
        return None

    def failing(self, now: datetime) -> "Sample | None":
        """The shortest window that is surely under the bar. A good month must not hide a bad week."""
        for days in WINDOW_DAYS:
            part = Sample((trial for trial in self.trials if trial.is_within(days, now)), days)
            if part.count >= MIN_TO_DOUBT and part.interval[1] < BAR and _dates(part.wrong) >= DAYS_TO_DOUBT:
                return part
        return None

    def grounds(self) -> Grounds:
        return Grounds(
            days=self.days,
            right=len(self.right),
            wrong=len(self.wrong),
            unjudged=len(self.trials) - self.count,
            interval=(round(self.interval[0], 3), round(self.interval[1], 3)),
            right_incidents=tuple(trial.incident_id for trial in self.right[:MAX_EXAMPLES]),
            wrong_incidents=tuple(trial.incident_id for trial in self.wrong[:MAX_EXAMPLES]),
        )


def _dates(trials: Iterable[Trial]) -> int:
    return len({trial.at.date() for trial in trials})
