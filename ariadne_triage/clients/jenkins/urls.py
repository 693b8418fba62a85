"""Between a job's full name and its URL."""

import re
from urllib.parse import quote, unquote

from ariadne_triage.errors import InputError
from ariadne_triage.model.identity import BuildRef

_BUILD_URL = re.compile(
    r"(?P<base>[^?#]+?)(?:/(?:me/my-views/)?view/[^/]+)*"
    r"(?P<jobs>/job/[^/?#]+(?:(?:/view/[^/?#]+)*/job/[^/?#]+)*)/(?P<number>[0-9]+)(?:[/?#].*)?"
)


def job_path(job: str) -> str:
    """A branch's name is already escaped (`feature%2Fx`), and the URL escapes it again."""
    return "/".join("job/" + quote(part, safe="!$&'()*+,=@") for part in job.split("/"))


def build_path(ref: BuildRef) -> str:
    return f"{job_path(ref.job)}/{ref.number}"


def split_build_url(url: str) -> tuple[str, BuildRef]:
    """The Jenkins and the build that a URL from a browser names, whichever page of the build it shows."""
    match = _BUILD_URL.fullmatch(url)
    if not match:
        raise InputError("that URL names no Jenkins build: it should look like https://HOST/job/NAME/42/")
    pairs = re.findall(r"/(job|view)/([^/]+)", match["jobs"])
    names = [unquote(name).replace("/", "%2F") for kind, name in pairs if kind == "job"]
    return match["base"], BuildRef.parse("/".join([*names, match["number"]]))


def is_url_of(job: str, url: str) -> bool:
    """Jenkins writes its own root URL into links, and that need not be the address that we use."""
    try:
        return split_build_url(f"{url.rstrip('/')}/1")[1].job == job
    except InputError:
        return False
