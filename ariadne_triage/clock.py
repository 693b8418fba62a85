"""Time as a dependency, so that tests reach a deadline without waiting for it."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

FIRST_PAUSE_SECONDS = 0.05


class Clock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def after(self, seconds: float) -> datetime:
        return self.now() + timedelta(seconds=seconds)

    def polls(self, deadline: datetime, *, slowest: float = 2.0) -> Iterator[None]:
        """Yield at once, then at growing intervals, and a last time at the deadline."""
        pause = FIRST_PAUSE_SECONDS
        yield
        while (left := (deadline - self.now()).total_seconds()) > 0:
            self.sleep(min(pause, left))
            pause = min(pause * 1.5, slowest)
            yield
