"""Runners copy a test's text into their XML, also the characters that XML forbids, raw or as references."""

import re
import sys
from collections.abc import Iterable, Iterator

ESCAPE_STAND_IN = "\ue01b"
"""Carries a terminal's escape through the parser, so that the whole sequence can be removed later."""

_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Java and JavaScript may write an emoji as the two halves that it has in UTF-16.
_FIRST_HALF = r"&#(?:x0{0,12}[dD][89abAB][0-9a-fA-F]{2}|0{0,11}(?:5529[6-9]|55[3-9]\d\d|56[0-2]\d\d|563[01]\d));"
_SECOND_HALF = (
    r"&#(?:x0{0,12}[dD][c-fC-F][0-9a-fA-F]{2}|0{0,11}(?:563[2-9]\d|56[4-9]\d\d|57[0-2]\d\d|573[0-3]\d|5734[0-3]));"
)
_PAIR = re.compile(_FIRST_HALF + _SECOND_HALF)
_REFERENCE = re.compile(r"&#(?!1[03];|3[49];)(?:x[0-9a-fA-F]{1,16}|[0-9]{1,16});")
_UNFINISHED = re.compile(rf"(?:{_FIRST_HALF})?(?:&#?\w{{0,17}})?\Z")
_LONGEST_UNFINISHED = 40


def legal(texts: Iterable[str]) -> Iterator[bytes]:
    rest = ""
    for piece in texts:
        text = rest + piece
        unfinished = _UNFINISHED.search(text, max(len(text) - _LONGEST_UNFINISHED, 0))
        rest = unfinished[0] if unfinished else ""
        yield _mended(text.removesuffix(rest))
    yield _mended(rest)


def _mended(text: str) -> bytes:
    return _REFERENCE.sub(_legal_reference, _PAIR.sub(_joined, _without_forbidden(text))).encode()


def _without_forbidden(text: str) -> str:
    return _FORBIDDEN.sub("", text.replace("\x1b", ESCAPE_STAND_IN))


def _joined(pair: re.Match[str]) -> str:
    halves = "".join(chr(_code(half)) for half in _REFERENCE.findall(pair[0]))
    return halves.encode("utf-16", "surrogatepass").decode("utf-16")


def _legal_reference(reference: re.Match[str]) -> str:
    code = _code(reference[0])
    if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode:
        return "\ufffd"
    return _without_forbidden(chr(code)) if _FORBIDDEN.match(chr(code)) else reference[0]


def _code(reference: str) -> int:
    return int(reference[3:-1], 16) if reference.startswith("&#x") else int(reference[2:-1])
