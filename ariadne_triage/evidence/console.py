"""Following a console's structure to the steps that failed. failures.py prefers a plugin's word where there is one."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from ariadne_triage.evidence.digest import Digest, Watched, Weight, weigh
from ariadne_triage.evidence.lines import Line

POST_STAGE = "Declarative: Post Actions"
MAX_STAGES = 100
MAX_STAGE_NAME_BYTES = 500
MAX_FAILURES = 6

_MARKER = re.compile(r"\[Pipeline\] (?:\[[^\]]*\] )?(.*)")
# A marker lands at the end of a line if the output before it had no final newline.
_LATE_MARKER = re.compile(r"(.+)\[Pipeline\] (\}|\{(?: \(.*\))?|(?:// )?\w+|End of Pipeline)$")
_POST_FAILED = re.compile(r"Error when executing \w+ post condition")
_SKIPPED = re.compile(r'Stage "(.*)" skipped due to (earlier failure)?')
_FINISHED = re.compile(r"Finished: (SUCCESS|UNSTABLE|FAILURE|NOT_BUILT|ABORTED)$")
_ERROR = re.compile(
    r"(?:ERROR|FATAL): |(?:Caused: )?[\w.$]{1,200}(?:Exception|Error)\b|Timeout has been|Agent was removed"
)
_FROM_A_COMMAND = re.compile(r"script returned exit code|remote repo '|checkout retry attempts|Timeout has been")
_SHELLS = frozenset({"sh", "bat", "powershell", "pwsh"})
_COMMANDS = _SHELLS | {"checkout", "git"}
_FREESTYLE_STEP = re.compile(r"\[[^\]]+\] \$ ")
_FREESTYLE_FAILED = re.compile(r"Build step '.*' marked build as failure")
_CHECKOUT_FAILED = re.compile(r"ERROR: Error (?:cloning|fetching) remote repo")
_FREESTYLE_FATAL = re.compile(rf"FATAL: |hudson\.[\w.]+Exception|{_CHECKOUT_FAILED.pattern}")


@dataclass
class Section:
    """A stage's output, or that of all the branches of a `parallel`, which the console interleaves."""

    stage: str | None = None
    output: Digest = field(default_factory=Digest)
    command: Digest = field(default_factory=Digest)
    shells: int = 0
    interleaved: bool = False


@dataclass
class Failure:
    section: Section
    error: list[Line]
    caught: bool = False

    @property
    def own_output(self) -> Digest:
        """Nothing, if the error did not come from the last command: `error()`, a missing credential, a lost agent."""
        from_command = any(
            _FROM_A_COMMAND.search(line.text) or _FREESTYLE_FAILED.match(line.text) for line in self.error
        )
        if self.section.interleaved or (self.error and not from_command):
            return Digest()
        return self.section.command


class Console:
    def __init__(self, lines: Iterable[Line], watched: Watched) -> None:
        self.whole = Digest()
        self.result: str | None = None
        self.is_pipeline = False
        self.failures: list[Failure] = []
        self.started: list[str] = []
        self.skipped: set[str] = set()
        self.overflowed = False
        self.post_failed = False

        self._section = Section()
        self._stages: list[str] = []
        self._marker = ""
        self._said: list[Line] = []  # What Jenkins printed since its last marker.
        self._parallel = 0
        self._frozen = False  # The build is unwinding, so what follows is not the cause.
        self._fatal: Section | None = None
        self._checkout_tail: deque[Line] | None = None

        for line in lines:
            if marker := _MARKER.match(line.text):
                self._on_marker(marker[1])
            elif "[Pipeline] " in line.text and (late := _LATE_MARKER.match(line.text)):
                self._on_output(Line(line.number, late[1]), weigh(late[1], watched))
                self._on_marker(late[2])
            else:
                self._on_output(line, weigh(line.text, watched))
        self._on_end()

    def add_started(self, stages: Iterable[str]) -> None:
        for stage in stages:
            if stage not in self.started:
                self._note_start(stage)

    def _on_marker(self, marker: str) -> None:
        self.is_pipeline = True
        if self._marker == "End of Pipeline":
            return
        if marker.startswith("{ (") and not marker.startswith("{ (Branch: "):
            self._enter(marker[3:-1])
        elif marker == "// stage":
            del self._stages[-1:]
        elif marker in ("parallel", "// parallel"):
            self._fork_or_join(marker == "parallel")
        elif marker in ("// catchError", "// warnError"):
            self._catch()
        elif not (self._frozen or self._parallel or marker.startswith(("{", "}", "//", "stage", "getContext", "End"))):
            self._begin_step(marker)
        self._marker, self._said = marker, []

    def _enter(self, stage: str) -> None:
        self._frozen |= stage == POST_STAGE
        self._stages = [*self._stages[-MAX_STAGES:], stage]
        self._note_start(stage)

    def _note_start(self, stage: str) -> None:
        if len(self.started) < MAX_STAGES and len(stage.encode()) <= MAX_STAGE_NAME_BYTES:
            self.started.append(stage)
        else:
            self.overflowed = True

    def _fork_or_join(self, fork: bool) -> None:
        if fork and not (self._parallel or self._frozen):
            self._section = Section(self._stage, interleaved=True)
        self._parallel = max(0, self._parallel + (1 if fork else -1))
        self._frozen |= not self._parallel and self._section is self._fatal

    def _begin_step(self, step: str) -> None:
        is_command = step in _COMMANDS
        entered_a_stage = self._stage not in (None, self._section.stage)
        if entered_a_stage or (is_command and self._section.interleaved):
            self._section = Section(self._stage)
        if is_command:
            self._section.command = Digest()
        self._section.shells += step in _SHELLS

    def _catch(self) -> None:
        if errors := [line for line in self._said if _ERROR.match(line.text)]:
            self._fail(Failure(self._section, errors, caught=True))
            if not self._parallel:
                self._start_afresh()

    def _start_afresh(self) -> None:
        self._section, self._frozen = Section(self._stage), POST_STAGE in self._stages

    def _on_output(self, line: Line, weight: Weight) -> None:
        text = line.text
        self.whole.add(line, weight)
        if finished := _FINISHED.match(text):
            self.result = finished[1]
        elif not self.is_pipeline:
            self._on_freestyle(line, weight)
        elif _POST_FAILED.match(text):
            self.post_failed = True
        elif self._marker not in _SHELLS and (skipped := _SKIPPED.match(text)):
            self._skip(skipped[1], after_failure=bool(skipped[2]))
        elif text.startswith("Failed in branch ") and self._parallel and self._section is not self._fatal:
            self._section.stage, self._fatal = text.removeprefix("Failed in branch "), self._section
        elif text == "Retrying" and self._marker == "}" and not self._parallel:
            self._start_afresh()
        else:
            if weight and len(self._said) < MAX_STAGES:
                self._said.append(line)
            if not self._frozen and self._marker != "End of Pipeline":
                self._section.output.add(line, weight)
                if self._marker in _COMMANDS:
                    self._section.command.add(line, weight)

    def _skip(self, stage: str, *, after_failure: bool) -> None:
        if self.started[-1:] == [stage] or (self._parallel and stage in self.started):
            del self.started[len(self.started) - 1 - self.started[::-1].index(stage)]
            self.skipped.add(stage)
        self._frozen |= after_failure and not self._parallel

    def _on_freestyle(self, line: Line, weight: Weight) -> None:
        if _FREESTYLE_FAILED.match(line.text):
            self._fail(Failure(self._section, [line]))
            self._section = Section()
            return
        if _FREESTYLE_STEP.match(line.text):
            self._section = Section()
        elif _FREESTYLE_FATAL.match(line.text) and self._fatal is None:
            self._fatal = self._section
        elif line.text.startswith("Retrying after "):
            self._section, self._fatal, self._checkout_tail = Section(), None, None
        self._section.command.add(line, weight)
        if self._section is self._fatal and _CHECKOUT_FAILED.match(line.text):
            self._checkout_tail = self._section.command.tail.copy()  # What follows is from the job's publishers.

    def _on_end(self) -> None:
        if not self.is_pipeline:
            if self._fatal and self._checkout_tail:
                self._fatal.command.tail = self._checkout_tail
            if not self.failures:
                self._fail(Failure(self._fatal or self._section, []))
            return
        errors = [line for line in self._said if _ERROR.match(line.text)] if self._marker == "End of Pipeline" else []
        if errors or not self.failures:
            self._fail(Failure(self._section, errors))

    def _fail(self, failure: Failure) -> None:
        if len(self.failures) == MAX_FAILURES:
            self.overflowed = True
            self.failures.pop()
        self.failures.append(failure)

    @property
    def _stage(self) -> str | None:
        return self._stages[-1] if self._stages else None
