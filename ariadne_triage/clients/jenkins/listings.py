"""Jenkins' replies about what a folder holds, and what waits in the queue."""

from pydantic import AliasPath, Field

from ariadne_triage.clients.jenkins.replies import CAUSES, BuildAction, Cause, JenkinsReply

QUEUE_TREE = f"items[id,task[url],actions[{CAUSES}]]"


class Item(JenkinsReply):
    name: str
    display_name: str = ""


class Listing(JenkinsReply):
    jobs: tuple[Item, ...] = ()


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
