"""Reading JSON that may be larger than memory, by keeping only the keys that are wanted."""

from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ariadne_triage.errors import BadReplyError

_MAX_VALUE_BYTES = 4 * 1024 * 1024
_MAX_HELD_BYTES = 48 * 1024 * 1024
_MAX_DEPTH = 200
_SLICE_BYTES = 32 * 1024
# What a value takes in memory, roughly. An object in a list takes more, since it becomes a record.
_BYTES_PER_VALUE, _BYTES_PER_RECORD = 150, 1000


class Piece(NamedTuple):
    key: str
    """The key of the list that it stood in, or nothing for the whole document, which comes last."""
    value: Any
    root: Any
    """The document, as far as it has been read."""


def pieces(chunks: Iterable[bytes], keys: Container[str], streamed: Container[str] = ()) -> Iterator[Piece]:
    """Keys are put in lower case. The items of a list under a `streamed` key are handed over and not kept."""
    top: list[Any] = []
    opened: list[tuple[Any, str, int]] = []
    into: Any = top
    key, held, skipping = "", 0, 0
    for event, value in _events(chunks):
        opens = event in ("start_map", "start_array")
        if event == "map_key":
            key = value.lower()
        elif event in ("end_map", "end_array"):
            if skipping:
                skipping -= 1
                continue
            into, _, held_before = opened.pop()
            if opened and opened[-1][1] in streamed and type(into) is list:
                held = held_before
                yield Piece(opened[-1][1], into.pop(), top[0])
        elif skipping or (type(into) is dict and key not in keys):
            skipping += opens
        elif value is not None or opens:
            item = ({} if event == "start_map" else []) if opens else value
            parent = into
            if type(parent) is dict:
                parent[key] = item
            else:
                parent.append(item)
            if opens:
                opened.append((parent, key if type(parent) is dict else "", held))
                into = item
            held += _BYTES_PER_VALUE + (item.__sizeof__() if event == "string" else 0)
            held += _BYTES_PER_RECORD * (type(parent) is list)
            if held > _MAX_HELD_BYTES or len(opened) > _MAX_DEPTH:
                raise BadReplyError("it holds more than can be read in bounded memory")
    yield Piece("", top[0] if top else None, None)


def _events(chunks: Iterable[bytes]) -> Iterator[tuple[str, Any]]:
    import ijson

    events = ijson.sendable_list()
    parser, pending = ijson.basic_parse_coro(events, use_float=True), 0
    try:
        for chunk in chunks:
            for start in range(0, len(chunk), _SLICE_BYTES):
                piece = chunk[start : start + _SLICE_BYTES]
                parser.send(piece)
                pending = 0 if events else pending + len(piece)
                if pending > _MAX_VALUE_BYTES:
                    raise BadReplyError(f"it holds a value of over {_MAX_VALUE_BYTES // 1024**2} MiB")
                yield from events
                events.clear()
        parser.close()
        yield from events
    except (ijson.JSONError, ValueError) as error:
        cut = "premature EOF" in str(error) or "Incomplete" in str(error)
        raise BadReplyError("its JSON is cut short" if cut else "it is not well-formed JSON") from error
    finally:
        with suppress(ijson.JSONError, ValueError):  # Closing in the middle of a document is an error to the parser.
            parser.close()
