"""As much of PromQL as it takes to put a job's name into a query, and to find the series that the query reads."""

import json
import re

JOB = "$job"

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`"""
_NAME = r"[A-Za-z_:][\w:.]*+"
_MATCHERS = rf"""\{{(?:{_STRING}|[^}}"'`])*\}}"""
_STRING_OR_COMMENT = re.compile(rf"(?P<regex>[=!]~\s*)?(?P<string>{_STRING})|#.*")
_TOKEN = re.compile(
    rf"""{_STRING}
    | \[[^\]]*\]                                                           # a range
    | \d[\w.]*                                                             # a number or a duration
    | (?:by|without|on|ignoring|group_left|group_right)\s*\([^)]*\)        # names of labels
    | {_NAME}(?=\s*(?:\(|(?:by|without)\s*\())                             # a function or an aggregation
    | (?P<shift>offset\b|@)
    | (?:and|or|unless|bool|atan2|group_left|group_right|inf|nan|default|if|ifnot|limit|keep_metric_names)(?![\w:.])
    | (?P<selector>{_NAME}(?:\s*{_MATCHERS})?|{_MATCHERS})""",
    re.VERBOSE | re.IGNORECASE,
)


def checked(query: str) -> str:
    outside = _STRING_OR_COMMENT.sub(lambda m: m[0] if (m["string"] or '"')[0] != '"' else "", query)
    if JOB in outside:
        raise ValueError(f'{JOB} may stand only between double quotes, as in coverage{{jenkins_job="{JOB}"}}')
    return query


def for_job(query: str, job: str) -> str:
    """The name is escaped for the string that it stands in, and for a regular expression after `=~` or `!~`."""

    def fill(match: re.Match[str]) -> str:
        if not match["string"]:
            return ""
        name = json.dumps(re.escape(job) if match["regex"] else job, ensure_ascii=False)[1:-1]
        return re.sub(rf"\\.|{re.escape(JOB)}", lambda part: name if part[0] == JOB else part[0], match[0])

    return _STRING_OR_COMMENT.sub(fill, query).strip()


def selectors(query: str) -> list[str]:
    """None at all if the query shifts time, since their newest samples are then not the ones that it reads."""
    tokens = list(_TOKEN.finditer(query))
    if any(token["shift"] for token in tokens):
        return []
    return list(dict.fromkeys(token["selector"] for token in tokens if token["selector"]))
