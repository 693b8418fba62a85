"""Taking out of a line what differs between two showings of one failure. A change needs a new fingerprint version."""

import re
import string

from ariadne_triage.model.evidence import JenkinsEvidence

MAX_LINE = 400
_RARE_NUMBER = 10
"""From here on, a number that equals the build's is taken for it."""

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_UNIT = r"(?:[nµum]?s|m|h|sec(?:ond)?s?|millis(?:econds?)?|min(?:ute)?s?|h(?:ou)?rs?|days?|[kKMGT]i?B?|bytes?)"
_ZONE = r"(?:[AP]M|Z|[A-Z]{1,3}T|UTC|[+-]\d\d:?\d\d)\b"
_PATH = r"[^\s'\"`:,;()\[\]]"
_FILE = r"/(?!te?mp)[a-z_-]+(?:\.[a-z]+)*"

# In this order: each may leave what a later one takes.
_VARYING = [
    (re.compile(pattern), mark)
    for pattern, mark in (
        (r"^#\d+ (?:\d+\.\d+ )?|^\[gw\d+\] ", ""),
        (rf"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{{0,6}},? )?(?:\d\d?[ -]{_MONTH}[ -]|{_MONTH} +\d\d?,? )", "0 "),
        (
            rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T _])?\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: ?{_ZONE})*",
            "0",
        ),
        (r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "0"),
        (r"\b\d{1,3}(?:\.\d{1,3}){3}\b|\[[0-9a-fA-F:]*::?[0-9a-fA-F]*:[0-9a-fA-F:]*\]|\blocalhost\b", "0"),
        (r"(://[^\s?]*)\?(?!id=[\w.:-]+$)[^\s'\"]*", r"\1"),  # SonarQube names its project in the query.
        (r"\\+", "/"),
        (rf"(?:\b[A-Z]:)?(?:/{_PATH}*?)?/(?:workspaces?|ws)/(?:(?!/){_PATH})+/?", ""),
        (rf"(?:\b[A-Z]:)?(?:/{_PATH}*?)?/(?:tmp|Temp|var/folders)(?:/{_PATH}*?)??({_FILE})?(?!{_PATH})", r"TMP\1"),
        (r"(?:\b[A-Z]:)?/(?:(?:home|Users)/[\w.-]+|root)/", "~/"),
        (r"@\d+(?=[/@])|(?<=durable-)\w+|(?<=script\.sh)\.copy", ""),
        # Jenkins' own ways of naming an agent.
        (r"(Remote call (?:on|to)|Cannot contact|[Cc]onnection from) \S+", r"\1 0"),
        (r'\S+(?= (?:was deleted|was marked offline|is offline|seems to be removed))|(?<=Channel )"[^"]*"', "0"),
        (r"(?i)(agent|node|worker|slave|executor|runner|builder|host|vm|build|job)[-_]?\d+", r"\1"),
        (r"(?<=on endpoint )[a-z]+_[a-z]+|(?<=host id: )\S+", "0"),
        # Kubernetes makes up the ends of names from consonants and digits.
        (r"(?:-[bcdfghj-np-tv-xz0-9]{8,10})?(?:-[bcdfghj-np-tv-xz0-9]{5})+\b", "-0"),
        (r"\b0x[0-9a-fA-F]+\b|(?<![A-Za-z0-9])(?=[a-f]*\d|[a-f]{8})[0-9a-f]{6,}(?![A-Za-z0-9])", "0"),
        (rf"(?<![\w.])(?:\d+(?:[.,]\d+)? ?{_UNIT}(?![A-Za-z]) ?)+", "0 "),
    )
]
# Codes that look like ids. Their digits are hidden from all the rest, as characters of private use.
_LONG_CODE = re.compile(
    r"\bCVE-\d+-\d+|\b[A-Z]{3,5}-\d{4,5}\b|\b0x[8Cc][0-9A-Fa-f]{7}\b|\bERROR \d{4} \(\w{5}\)"
    r"|(?i:(?:code|errno)[ :=('\"]{1,4}-?\d{4,10}|sqlstate[ :=(\['\"]{1,4}\w{5})\b"
)
_HIDDEN = {ord(digit): 0xE000 + int(digit, 16) + 16 * digit.isupper() for digit in string.hexdigits}
_SHOWN = {hidden: digit for digit, hidden in _HIDDEN.items()}
# The numbers that tell one failure from another: codes, versions, and the short ends of names such as `test_step2`.
_NUMBER = re.compile(
    r"(\b[A-Z]{1,5}\d{3,5}\b|(?<=[a-zA-Z_])\d{1,3}(?!\d)(?:\.\d+)*|(?:[=@~^]|\d+\.)\d+(?:\.\d+)+"
    r"|(?i:code|status|version|errno|signal|error|http(?:/[\d.]+)?|returned|response)(?: is)?"
    r"[ :=('\"]{1,4}-?\d{1,3}\b(?![.:]\d)"
    r"|(?<![\w.-])[a-z][a-z_-]*:\d\d?(?:\.\d+)*(?![\d:])"  # An image's tag.
    r"|(?<![:\d])[45]\d\d (?=[A-Z][a-z]+)|curl: \(\d+\))"
    r"|\d+(?:[.,:]\d+)*"
)
_NO_ANSWER = re.compile(
    r"(?i)timed out|ETIMEDOUT|connection reset|ECONNRESET|socket hang up|EAI_AGAIN|temporary failure"
    r"|\b(?:429|50[234])\b"
)
_FETCHED = re.compile(
    r"(://[^\s/]+)/\S*\.(?:t?gz|xz|zip|whl|jar|pom|deb|rpm|apk|gem|crate)\b|(?<=transfer artifact )\S+"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9]{8,}")
_ZEROS = re.compile(r"\b0(?:[-/:., ]+0\b)+")


def normalised(line: str, build: JenkinsEvidence) -> str:
    text = _without_own_names(line[: 4 * MAX_LINE].strip(), build)
    text = _LONG_CODE.sub(lambda code: code[0].translate(_HIDDEN), text)
    if _NO_ANSWER.search(text):  # Which file was being fetched when a server went away is chance.
        text = _FETCHED.sub(r"\1", text)
    for pattern, mark in _VARYING:
        text = pattern.sub(mark, text)
    text = _LONG_WORD.sub(lambda word: "0" if _is_made_up(word[0]) else word[0], text)
    text = _NUMBER.sub(lambda number: number[1] or "0", text)
    return " ".join(_ZEROS.sub("0", text).translate(_SHOWN).split())[:MAX_LINE]


def _without_own_names(text: str, build: JenkinsEvidence) -> str:
    """Builds put their number and branch in tags and versions. A job in a folder has a workspace of several parts."""
    text = text.replace(f"workspace/{build.job}", "workspace/job")
    if build.branch:
        branch = re.sub(r"\W", ".", build.branch.removeprefix("origin/"))
        text = re.sub(rf"(?i)(?:(?<=\w:)|(?<=origin/)){branch}\b", "BRANCH", text)
    after = "[:._-]" if build.build >= _RARE_NUMBER else ":"
    return re.sub(rf"(?<=\w{after}){build.build}\b(?!\.\d)", "0000", text)


def _is_made_up(word: str) -> bool:
    """`x7k2m9qp` is, and `testMd5ToBase64` is not."""
    numbers = len(re.findall(r"\d+", word))
    if numbers >= 4 or re.fullmatch(r"[a-z0-9]{25}", word):  # The length of Docker's ids.
        return True
    return numbers >= 2 and not re.search(r"[a-z]{6}|[a-z]{2}[A-Z][a-z]|[A-Z][a-z]{3}", word)
