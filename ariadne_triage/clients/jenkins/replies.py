"""Jenkins' replies about jobs, builds and the queue, and the facts that have to be dug out of them."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import AliasChoices, AliasPath, ConfigDict, Field, JsonValue
from pydantic.alias_generators import to_camel

from ariadne_triage.clients.http import Reply

_CAUSES = "causes[userId,upstreamProject,upstreamBuild]"
BUILD_TREE = (
    f"number,queueId,building,inProgress,result,timestamp,duration,actions[{_CAUSES},parameters[name,value],"
    "lastBuiltRevision[SHA1,branch[name]],revision[hash,pullHash,head[name],origin[hash]]]"
)
RECENT_BUILDS = 30
JOB_TREE = (
    "fullName,buildable,property[parameterDefinitions[name]],"
    f"builds[number,queueId,building,inProgress,result,timestamp,duration,actions[{_CAUSES}]]{{,{RECENT_BUILDS}}}"
)
QUEUE_TREE = f"items[id,task[url],actions[{_CAUSES}]]"

# Aborts that nobody chose: a timeout, or the loss of the agent.
_INVOLUNTARY = ("ExceededTimeout", "BuildTimeout", "RemovedNode", "QueueTaskCancelled", "AgentOffline")

Millis = Annotated[int, Field(ge=0, lt=10**14)]


def moment(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


class JenkinsReply(Reply):
    model_config = ConfigDict(alias_generator=to_camel)

    java_class: str = Field("", alias="_class")


class Cause(JenkinsReply):
    user_id: str | None = None
    upstream_project: str | None = None
    upstream_build: int | None = None

    def is_user(self, users: Iterable[str]) -> bool:
        """Jenkins compares user ids without regard to case, unless its security realm says otherwise."""
        return self.user_id is not None and self.user_id.lower() in map(str.lower, users)


class Parameter(JenkinsReply):
    name: str
    value: JsonValue = None

    @property
    def text(self) -> str | None:
        """None where Jenkins will not tell (a password, a file), or a form could not send it back."""
        if isinstance(self.value, bool):
            return "true" if self.value else "false"
        return str(self.value) if isinstance(self.value, str | int) else None


class Revision(JenkinsReply):
    commit: str | None = Field(
        None, validation_alias=AliasChoices("SHA1", "hash", "pullHash", AliasPath("origin", "hash"))
    )
    branch: str | None = Field(
        None, validation_alias=AliasChoices(AliasPath("head", "name"), AliasPath("branch", 0, "name"))
    )


class BuildAction(JenkinsReply):
    causes: tuple[Cause, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    last_built_revision: Revision | None = None
    revision: Revision | str | int | None = None


class Build(JenkinsReply):
    number: int
    queue_id: int | None = None
    building: bool
    in_progress: bool = False
    result: str | None
    timestamp: Millis
    duration: Millis
    actions: tuple[BuildAction | None, ...] = ()

    @property
    def is_terminal(self) -> bool:
        """A running build can already show any result, even SUCCESS."""
        return not self.building and not self.in_progress and self.result is not None

    @property
    def has_failed(self) -> bool:
        if self.result == "ABORTED":
            causes = [cause.java_class for action in self._of("InterruptedBuildAction") for cause in action.causes]
            return bool(causes) and all(any(word in cause for word in _INVOLUNTARY) for cause in causes)
        return self.result in ("FAILURE", "UNSTABLE")

    @property
    def started_at(self) -> datetime:
        return moment(self.timestamp)

    @property
    def ended_at(self) -> datetime:
        return self.started_at + timedelta(milliseconds=self.duration)

    @property
    def causes(self) -> list[Cause]:
        """Why it started. An abort lists its causes too, under another action."""
        actions = (a for a in self.actions if a and not a.java_class.endswith("InterruptedBuildAction"))
        return [cause for action in actions for cause in action.causes]

    @property
    def parameters(self) -> dict[str, str | None]:
        return {p.name: p.text for action in self.actions if action for p in action.parameters}

    @property
    def is_pipeline(self) -> bool:
        return self.java_class.endswith("WorkflowRun")

    @property
    def is_multibranch(self) -> bool:
        return bool(self._of("SCMRevisionAction"))

    @property
    def revision(self) -> Revision | None:
        """A multibranch job knows its own. Otherwise take the last checkout: shared libraries load first."""
        own = [action.revision for action in self._of("SCMRevisionAction")]
        checkouts = [action.last_built_revision for action in reversed(self.actions) if action]
        return next((r for r in (*own, *checkouts) if isinstance(r, Revision) and r.commit), None)

    @property
    def commit(self) -> str | None:
        return self.revision.commit if self.revision else None

    @property
    def branch(self) -> str | None:
        """Jenkins spells one branch as `main`, `origin/main` or `refs/remotes/origin/main`."""
        name = self.revision.branch if self.revision else None
        return name and name.removeprefix("refs/remotes/").removeprefix("origin/")

    def _of(self, java_class: str) -> list[BuildAction]:
        return [action for action in self.actions if action and action.java_class.endswith(java_class)]


class JobProperty(JenkinsReply):
    parameter_definitions: tuple[Parameter, ...] = ()


class Job(JenkinsReply):
    full_name: str
    buildable: bool = False
    properties: tuple[JobProperty | None, ...] = Field((), alias="property")
    builds: tuple[Build, ...] = ()

    @property
    def parameter_names(self) -> set[str]:
        return {p.name for entry in self.properties if entry for p in entry.parameter_definitions}


class QueueItem(JenkinsReply):
    id: int
    task_url: str | None = Field(None, validation_alias=AliasPath("task", "url"))
    actions: tuple[BuildAction | None, ...] = ()
    cancelled: bool = False
    number: int | None = Field(None, validation_alias=AliasPath("executable", "number"))

    @property
    def causes(self) -> list[Cause]:
        return [cause for action in self.actions if action for cause in action.causes]


class Queue(JenkinsReply):
    items: tuple[QueueItem, ...]
