"""A build's archived files."""

import time
from collections.abc import Generator
from urllib.parse import quote

import httpx

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import JenkinsReply
from ariadne_triage.clients.jenkins.urls import build_path
from ariadne_triage.errors import RefusedError, TemporaryError
from ariadne_triage.model.identity import BuildRef

MAX_LISTED = 20_000
_REDIRECTS = (301, 302, 303, 307, 308)


class _Artifact(JenkinsReply):
    relative_path: str


class _Listing(JenkinsReply):
    artifacts: tuple[_Artifact, ...] = ()


def list_artifacts(jenkins: Jenkins, ref: BuildRef) -> list[str]:
    tree = f"artifacts[relativePath]{{,{MAX_LISTED}}}"
    listing = jenkins.service.parse(_Listing, "GET", f"{build_path(ref)}/api/json", params={"tree": tree})
    return [artifact.relative_path for artifact in listing.artifacts]


def read_artifact(jenkins: Jenkins, ref: BuildRef, path: str, deadline: float) -> Generator[bytes, None, None]:
    """`deadline` is a time of the monotonic clock."""
    if {"", ".", ".."} & set(path.split("/")):
        raise RefusedError("its path leads out of the build's artifacts")
    url = f"{build_path(ref)}/artifact/{quote(path, errors='replace')}"
    timeout = httpx.Timeout(max(deadline - time.monotonic(), 0.1))
    plain = {"Accept-Encoding": "identity"}  # One compressed chunk can unpack to a thousand times its size.
    with jenkins.service.stream("GET", url, accept=_REDIRECTS, headers=plain, timeout=timeout) as response:
        if response.status_code in _REDIRECTS:  # The address is not recorded, since it is often a signed one.
            raise RefusedError("Jenkins redirects to another address, such as external storage, which is not followed")
        for chunk in response.iter_bytes():
            if time.monotonic() > deadline:
                raise TemporaryError("the time for reading artifacts ran out")
            yield chunk
