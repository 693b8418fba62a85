"""Removing secrets from text as it enters. docs/evidence.md says what this cannot promise."""

import base64
import re
from collections.abc import Iterable
from typing import Any, TypeVar

from ariadne_triage.evidence.text import printable
from ariadne_triage.model.record import Record

MARK = "[REDACTED]"

R = TypeVar("R", bound=Record)

_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?:store|key)pass|secret(?:[_-]?key)?|token|credentials?|session[_-]?id|sonar\.login"
    r'|(?<![a-z])(?:psw|(?:sig|auth|pass)(?=["=]))|(?<=[_.;])(?:pass|pwd)|amz-signature'
    r"|(?:api|access|private|account|signing|encryption|client|master|license)[_-]?key(?:-data)?)"
)
_SUFFIX = r"(?:[_-][a-z0-9]{1,20}){0,3}"
_QUOTE = r"""\\?["']"""
_VALUE = r"""(?:\\"(?:[^"\\\n]|\\[^"\n])*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\S+)"""
# After a colon, these begin an error message: "get-token: not found", "unexpected token: < @ line 1".
_PROSE = (
    r"(?!(?:no|not|command|permission|access|connection|denied|unexpected|invalid|expired|missing|failed|unable|cannot"
    r"|could|is|line|\d{1,3}|\W)\s)"
)

# What the group `keep` holds stays, and the rest of the match goes.
_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?P<keep>)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\Z)",
        # A line from the body of a key whose first line was cut away. Digests have no capitals.
        r"(?m)(?P<keep>^[ \t]*)(?=\S*[A-Z])(?=\S*[a-z])[A-Za-z0-9+/]{64,76}={0,2}$",
        rf"(?i)(?P<keep>\b(?:authorization|cookie)(?:{_QUOTE})? ?[:=] ?(?:{_QUOTE})?){_PROSE}[^\s:=][^'\n]*",
        r"(?P<keep>\b[Bb]earer )(?=[A-Za-z]*[0-9._~+/=-])[A-Za-z0-9._~+/=-]{8,}",
        r"(?P<keep>://)(?:[^\s/]+|[^\s/:]+:(?!\d+/)\S{1,200}?)(?=@)",
        r"(?P<keep>hooks\.slack\.com/\w+/)\S+",
        r"""(?P<keep>\s(?:-u|--user)[ =]?["']?[^\s:]{1,100}:)(?!\d{1,5}(?:\s|$))\S+""",
        rf"(?P<keep>\b(?:login|sshpass)\b[^\n]{{0,200}}? -p ?|\b(?:mysql|mariadb)\w*\b[^\n]{{0,200}}? -p){_VALUE}",
        rf"(?i)(?P<keep>(?<![\w-])--?[\w.-]{{0,40}}?{_SECRET_NAME} +)(?!-){_VALUE}",
        rf"(?i)(?P<keep><[\w:.-]{{0,40}}?{_SECRET_NAME}>)[^<\n]+(?=</)",
        rf"(?i)(?P<keep>'[\w.-]{{0,60}}?{_SECRET_NAME}{_SUFFIX}=)[^'\n]+(?=')",  # How bash traces a value with spaces.
        rf"(?i)(?P<keep>{_SECRET_NAME}{_SUFFIX}(?:{_QUOTE})?[ \t]*(?:=>|:=|=(?!=))[ \t]*+)(?!\[REDACTED){_VALUE}",
        rf"(?i)(?P<keep>{_SECRET_NAME}{_SUFFIX}(?:{_QUOTE})?[ \t]*:(?![:=])[ \t]*+){_PROSE}{_VALUE}",
        r"(?P<keep>)(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        r"(?P<keep>)\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|sk-|[sr]k_live_|npm_(?!config|package))[\w-]{20,}",
        r"(?P<keep>)\b(?:(?:pypi-|hvs\.|sq[apu]_|dckr_pat_)[\w-]{20,}|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35})",
    )
)
# Ids and enumerations that code has already checked, and that later steps compare.
_VERBATIM = frozenset({"incident_id", "job", "source", "matched_by", "type", "classification"})
_SHORTEST_SECRET = 6


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        """`secrets` are Ariadne's own credentials, which are removed wherever they stand."""
        known = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
        self._known = [*known, *(form for secret in known for form in _base64_forms(secret))]

    def __call__(self, text: str) -> str:
        text = printable(text)
        for secret in self._known:
            text = text.replace(secret, MARK)
        for pattern in _PATTERNS:
            text = pattern.sub(rf"\g<keep>{MARK}", text)
        return text

    def record(self, record: R) -> R:
        """Every text in a record, however deep."""
        return record.model_copy(update={key: self._any(value) for key, value in record if key not in _VERBATIM})

    def _any(self, value: Any) -> Any:
        if isinstance(value, Record):
            return self.record(value)
        if isinstance(value, tuple):
            return tuple(map(self._any, value))
        return self(value) if type(value) is str else value


def _base64_forms(secret: str) -> list[str]:
    """Inside a longer text, such as `user:token`, a secret has one of three encodings, less their shared edges."""
    forms = []
    for shift, skip in enumerate((0, 2, 3)):
        data = bytes(shift) + secret.encode()
        forms.append(base64.b64encode(data).decode()[skip : len(data) * 4 // 3])
    return forms
