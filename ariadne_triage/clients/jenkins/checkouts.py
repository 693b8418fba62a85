"""Which of a build's checkouts is the job's own. Shared libraries add theirs, and a wrong commit is worse than none."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build, Job, Library, Revision
from ariadne_triage.errors import AriadneError
from ariadne_triage.model.identity import BuildRef

_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_CREDENTIALS = re.compile(r"(?<=://).*@")
_MAX_REMOTE_LENGTH = 1000


class Checkout(NamedTuple):
    commit: str | None = None
    branch: str | None = None
    remote: str | None = None
    """Without credentials, and with the build's parameters filled in."""


class Inputs(NamedTuple):
    commit: str
    target: str | None
    other_commits: frozenset[str]
    libraries: frozenset[Library]
    parameters: Mapping[str, str | None]


class _Recorded(NamedTuple):
    commit: str
    ref: str
    remotes: tuple[str, ...]

    def at(self, remote: str | None = None) -> Checkout:
        """Jenkins spells one branch as `main`, `origin/main` or `refs/remotes/origin/main`."""
        branch = self.ref.removeprefix("refs/remotes/").removeprefix("origin/")
        return Checkout(self.commit, branch or None, remote or next(iter(self.remotes), None))


def read_checkout(jenkins: Jenkins, ref: BuildRef, build: Build, repository: str | None) -> Checkout:
    checkout = own_checkout(build, repository)
    if checkout.commit is None and not build.is_pipeline and len(_recorded(build)) > 1:
        with suppress(AriadneError):
            return own_checkout(build, repository, jenkins.job(ref.job))
    return checkout


def own_checkout(build: Build, repository: str | None, job: Job | None = None) -> Checkout:
    """All None where it cannot be told. `repository` is the policy's word, and `job` only breaks a tie."""
    recorded = _recorded(build)
    libraries = [library for action in build.actions_of("LibrariesAction") for library in action.libraries]
    suspects = {checkout for library in libraries for checkout in _suspects(library, recorded)}
    others = [checkout for checkout in recorded if checkout not in suspects]
    named = _of_remote(repository, recorded, others) if repository else []
    if own := _branch_revision(build):
        # A pull request's checkout is a merge, with a commit that is new in every build.
        twins = [c.at() for c in recorded if c.commit == own.commit] or [c.at() for c in others if c.ref == own.branch]
        if not named or any(c.commit == twin.commit for c in named for twin in twins):
            return Checkout(own.commit, own.branch, _only(named).remote or _only(twins).remote)
    if repository:
        kept = {checkout.commit for checkout in others}
        return _only(named) if _only(named).commit else _only([c for c in named if c.commit in kept])
    # Where a library's checkout is only guessed, it may be the job's own, and what is left is then some other.
    guessed = any(_suspects(library, recorded) and not _known(library, recorded) for library in libraries)
    found = Checkout() if guessed else _only([checkout.at() for checkout in others])
    if found.commit is None and job and job.remotes:
        return _only(_of_remote(_filled(job.remotes[0].url or "", build.parameters), others, others))
    return found


def inputs_of(build: Build, repository: str | None, job: Job) -> Inputs | None:
    """Equal for two builds of the same code and parameters. None where Jenkins does not tell all of that."""
    commit, revision = own_checkout(build, repository, job).commit, _branch_revision(build)
    # A MultiJob's tests are those of other jobs, which check out for themselves.
    if commit is None or None in build.parameters.values() or build.java_class.endswith("MultiJobBuild"):
        return None
    # A pull request's merge is a new commit in every build, and is told by its two parents.
    target, merged = (revision.target, revision.branch) if revision and revision.target else (None, None)
    others = {checkout.commit for checkout in _recorded(build) if checkout.at().branch != merged or not merged}
    others |= {revision.commit} if revision and revision.commit else set()
    libraries = frozenset(library for action in build.actions_of("LibrariesAction") for library in action.libraries)
    return Inputs(commit, target, frozenset(others - {commit}), libraries, build.parameters)


def normalised(remote: str) -> str:
    """`host/owner/name`, the same for a repository's SSH, scp-style and HTTP addresses."""
    scheme, _, rest = remote.strip().lower().rpartition("://")
    host, _, path = re.sub(r":[0-9]*/|:" if scheme else ":/?", "/", rest.rpartition("@")[2], count=1).partition("/")
    return f"{host}/{path.removeprefix('scm/')}".rstrip("/").removesuffix(".git")  # Bitbucket adds scm/ for HTTP.


def _recorded(build: Build) -> list[_Recorded]:
    recorded = []
    for action in filter(None, build.actions):
        if (revision := action.last_built_revision) and revision.commit:
            remotes = tuple(_filled(remote, build.parameters) for remote in action.remote_urls if remote)
            recorded.append(_Recorded(revision.commit, revision.branch or "", remotes))
    return recorded


def _filled(remote: str, parameters: Mapping[str, str | None]) -> str:
    filled = _VARIABLE.sub(lambda variable: parameters.get(variable[1]) or variable[0], remote[:_MAX_REMOTE_LENGTH])
    return _CREDENTIALS.sub("", filled[:_MAX_REMOTE_LENGTH])


def _branch_revision(build: Build) -> Revision | None:
    revisions = (action.revision for action in build.actions_of("SCMRevisionAction"))
    return next((revision for revision in revisions if isinstance(revision, Revision) and revision.commit), None)


def _suspects(library: Library, recorded: Sequence[_Recorded]) -> list[_Recorded]:
    return _known(library, recorded) or [c for c in recorded if c.ref.endswith(f"/{library.version}")]


def _known(library: Library, recorded: Sequence[_Recorded]) -> list[_Recorded]:
    """Jenkins gives a library's name and version but no remote. One from the cache has no checkout at all."""
    version, name = library.version, f"/{library.name.lower()}"
    by_name = [c for c in recorded if any(normalised(remote).endswith(name) for remote in c.remotes)]
    by_version = [c for c in recorded if c.ref == version or (len(version) >= 7 and c.commit.startswith(version))]
    return [c for c in by_name if c in by_version] or [*by_name, *by_version]


def _of_remote(wanted: str, recorded: Sequence[_Recorded], loosely: Sequence[_Recorded]) -> list[Checkout]:
    """A variable that the build does not reveal may stand for anything, so such a remote is the second choice."""
    key = normalised(wanted)
    exact = [c.at(remote) for c in recorded for remote in c.remotes if normalised(remote) == key]
    unfilled = ((c, remote) for c in loosely for remote in c.remotes if _VARIABLE.search(remote))
    return exact or [
        c.at(_filled(wanted, {})) for c, r in unfilled if fnmatchcase(key, _VARIABLE.sub("*", normalised(r)))
    ]


def _only(checkouts: Sequence[Checkout]) -> Checkout:
    return checkouts[0] if len({checkout.commit for checkout in checkouts}) == 1 else Checkout()
