"""Following a console's structure to the steps that failed. failures.py prefers a plugin's word where there is one."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from ariadne_triage.evidence.log.digest import Digest
from ariadne_triage.evidence.log.landmarks import landmarks
from ariadne_triage.evidence.log.piece import Line, Piece, line_of
from ariadne_triage.evidence.log.runners import Commands
from ariadne_triage.evidence.log.sections import FREESTYLE_FAILED, Failure, Section
from ariadne_triage.evidence.log.sieve import Sieve
from ariadne_triage.evidence.log.watched import Watched

POST_STAGE = "Declarative: Post Actions"
MAX_STAGES = 100
MAX_STAGE_NAME_BYTES = 500
MAX_FAILURES = 6
MAX_NOTICES = 200
_MAX_SAID_PIECES, _MAX_ERRORS = 40, 100

_MARKER = re.compile(r"\[Pipeline\] (?:\[[^\]]*\] )?(.*)")
# A marker lands at the end of a line if the output before it had no final newline.
_LATE_MARKER = re.compile(r"(.+)\[Pipeline\] (\}|\{(?: \(.*\))?|(?:// )?\w+|End of Pipeline)$")
_POST_FAILED = re.compile(r"Error when executing \w+ post condition")
_SKIPPED = re.compile(r'Stage "(.*)" skipped due to (earlier failure)?')
_FINISHED = re.compile(r"Finished: (SUCCESS|UNSTABLE|FAILURE|NOT_BUILT|ABORTED)$")
_ERROR = (
    r"^(?:(?:ERROR|FATAL): |(?:Caused: )?[\w.$]+(?:Exception|Error)\b|Timeout has been|Agent was removed"
    r"|Timeout waiting for agent)| completed with status [A-Z_]+ \(propagate: false to ignore\)$"
)
_NOTICE = re.compile(
    r"Starting building: |Finished Build : |Created Pod: |Agent \S+ is provisioned|Running on |Build .* completed: "
    r"|.* completed(?: with result |\. Result was )"
)
_SHELLS = frozenset({"sh", "bat", "powershell", "pwsh"})
_COMMANDS = _SHELLS | {"checkout", "git"}
_FREESTYLE_STEP = re.compile(r"\[[^\]]+\] \$ ")
_CHECKOUT_FAILED = re.compile(r"ERROR: Error (?:cloning|fetching) remote repo")
_FREESTYLE_FATAL = re.compile(rf"FATAL: |hudson\.[\w.]+Exception|{_CHECKOUT_FAILED.pattern}")


class Console:
    def __init__(self, pieces: Iterable[Piece], watched: Watched) -> None:
        self.watched = watched
        self.whole = Sieve(watched)
        self.result: str | None = None
        self.is_pipeline = False
        self.failures: list[Failure] = []
        self.started: list[str] = []
        self.skipped: set[str] = set()
        self.overflowed = False
        self.post_failed = False
        self.notices: list[Line] = []
        """Lines that name an agent or another build. A build's own output can imitate them."""
        self.commands = Commands()
        self.retried: deque[range] = deque(maxlen=MAX_FAILURES)
        self.unwinds_at: int | None = None
        """The line from which Jenkins only cleans up."""

        self._stages: list[Line] = []
        self._section = self._new_section()
        self._marker = ""
        self._said: list[Piece] = []  # What Jenkins printed since its last marker.
        self._parallel = 0
        self._frozen = False  # The build is unwinding, so what follows is not the cause.
        self._fatal: Section | None = None

        for piece in pieces:
            self.whole.add(piece)
            found = landmarks(piece)
            for part, is_turn in found.parts():
                self._on_turn(part) if is_turn else self._on_output(part)
            for line in found.remarked():
                self._on_remark(line)
        self._on_end()

    def add_started(self, stages: Iterable[str]) -> None:
        for stage in stages:
            if stage not in self.started:
                self._note_start(stage)

    def _on_turn(self, piece: Piece) -> None:
        line = line_of(piece.first, piece.data[1:])
        if marker := _MARKER.match(line.text):
            self._on_marker(marker[1], line.number)
        elif "[Pipeline] " in line.text and (late := _LATE_MARKER.match(line.text)):
            self._on_output(Piece(line.number, f"\n{late[1]}".encode()))
            self._on_marker(late[2], line.number)
        elif finished := _FINISHED.match(line.text):
            self.result = finished[1]
        elif self.is_pipeline:
            self._on_pipeline(line, piece)
        else:
            self._on_freestyle(line, piece)

    def _on_remark(self, line: Line) -> None:
        if not self.is_pipeline:
            self.commands.see(line)
        if len(self.notices) < MAX_NOTICES and _NOTICE.match(line.text):
            self.notices.append(line)

    def _on_marker(self, marker: str, number: int) -> None:
        self.is_pipeline = True
        if self._marker == "End of Pipeline":
            return
        if marker.startswith("{ (") and not marker.startswith("{ (Branch: "):
            self._enter(Line(number, marker[3:-1]))
        elif marker == "// stage":
            del self._stages[-1:]
        elif marker in ("parallel", "// parallel"):
            self._fork_or_join(marker == "parallel")
        elif marker in ("// catchError", "// warnError"):
            self._catch()
        elif not (self._frozen or self._parallel or marker.startswith(("{", "}", "//", "stage", "getContext", "End"))):
            self._begin_step(marker)
        self._marker, self._said = marker, []
        self.unwinds_at = (self.unwinds_at or number) if self._frozen else None

    def _enter(self, stage: Line) -> None:
        self._frozen |= stage.text == POST_STAGE
        self._stages = [*self._stages[-MAX_STAGES:], stage]
        self._note_start(stage.text)

    def _note_start(self, stage: str) -> None:
        if len(self.started) < MAX_STAGES and len(stage.encode()) <= MAX_STAGE_NAME_BYTES:
            self.started.append(stage)
        else:
            self.overflowed = True

    def _fork_or_join(self, fork: bool) -> None:
        if fork and not (self._parallel or self._frozen):
            self._section = self._new_section()
            self._section.interleaved = True
        self._parallel = max(0, self._parallel + (1 if fork else -1))
        self._frozen |= not self._parallel and self._section is self._fatal

    def _begin_step(self, step: str) -> None:
        is_command = step in _COMMANDS
        entered_a_stage = self._stage not in (None, self._section.stage)
        if entered_a_stage or (is_command and self._section.interleaved):
            self._section = self._new_section()
        if is_command:
            self._section.command = Digest(self.watched)
        self._section.shells += step in _SHELLS

    def _catch(self) -> None:
        if errors := self._errors():
            self._fail(Failure(replace(self._section), errors, caught=True))  # A branch that fails later renames it.
            if not self._parallel:
                self._start_afresh()

    def _start_afresh(self) -> None:
        self._section, self._frozen = self._new_section(), any(stage.text == POST_STAGE for stage in self._stages)

    def _new_section(self) -> Section:
        heading = Line(self._stages[-1].number, f"[Pipeline] {{ ({self._stage})") if self._stages else None
        return Section(self._stage, heading, Digest(self.watched), Digest(self.watched))

    def _on_pipeline(self, line: Line, piece: Piece) -> None:
        text = line.text
        if _POST_FAILED.match(text):
            self.post_failed = True
        elif self._marker not in _SHELLS and (skipped := _SKIPPED.match(text)):
            self._skip(skipped[1], after_failure=bool(skipped[2]))
        elif text.startswith("Failed in branch ") and self._parallel and self._section is not self._fatal:
            self._section.stage, self._fatal = text.removeprefix("Failed in branch "), self._section
        elif text == "Retrying" and self._marker == "}" and not self._parallel:
            self.retried.append(self._section.command.span)
            self._start_afresh()
        else:
            self._on_output(piece)

    def _on_output(self, piece: Piece) -> None:
        if not self.is_pipeline:
            self._section.command.add(piece)
            return
        if self._marker not in _COMMANDS and len(self._said) < _MAX_SAID_PIECES:
            self._said.append(piece)
        if not self._frozen and self._marker != "End of Pipeline":
            self._section.output.add(piece)
            if self._marker in _COMMANDS:
                self._section.command.add(piece)

    def _errors(self) -> list[Line]:
        return list(islice((line for piece in self._said for line in piece.matching(_ERROR)), _MAX_ERRORS))

    def _skip(self, stage: str, *, after_failure: bool) -> None:
        if self.started[-1:] == [stage] or (self._parallel and stage in self.started):
            del self.started[len(self.started) - 1 - self.started[::-1].index(stage)]
            self.skipped.add(stage)
        self._frozen |= after_failure and not self._parallel

    def _on_freestyle(self, line: Line, piece: Piece) -> None:
        if FREESTYLE_FAILED.match(line.text):
            self._fail(Failure(self._section, [line]))
            self._section, self.unwinds_at = self._new_section(), self.unwinds_at or line.number + 1
            return
        if _FREESTYLE_STEP.match(line.text):
            self._section = self._new_section()
        elif _FREESTYLE_FATAL.match(line.text) and self._fatal is None:
            self._fatal = self._section
        elif line.text.startswith("Retrying after "):
            self._section, self._fatal = self._new_section(), None
        self._section.command.add(piece)
        if self._section is self._fatal and _CHECKOUT_FAILED.match(line.text):
            self._section.command.seal()  # What follows is from the job's publishers.

    def _on_end(self) -> None:
        if not self.is_pipeline:
            if not self.failures:
                self._fail(Failure(self._fatal or self._section, []))
            return
        errors = self._errors() if self._marker == "End of Pipeline" else []
        if errors or not self.failures:
            self._fail(Failure(self._section, errors))

    def _fail(self, failure: Failure) -> None:
        if len(self.failures) == MAX_FAILURES:
            self.overflowed = True
            self.failures.pop()
        self.failures.append(failure)

    @property
    def _stage(self) -> str | None:
        return self._stages[-1].text if self._stages else None
