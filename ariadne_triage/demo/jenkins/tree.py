"""The `tree=` parameter: `a,b[c,d]{M,N}`."""

import re
from typing import NamedTuple

_FIELD = re.compile(r"[\w*]+")
_RANGE = re.compile(r"\{(\d*)(,?)(\d*)\}")


class Selection(NamedTuple):
    fields: dict[str, "Selection"]
    part: slice


def parse(text: str) -> Selection:
    """Raises ValueError on bad syntax."""
    fields, rest = _fields(text)
    if rest:
        raise ValueError(f"unexpected {rest!r}")
    return Selection(fields, slice(None))


def prune(value: object, selection: Selection) -> object:
    """Unknown fields are ignored in silence, and `_class` is sent unasked."""
    if isinstance(value, list):
        return [prune(item, selection) for item in value[selection.part]]
    if not isinstance(value, dict):
        return value
    asked = {name: selection.fields.get(name, selection.fields.get("*")) for name in value}
    return {
        name: prune(value[name], sub) if sub else value[name] for name, sub in asked.items() if sub or name == "_class"
    }


def _fields(text: str) -> tuple[dict[str, Selection], str]:
    fields = {}
    while True:
        name = _FIELD.match(text)
        if not name:
            raise ValueError(f"a name was expected at {text!r}")
        inner: dict[str, Selection] = {}
        text, part = text[name.end() :], slice(None)
        if text.startswith("["):
            inner, text = _fields(text[1:])
            if not text.startswith("]"):
                raise ValueError("a ] is missing")
            text = text[1:]
        if span := _RANGE.match(text):
            start = int(span[1] or 0)
            part = slice(start, int(span[3]) if span[3] else None if span[2] else start + 1)
            text = text[span.end() :]
        fields[name[0]] = Selection(inner, part)
        if not text.startswith(","):
            return fields, text
        text = text[1:]
