import pytest

from ariadne_triage.clients.jenkins.checkouts import Checkout, normalised, own_checkout
from ariadne_triage.clients.jenkins.replies import Build

APP, LIBRARY = "https://git.example/team/app.git", "https://git.example/team/pipelines.git"


def git(commit, remote=APP, ref="refs/remotes/origin/main"):
    return {"lastBuiltRevision": {"SHA1": commit, "branch": [{"name": ref}]}, "remoteUrls": [remote]}


def library(name="shared", version="main"):
    return {"_class": "x.LibrariesAction", "libraries": [{"name": name, "version": version}]}


def branch(name, **revision):
    return {"_class": "x.SCMRevisionAction", "revision": {"head": {"name": name}, **revision}}


def chosen(actions, repository=None):
    state = {"number": 1, "building": False, "result": "FAILURE", "timestamp": 1, "duration": 1}
    return own_checkout(Build.model_validate({**state, "actions": actions}), repository)


@pytest.mark.parametrize(
    "remote",
    [
        "git@git.example:team/app.git",
        "git.example:/team/app",
        "ssh://git@git.example:7999/team/app.git",
        "https://ci:p@ss@Git.Example:8443/scm/Team/app.git/",
    ],
)
def test_a_repositorys_addresses_are_one(remote):
    assert normalised(remote) == normalised(APP) != normalised(LIBRARY)


CASES = {
    "library first": ([library(), git("lib", LIBRARY, "main"), git("own")], None, "own"),
    "library loaded later": ([library(), git("own"), git("lib", LIBRARY, "main")], None, "own"),
    "library known by name": ([library("pipelines"), git("own"), git("lib", LIBRARY)], None, "own"),
    "library pinned": ([library(version="abcdef1"), git("own"), git("abcdef12", LIBRARY, "detached")], None, "own"),
    "library cached": ([library(version="v2"), git("own")], None, "own"),
    "library cached, or not": ([library(), git("own"), git("tool", LIBRARY, "origin/master")], None, None),
    "library named as the job's repository": ([library("app"), git("lib", LIBRARY, "main"), git("own")], None, None),
    "library alone": ([library(), git("lib", LIBRARY, "main")], None, None),
    "library alike": ([library(), git("lib", LIBRARY), git("own")], None, None),
    "library alike, and named": ([library(), git("own"), git("lib", LIBRARY)], "git@git.example:team/app", "own"),
    "library in the same repository": ([library(version="ci"), git("lib", APP, "ci"), git("own")], APP, "own"),
    "two repositories": ([git("own"), git("tool", LIBRARY)], None, None),
    "twice the same": ([git("own"), git("own")], None, "own"),
    "two commits of the one named": ([git("one"), git("two")], APP, None),
    "the one named is missing": ([git("tool", LIBRARY)], APP, None),
    "variables": ([git("tool", LIBRARY), git("own", "git@git.example:${ORG}/$NAME.git")], APP, "own"),
    "variables on another host": ([git("own", "git@far.example:$ORG/$NAME.git")], APP, None),
    "branch before checkout": ([branch("main", hash="own"), library(), git("lib", LIBRARY, "main")], APP, "own"),
    "pull request": ([branch("PR-7", pullHash="own"), git("merge", ref="PR-7")], APP, "own"),
    "branch of another repository": ([branch("main", hash="ci"), git("ci", LIBRARY), git("own")], APP, "own"),
}


@pytest.mark.parametrize(("actions", "repository", "commit"), CASES.values(), ids=CASES)
def test_the_commit_is_the_jobs_own_or_unknown(actions, repository, commit):
    assert chosen(actions, repository).commit == commit


def test_the_remote_has_its_parameters_and_no_credentials():
    actions = [
        {"parameters": [{"name": "ORG", "value": "team"}]},
        git("own", "https://ci:hunter2@git.example/$ORG/app.git"),
    ]
    assert chosen(actions) == Checkout("own", "main", APP)


def test_a_branch_does_not_take_its_librarys_remote():
    assert chosen([branch("main", hash="own"), library(), git("lib", LIBRARY, "main")]) == Checkout("own", "main", None)
