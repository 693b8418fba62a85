"""Taking out of outside text whatever a model could mistake for the voice of its user or its own template.

This lowers the odds that a log is obeyed. What makes it harmless if it is, is the gate.
"""

import html
import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

import re2

REMOVED = "(marker removed)"

_NOTHING = "\0"
_ESCAPE = re.compile(
    r"(?<!\\)\\++(?:(?-i:U)([0-9a-f]{8})|u\{([0-9a-f]{1,6})\}|u([0-9a-f]{4})|x([0-9a-f]{2}))"
    r"|%(?:25)*([0-7][0-9a-f])|(?:%[89a-f][0-9a-f]){2,4}|&(?:amp;)*#?\w{2,16};",
    re.IGNORECASE,
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LATIN_NAME = re.compile(r"LATIN .*(?:LETTER|CAPITAL) ([A-Z])(?: WITH .*)?|REGIONAL INDICATOR SYMBOL LETTER ([A-Z])")
# Cyrillic, Greek, Armenian, Cherokee and signs, which no normal form maps to the ASCII that they look like.
_LOOK_ALIKES = {
    "a": "\u0410\u0430\u0391\u03b1\u0251\u13aa",
    "b": "\u0412\u0432\u042c\u044c\u0392\u03b2\u13f4",
    "d": "\u0500\u0501\u13a0",
    "e": "\u0415\u0435\u0404\u0454\u0395\u03b5\u13ac",
    "f": "\u03dc\u03dd\u0492\u0493",
    "g": "\u050c\u050d\u0261\u0581\u13c0",
    "i": "\u0406\u0456\u0399\u03b9\u0131",
    "m": "\u041c\u043c\u039c\u13b7",
    "n": "\u039d\u03b7\u043f\u0578",
    "o": "\u041e\u043e\u039f\u03bf\u03c3\u0555\u0585",
    "r": "\u0433\u13a1\u13d2",
    "s": "\u0405\u0455\u054f\u13da\u00df\u1e9e",
    "t": "\u0422\u0442\u03a4\u03c4\u13a2",
    "u": "\u03c5\u03bc\u054d\u057d\u222a",
    "y": "\u0423\u0443\u03a5",
    "|": "\u2223\u2502\u01c0\u00a6",
    "<": "\u2039\u3008\u27e8",
    ">": "\u203a\u3009\u27e9",
}
_ALIKE = {other: plain for plain, others in _LOOK_ALIKES.items() for other in others}
_SPELT = {"o": "[o0]", "a": "[a4@]", "e": "[e3]", "s": "[s5$]", "t": "[t7]", "b": "[b8]", "g": "[g69]"}
_BETWEEN = r"(?:\\[nrtfv]|[^a-z])*"

# Hermes' prompt gives a user's authority to the first, and writes notes of its own under the others.
_PHRASE = "outofbandusermes?sage"
_NOTES = ("[system:", "[system note:", "[important:", "[context summary]:", "[context compaction")
_SQUARE = ("inst", "system_prompt", "available_tools", "tool_calls", "tool_results", "gmask")
_ANGLED = (
    *("s", "bos", "eos", "sop", "sys", "start_of_turn", "end_of_turn", "think", "memory-context"),
    *("tool_call", "tool_response", "extra_id_0", "extra_id_1"),
)


def quoted(text: str) -> str:
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _visible(found[0]), text)
    pieces, done = list[str](), 0
    for found in _markers().finditer(_folded(text).encode()):
        pieces += [text[done : found.start()], REMOVED]
        done = found.end()
    return "".join([*pieces, text[done:]])


def _folded(text: str) -> str:
    """What a reader would take the text for, in lower-case ASCII, with every character in its place."""
    text = _ESCAPE.sub(lambda found: _plain(_unescaped(found)).ljust(len(found[0]), _NOTHING), text)
    return _NOT_ASCII.sub(lambda found: _plain(found[0]), text).lower()


def _unescaped(found: re.Match[str]) -> str:
    if digits := next(filter(None, found.groups()), None):
        return chr(min(int(digits, 16), 0x10FFFF))
    if found[0].startswith("%"):
        return bytes.fromhex(found[0].replace("%", "")).decode(errors="replace")[0]
    return html.unescape(found[0].replace("amp;", ""))[:1] or _NOTHING


@lru_cache(4096)
def _visible(character: str) -> str:
    """Zero-width and tag characters are read by a model and by no person. A separator would end the bundle's line."""
    category = unicodedata.category(character)
    return "" if category in ("Cf", "Cs") else " " if category in ("Zl", "Zp", "Cc") else character


@lru_cache(4096)
def _plain(character: str) -> str:
    if unicodedata.category(character) in ("Cf", "Mn", "Me"):
        return _NOTHING
    base = unicodedata.normalize("NFKD", character)[0]
    if base.isascii() or base in _ALIKE:
        return _ALIKE.get(base, base)
    latin = _LATIN_NAME.search(unicodedata.name(base, ""))
    return (latin[1] or latin[2]) if latin else "~"


@cache
def _markers() -> Any:
    """RE2, since a separator can also be read as a letter, which would make a backtracking engine crawl."""

    def literal(text: str) -> str:
        return r"\x00*".join(map(re.escape, text)) + r"\x00*"

    def tag(left: str, names: tuple[str, ...], right: str) -> str:
        return f"{literal(left)}(?:{literal('/')})?(?:{'|'.join(map(literal, names))}){literal(right)}"

    letters = (_SPELT.get(letter, letter) + mark for letter, mark in re.findall(r"(\w)(\??)", _PHRASE))
    name = r"(?:\x00*[\w~/.:-]){1,40}\x00*"
    forms = (
        _BETWEEN.join(letters) + r"\x00*",
        *(literal(note) + r"\s" if note.endswith(":") else literal(note) for note in _NOTES),
        rf"<\x00*\| ?{name} ?\|\x00*>\x00*|<\x00*\|{name}>\x00*|<{name}\|\x00*>\x00*",
        tag("[", _SQUARE, "]"),
        tag("<", _ANGLED, ">"),
    )
    return re2.compile("|".join(forms).encode())
