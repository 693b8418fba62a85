"""Making outside text safe to keep and to print: no terminal control, and a bounded size."""

import re

_CONSOLE_NOTE = r"\x1b\[8mha:[A-Za-z0-9+/=]*\x1b\[0m"
_ESCAPE = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
_INVISIBLE = re.compile(f"{_CONSOLE_NOTE}|{_ESCAPE}|{_CONTROL}")


def printable(text: str) -> str:
    return _INVISIBLE.sub("", text)


def clip(text: str, size: int) -> str:
    """At most `size` bytes of UTF-8. Redact first: half a secret is no longer recognised."""
    data = text.encode()
    return text if len(data) <= size else data[: size - len("…".encode())].decode(errors="ignore") + "…"


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
