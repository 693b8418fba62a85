"""Which commands failed in the log of another CI service, which a person may hand to `ariadne excerpt`."""

import re
from collections import deque

from ariadne_triage.evidence.log.piece import Line

_MAX_FAILED = 6
_BEGUN = re.compile(r"\$ (.+)|##\[group\]Run (.+)")
_ENDED = re.compile(
    r'(?:The command "(?P<command>.*?))?" (?:failed and )?exited with (?P<code>\d+)(?: during .*)?\.$'
    r"|^##\[error\]Process completed with exit code [1-9]"
)


class Commands:
    def __init__(self) -> None:
        self.failed: list[range] = []
        self._begun: deque[tuple[int, str]] = deque(maxlen=200)
        self._ended = 0

    def see(self, line: Line) -> None:
        if begun := _BEGUN.match(line.text):
            self._begun.append((line.number, begun[1] or begun[2]))
        elif ended := _ENDED.search(line.text):
            if ended["code"] != "0" and len(self.failed) < _MAX_FAILED:
                self.failed.append(range(self._start_of(ended["command"]), line.number + 1))
            self._ended = line.number
            self._begun.clear()

    def _start_of(self, command: str | None) -> int:
        """Tools such as Yarn echo their own commands in the same way, so the last echo need not be the one."""
        named = [
            number for number, echoed in self._begun if command and command.removeprefix("eval ").strip() == echoed
        ]
        return max(named or [number for number, _ in self._begun] or [self._ended + 1])
