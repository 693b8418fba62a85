"""Whether a curl or a wget that failed was a download. They have the same words for a probe of the build's own work."""

import re
from collections.abc import Sequence

# The echo of sh, of a batch file, and of an image builder. make prints the bare command.
_ECHO = re.compile(
    r"^(?:\++ |[A-Za-z]:\\[^>]*> ?|(?:(?:> )?\[[^\]]*\]|Step \d+/\d+ :|STEP \d+/\d+:|INFO\[\d+\]) +RUN (?:--\S+ )*)"
)
# What the two print as they work. After any other line, an unseen command may have been the one that failed.
_PROGRESS = re.compile(
    r"$|% Total |Dload +Upload|\d[\d.kMG :-]*$|curl: \(\d+\) |Warning: |---> Running in |\d+K[ .]"
    r"|(?:--\S+ \S+-- +)?https?://\S+$|Resolving \S+ \(|Connecting to |Reusing existing |(?:HTTP|Proxy) request sent"
    r"|Location: |Length: |Saving to: |Retrying\.$|\(try: *\d+\)"
)
_FETCH = re.compile(r"(?:(?:sudo|env|time|timeout \S+|\w+=\S*) )*(?:\S*[/\\])?(curl|wget)(?:\.exe)? ")
_MAY_FETCH = re.compile(r"\b(?:curl|wget)\b.*://|^(?:\./|make\b|(?:ba)?sh +[^-\s])|^\S+\.(?:sh|bat|cmd)\b")
_URL = re.compile(r"\b(?:https?|ftp)://(?:[^/\s]*@)?([^/:\s]*)(?::\d+)?([^\s?#]*)")
_PUBLIC_NAME = re.compile(r"(?i)(?:[\w-]+\.)+[a-z]{2,}")
_DEPLOYED = re.compile(
    r"(?i)\.(?:svc|local|localhost|test|nip\.io|sslip\.io)$|\.svc\."
    r"|(?:^|[.-])(?:staging|stage|preview|review|canary|qa|uat|pr-?\d+)[.-]"
)
_PACKAGE = re.compile(r"(?i)\.(?:tar|t[gbx]z2?|gz|bz2|xz|zst|zip|7z|[jw]ar|whl|gem|deb|rpm|apk|msi|exe|dmg|pkg|nupkg)$")
_PIPED = re.compile(r"\| *(?:sudo (?:-\S+ )*)?(?:(?:ba|z)?sh|tar)\b")
# A test saves a page too, to look into it. So a file counts only if its address is like that of a release.
_RELEASED = re.compile(r"(?i)\d\.\d|/(?:releases?|downloads?|dist|bin)/|\.(?:sh|ps1|py|asc|gpg|key|pem)$")
_API = re.compile(r"/(?:api|graphql)\b")
# The flags with which each writes, or asks only for a status.
_NO_DOWNLOAD = {
    "curl": re.compile(
        r" (?:-[a-zA-Z#]*?X|--request[ =]) *+(?!GET\b)| -[fsSLkvgiNOJ#\d]*[dFTIw]"
        r"| --(?:data|form|json|upload-file|head\b|write-out)"
    ),
    "wget": re.compile(r" --(?:post-|body-|spider|method[ =](?!GET\b))"),
}
_OUTPUT = {
    "curl": re.compile(r" (?:-[fsSLkv#]*o *|--output[ =]|> *)(\S+)"),
    "wget": re.compile(r" (?:-[qcnv]*O *|--output-document[ =]|> *)(\S+)"),
}
_REMOTE_NAME = re.compile(r" (?:-[fsSLkvJ#]*O|--remote-name)")


def is_download(earlier: Sequence[str]) -> bool:
    """`earlier` is the lines before the fault. Unless they show its command whole, it is taken for a probe."""
    line = next((line for line in reversed(earlier) if not _PROGRESS.match(line)), "")
    command = re.sub(r"['\"]|:$", "", _ECHO.sub("", line))
    parts = [part.strip(" (") for part in re.split(r"&&|\|\||;| & ", command)]
    fetches = [(found[1], part) for part in parts if (found := _FETCH.match(part))]
    unseen = "…" in line or any(_MAY_FETCH.search(part) for part in parts if not _FETCH.match(part))
    return bool(fetches) and not unseen and all(_downloads(tool, part) for tool, part in fetches)


def _downloads(tool: str, command: str) -> bool:
    fetch = command.partition("|")[0]
    urls = _URL.findall(fetch)
    if not urls or _NO_DOWNLOAD[tool].search(fetch):
        return False
    if not all(_PUBLIC_NAME.fullmatch(host) and not _DEPLOYED.search(host) for host, _ in urls):
        return False
    paths, files = [path for _, path in urls], _OUTPUT[tool].findall(fetch)
    if any(file.lower() in ("/dev/null", "nul") for file in files):
        return False
    if all(map(_PACKAGE.search, paths)) or _PIPED.search(command):
        return True
    saved = any(file != "-" for file in files) or bool(tool == "curl" and _REMOTE_NAME.search(fetch))
    released = any(map(_PACKAGE.search, files)) or all(map(_RELEASED.search, paths))
    return saved and released and not any(map(_API.search, paths))
