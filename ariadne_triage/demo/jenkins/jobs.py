"""Jobs, and a build as it runs and writes its console."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Literal
from xml.etree import ElementTree

NOTE = "\x1b[8mha:////4FN0YW5kLWluIGNvbnNvbGUgbm90ZQ==\x1b[0m"
TIMEOUT = "org.jenkinsci.plugins.workflow.steps.TimeoutStepExecution$ExceededTimeout"
BY_USER = "jenkins.model.CauseOfInterruption$UserInterruption"

Json = dict[str, object]
Value = str | bool


def millis() -> int:
    return int(time.time() * 1000)


def user_cause(user: str) -> Json:
    said = f"Started by user {user}"
    return {"_class": "hudson.model.Cause$UserIdCause", "shortDescription": said, "userId": user, "userName": user}


def upstream_cause(job: str, number: int) -> Json:
    said = f'Started by upstream project "{job}" build number {number}'
    upstream = {"upstreamProject": job, "upstreamBuild": number}
    return {"_class": "hudson.model.Cause$UpstreamCause", "shortDescription": said, **upstream}


class StepFailedError(Exception):
    def __init__(self, message: str, abort_cause: str | None = None) -> None:
        super().__init__(message)
        self.abort_cause = abort_cause


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Value = ""
    type: Literal["String", "Boolean", "Password", "Choice"] = "String"
    choices: Sequence[str] = ()


@dataclass(frozen=True)
class Change:
    commit: str
    author: str
    message: str
    paths: Sequence[str] = ()


@dataclass(frozen=True)
class Stage:
    name: str
    run: Callable[["Build"], object]
    catch_error: bool = False


@dataclass
class Job:
    name: str
    stages: Sequence[Stage]
    kind: Literal["pipeline", "multibranch", "freestyle"] = "pipeline"
    parameters: Sequence[Parameter] = ()
    post: Callable[["Build"], object] | None = None
    tip: str | None = "5d41402abc4b2a76b9719d911017c592ae3f0b7e"
    library_commit: str | None = None
    buildable: bool = True
    refused_by_queue_handler: bool = False
    pushed: list[Change] = field(default_factory=list)
    """Commits that the next build will list as its changes."""
    next_number: int = 1
    builds: dict[int, "Build"] = field(default_factory=dict)


@dataclass
class Node:
    """A stage or a step, as the Pipeline plugins see it."""

    id: str
    name: str
    status: Literal["running", "success", "failure", "unstable", "aborted", "skipped"] = "running"
    error: str | None = None
    log: str = ""
    start: int = field(default_factory=millis)
    duration: int = 0
    steps: list["Node"] = field(default_factory=list)


@dataclass
class Case:
    class_name: str
    name: str
    failure: str | None
    stage: str


@dataclass
class Build:
    job: Job
    number: int
    queue_id: int
    parameters: dict[str, Value]
    causes: list[Json]
    commit: str | None
    timestamp: int = field(default_factory=millis)
    result: str | None = None
    building: bool = True
    in_progress: bool = True
    duration: int = 0
    log_open: bool = True
    checked_out: bool = False
    abort_cause: str | None = None
    log: str = ""
    changes: Sequence[Change] = ()
    stages: list[Node] = field(default_factory=list)
    cases: list[Case] | None = None
    artifacts: dict[str, bytes | str] = field(default_factory=dict)
    """Bytes, or the URL on another host that a download is redirected to."""

    def __post_init__(self) -> None:
        self._ids = count(3)

    @property
    def is_pipeline(self) -> bool:
        return self.job.kind != "freestyle"

    def say(self, text: str) -> None:
        self.log += f"{text}\n"

    def mark(self, marker: str) -> None:
        if self.is_pipeline:
            self.say(f"{NOTE}[Pipeline] {marker}")

    def node(self, name: str) -> Node:
        return Node(str(next(self._ids)), name)

    def sh(self, command: str, work: Callable[[], tuple[str, int]]) -> None:
        """A shell step. `work` gives the command's output and exit code."""
        if not self.is_pipeline:
            self.say(f"[{self.job.name}] $ /bin/sh -xe /tmp/jenkins{self.timestamp}.sh")
        step = self._begin("sh", "Shell Script")
        output, code = work()
        self._end(step, f"+ {command}\n{output}", f"script returned exit code {code}" if code else None)

    def checkout(self, fault: str | None = None) -> None:
        step = self._begin("checkout", "Check out from version control")
        output = " > git fetch --tags --force --progress -- origin # timeout=10\n"
        if fault:
            error = "Error fetching remote repo 'origin'"
            self._end(step, f"{output}ERROR: {error}\nstderr: {fault}", error)
        self.checked_out = self.commit is not None
        self._end(step, f"{output}Checking out Revision {self.commit} (origin/main)", None)

    def junit(self, xml: str) -> None:
        step = self._begin("junit", "Archive JUnit-formatted test results")
        cases = [
            Case(case.attrib["classname"], case.attrib["name"], case.findtext("failure"), self.stages[-1].name)
            for case in ElementTree.fromstring(xml).iter("testcase")
        ]
        self.cases = [*(self.cases or []), *cases]
        self._end(step, "Recording test results", None)
        if any(case.failure is not None for case in cases):
            step.status, self.result = "unstable", self.result or "UNSTABLE"

    def _begin(self, marker: str, name: str) -> Node:
        self.mark(marker)
        self.stages[-1].steps.append(self.node(name))
        return self.stages[-1].steps[-1]

    def _end(self, step: Node, output: str, error: str | None) -> None:
        self.say(output.rstrip("\n"))
        step.log, step.error, step.duration = output.rstrip("\n") + "\n", error, millis() - step.start
        step.status = "failure" if error else "success"
        if error:
            raise StepFailedError(error)
