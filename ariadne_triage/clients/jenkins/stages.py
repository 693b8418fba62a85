"""Which step of a Pipeline failed, from Stage View or Graph View. Either plugin, or both, may be missing."""

import html
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, NamedTuple

from pydantic import AliasChoices, AliasPath, Field

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import JenkinsReply, Millis, moment
from ariadne_triage.clients.jenkins.urls import build_path
from ariadne_triage.errors import NotFoundError
from ariadne_triage.model.identity import BuildRef

STAGE_VIEW, GRAPH_VIEWS = "wfapi", ("stages", "pipeline-overview")
_STAGE_VIEW_STEP_LIMIT = 100
_BAD = ("failed", "failure", "aborted", "unstable")
_EXIT, _EXIT_BYTES = re.compile(rb"script returned exit code -?[0-9]{1,10}\Z"), 40


class Node(JenkinsReply):
    """A stage or a step, in the words of either plugin."""

    id: Annotated[str, Field(pattern=r"^[0-9]{1,10}$", coerce_numbers_to_str=True)]
    name: str
    title: str | None = None
    """In Graph View, the kind of a step that goes by its arguments."""
    type: str | None = None
    branch: str | None = None
    """The parallel branch that it lies in. Only Graph View tells."""
    status: str = Field(validation_alias=AliasChoices("status", "state"))
    error: str | None = Field(None, validation_alias=AliasPath("error", "message"))
    start_time_millis: Millis = 0
    duration: int | None = Field(None, validation_alias=AliasChoices("durationMillis", "totalDurationMillis"))
    children: tuple["Node", ...] = ()

    @property
    def went_wrong(self) -> bool:
        return self.status.lower() in _BAD

    @property
    def was_aborted(self) -> bool:
        return self.status.lower() == "aborted"

    @property
    def has_run(self) -> bool:
        """For certain. A stage that went wrong may only have been skipped."""
        return self.status.lower() in ("success", "unstable")

    @property
    def started_at(self) -> datetime | None:
        return moment(self.start_time_millis) if self.start_time_millis else None

    @property
    def end_millis(self) -> int:
        return self.start_time_millis + (self.duration or 0)


class _Stages(JenkinsReply):
    stages: tuple[Node, ...] = Field(validation_alias=AliasChoices("stages", AliasPath("data", "stages")))


class _Steps(JenkinsReply):
    steps: tuple[Node, ...] = Field((), validation_alias=AliasChoices("stageFlowNodes", AliasPath("data", "steps")))


class _Log(JenkinsReply):
    text: str = ""
    has_more: bool = False


class StepLog:
    """Graph View writes the step's exception straight after its log. Once all is read, `error` has an exit code's."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self.error = chunks, ""

    def __iter__(self) -> Iterator[bytes]:
        held = b""
        for chunk in self._chunks:
            held += chunk
            yield held[:-_EXIT_BYTES]
            held = held[-_EXIT_BYTES:]
        if exited := _EXIT.search(held):
            held, self.error = held[: exited.start()], exited[0].decode()
        yield held


class Stages(NamedTuple):
    jenkins: Jenkins
    ref: BuildRef
    plugin: str
    nodes: list[Node]

    def steps(self, stage: Node) -> tuple[tuple[Node, ...], bool]:
        """A stage's steps, and whether those are all of them."""
        in_stage_view = self.plugin == STAGE_VIEW
        path = (
            f"execution/node/{stage.id}/wfapi/describe" if in_stage_view else f"{self.plugin}/steps?nodeId={stage.id}"
        )
        steps = self.jenkins.service.parse(_Steps, "GET", f"{build_path(self.ref)}/{path}").steps
        return steps, not in_stage_view or len(steps) < _STAGE_VIEW_STEP_LIMIT

    def log(self, step: Node) -> StepLog:
        if self.plugin != STAGE_VIEW:
            return StepLog(self.jenkins.text(self.ref, f"{self.plugin}/log?nodeId={step.id}"))
        log = self.jenkins.service.parse(_Log, "GET", f"{build_path(self.ref)}/execution/node/{step.id}/wfapi/log")
        # This is the log's last 10 KiB as HTML, so its first line may begin anywhere, even inside a secret.
        page = log.text.partition("\n")[2] if log.has_more else log.text
        page = re.sub(r'<span style="display: none">[^<]*</span>|<[^<>]*>', "", page)
        return StepLog([html.unescape(page).encode(errors="replace")])


def read_stages(jenkins: Jenkins, ref: BuildRef) -> Stages | None:
    """Graph View comes first, because it alone tells skipped stages from failed ones and gives whole logs."""
    for plugin, page in (*((prefix, "tree") for prefix in GRAPH_VIEWS), (STAGE_VIEW, "describe")):
        try:
            stages = jenkins.service.parse(_Stages, "GET", f"{build_path(ref)}/{plugin}/{page}").stages
        except NotFoundError:
            continue
        return Stages(jenkins, ref, plugin, list(_flatten(stages)))
    return None


def _flatten(nodes: Iterable[Node], branch: str | None = None) -> Iterator[Node]:
    for node in nodes:
        within = node.name if node.type == "PARALLEL" else branch
        yield node.model_copy(update={"branch": within})
        yield from _flatten(node.children, within)
