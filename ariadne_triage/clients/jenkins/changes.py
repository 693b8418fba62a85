"""The changes that a job's latest builds list, in one request."""

from pydantic import AliasPath, Field

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import JenkinsReply
from ariadne_triage.clients.jenkins.urls import job_path

BUILDS, COMMITS_PER_SET, PATHS = 50, 50, 3
MAX_REPLY_BYTES = 4 * 1024 * 1024

# One more of each than is used shows that there are more.
_ITEMS = f"items[commitId,msg,author[fullName],affectedPaths{{,{PATHS + 1}}}]{{,{COMMITS_PER_SET + 1}}}"
_TREE = f"builds[number,result,building,inProgress,changeSets[{_ITEMS}]{{,10}},changeSet[{_ITEMS}]]{{,{BUILDS}}}"


class Change(JenkinsReply):
    commit_id: str | None = None
    msg: str | None = None
    author: str | None = Field(None, validation_alias=AliasPath("author", "fullName"))
    affected_paths: tuple[str | None, ...] | None = None


class ChangeSet(JenkinsReply):
    items: tuple[Change, ...] = ()
    """Oldest first."""


class ListedBuild(JenkinsReply):
    number: int
    result: str | None = None
    building: bool = False
    in_progress: bool = False
    change_sets: tuple[ChangeSet, ...] = ()
    change_set: ChangeSet | None = None

    @property
    def is_green(self) -> bool:
        """A running build can already show SUCCESS."""
        return self.result == "SUCCESS" and not self.building and not self.in_progress

    @property
    def sets(self) -> tuple[ChangeSet, ...]:
        """A Pipeline has one for each checkout, and other jobs have one in all."""
        return self.change_sets or ((self.change_set,) if self.change_set else ())


class _Job(JenkinsReply):
    builds: tuple[ListedBuild, ...]


def latest_builds(jenkins: Jenkins, job: str, timeout: float) -> tuple[ListedBuild, ...]:
    """Newest first."""
    path = f"{job_path(job)}/api/json"
    return jenkins.service.parse(
        _Job, "GET", path, params={"tree": _TREE}, limit=MAX_REPLY_BYTES, timeout=timeout
    ).builds
