"""Hiding a secret that an earlier line announces, while that line is in view. The excerpt may cut between the two."""

import re
from itertools import chain

from ariadne_triage.evidence.redaction import MARK
from ariadne_triage.evidence.secrets import names, pairs

_OTHER_LINES_IN_A_KEY = 6  # Its headers, or another branch's output. An error may also just quote a key's first line.
_KEY_BEGIN = re.compile(rb"BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File")
_KEY_END = re.compile(rb"-END | END SSH2|Private-MAC")
_KEY_BODY = re.compile(rb"(?<![^\s'\"])(?:[A-Za-z0-9+/]{16,}+={0,2}|[A-Za-z0-9+/]++={1,2})(?=(?:\\n)?['\",+ \\]{0,4}$)")
_LAST_OF_BODY = re.compile(rb"(?<![^\s'\"])(?:[A-Za-z0-9+/]{4}){1,3}(?=(?:\\n)?['\",+ \\]{0,4}$)")

_BLOCK_SCALAR = re.compile(rb": [|>][+-]?\n( +)[^\n]*(?:\n\1[^\n]*){0,100}")
_SIGN = re.compile(rb': (?:[|>][+-]?(?![^\n])|(?<=value: )|(?<=value": ))')
_CARRIED_BYTES = 8192
_HIDDEN = MARK.encode()


class Hider:
    def __init__(self) -> None:
        self._key_lines_left = 0
        self._in_key_body = False
        self._before = b""

    def hide(self, data: bytes) -> bytes:
        if self._key_lines_left or b"PRIVATE KEY" in data or b"PuTTY-" in data:
            data = b"\n".join([b"", *map(self._without_key, data.split(b"\n")[1:])])
        before, self._before = self._before, data[max(data.find(b"\n", -_CARRIED_BYTES), 0) :]
        if not (_SIGN.search(data) or _SIGN.search(before)):
            return data
        hidden = _BLOCK_SCALAR.sub(_without_scalar, _without_variables(before + data))
        return b"\n" + hidden.split(b"\n", before.count(b"\n") + 1)[-1]

    def _without_key(self, row: bytes) -> bytes:
        if (b"PRIVATE KEY" in row or b"PuTTY-" in row) and (begun := _KEY_BEGIN.search(row)):
            is_whole = _KEY_END.search(row, begun.end())  # The Redactor sees both ends of such a key.
            self._key_lines_left, self._in_key_body = 0 if is_whole else _OTHER_LINES_IN_A_KEY, False
            return row
        if not self._key_lines_left:
            return row
        hidden, is_body = _KEY_BODY.subn(_HIDDEN, row)
        follows_body, self._in_key_body = self._in_key_body, bool(is_body)
        self._key_lines_left = _OTHER_LINES_IN_A_KEY if is_body else self._key_lines_left - 1
        if _KEY_END.search(row):
            self._key_lines_left = 0
        return _LAST_OF_BODY.sub(_HIDDEN, row) if follows_body and not is_body else hidden


def _without_variables(data: bytes) -> bytes:
    """A pod's environment, as the Kubernetes plugin prints it for every agent."""
    text = data.decode("latin-1")  # This keeps every position.
    edges = [0, *chain.from_iterable(pairs.variables(text, text.lower())), len(data)]
    return _HIDDEN.join(data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _without_scalar(scalar: re.Match[bytes]) -> bytes:
    name = scalar.string[max(0, scalar.start() - 60) : scalar.start()].split()[-1:]
    if not (name and names.is_secret_variable(name[0].decode("latin-1").strip("\"'"))):
        return scalar[0]
    return scalar[0].partition(b"\n")[0] + (b"\n" + scalar[1] + _HIDDEN) * scalar[0].count(b"\n")
