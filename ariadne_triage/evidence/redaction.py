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
    r"(?:pass(?:word|wd|phrase)|[_.-]pass|[_.-]pwd|_psw|secret(?:[_-]?key)?|token|credentials?|session[_-]?id"
    r"|(?:api|access|private|account|signing)[_-]?key|sonar\.login|_auth)"
)
_ASSIGNED = r"""\\?["']?[ \t]*(?:=>|:=|[:=](?![:=]))[ \t]*"""
_VALUE = r"""(?:\\"(?:[^"\\\n]|\\[^"\n])*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\S+)"""

# What the group `keep` holds stays, and the rest of the match goes.
_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?P<keep>)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\Z)",
        # A line from the body of a key whose first line was cut away. Digests have no capitals.
        r"(?m)(?P<keep>^[ \t]*)(?=\S*[A-Z])(?=\S*[a-z])[A-Za-z0-9+/]{64,76}={0,2}$",
        r"""(?i)(?P<keep>\b(?:authorization|cookie)\\?["']?\s?[:=]\s?\\?["']?)[^\s:=][^'\n]*""",
        r"(?P<keep>\b[Bb]earer )(?=[A-Za-z]*[0-9._~+/=-])[A-Za-z0-9._~+/=-]{8,}",
        r"(?P<keep>://)[^\s/]+(?=@)",
        r"""(?P<keep>\s(?:-u|--user)[ =]?["']?[A-Za-z][^\s:]{0,100}:)\S+""",
        r"(?P<keep>\blogin\b[^\n]{0,200}? -p ?)" + _VALUE,
        rf"(?i)(?P<keep>(?<![\w-])--?[\w.-]{{0,40}}?{_SECRET_NAME} +)(?!-){_VALUE}",
        # A parser's "unexpected token: <" and a failed "fetch oauth token: …" are causes, not secrets.
        rf"""(?i)(?P<keep>(?:(?<![a-z] )|(?!token: )){_SECRET_NAME}{_ASSIGNED}){_VALUE}""",
        r"(?P<keep>)(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        r"(?P<keep>)\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|sk-|npm_|pypi-|hvs\.|sq[apu]_|dckr_pat_)[\w-]{20,}",
        r"(?P<keep>)\b(?:A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35})",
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
