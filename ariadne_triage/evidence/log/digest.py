"""A bounded memory of one stretch of output. Most stretches are never asked about, so small ones wait unread."""

import re
from itertools import chain, islice, zip_longest

from ariadne_triage.evidence.log.alarms import alarms_in
from ariadne_triage.evidence.log.kinds import ASSERTING, HINTING, kind_of
from ariadne_triage.evidence.log.piece import Line, Piece, line_of, shape
from ariadne_triage.evidence.log.sieve import Sieve
from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.model.signature import is_echo

ENDING_LINES = 40
_SIGNATURE_LINES = 5
_CAUSES, _NAMED = 8, 4
_SEQUEL_LINES = 3
_LARGE_PIECE_BYTES = 32 * 1024
_WAITING_BYTES, _PIECE_OVERHEAD_BYTES = 256 * 1024, 200
_MAX_PADDING_LINES = 1000

_FRAME = re.compile(r"\s*(?:at [\w$.<>/\[\] @-]+\(.*\)|\.\.\. \d+ (?:more|common frames omitted))")
_ECHOES = (b"\n+ ", b"\n++ ")


def is_noise(text: str) -> bool:
    return not text or bool(_FRAME.match(text))


class Digest:
    def __init__(self, watched: Watched) -> None:
        self._watched = watched
        self._waiting: list[Piece] = []
        self._waiting_bytes = 0
        self._kept: _Kept | None = None
        self._sealed: list[Line] | None = None
        self.span = range(0)

    def add(self, piece: Piece) -> None:
        self.span = range(self.span.start or piece.first, piece.end)
        if len(piece.data) >= _LARGE_PIECE_BYTES:
            self._read().add(piece)  # As it is, because other digests share what is found in it.
            return
        if self._waiting and piece.first - self._waiting[-1].end > _MAX_PADDING_LINES:
            self._read()
        self._waiting.append(piece)
        self._waiting_bytes += len(piece.data) + _PIECE_OVERHEAD_BYTES
        if self._waiting_bytes > _WAITING_BYTES:
            self._read()

    def seal(self) -> None:
        """What follows can still name a cause, and is no part of the ending."""
        self._sealed = self._tail()

    @property
    def tail(self) -> list[Line]:
        return self._tail() if self._sealed is None else self._sealed

    def _tail(self) -> list[Line]:
        telling = (line for line in reversed(self._read().sieve.tail()) if not is_noise(line.text))
        return list(islice(telling, ENDING_LINES))[::-1]

    @property
    def ending(self) -> list[Line]:
        """The tail from the last echoed command on. Under `sh -xe`, that is the command that failed."""
        lines = self.tail
        return lines[max((index for index, line in enumerate(lines) if is_echo(line.text)), default=0) :]

    @property
    def signature_lines(self) -> list[Line]:
        return self._read().signature_lines

    @property
    def last_echo(self) -> Line | None:
        return self._read().last_echo

    @property
    def causes(self) -> list[Line]:
        kept = self._read()
        return list({**kept.own_causes, **kept.causes, **kept.own_causes}.values())

    def rows(self) -> dict[int, bytes]:
        return self._read().sieve.rows()

    @property
    def notable(self) -> list[Line]:
        """Most telling first. Causes stand at either end of a run of errors, so take from both in turn."""
        every, baseline = (line_of(*row) for row in sorted(self.rows().items())), self._watched.baseline
        lines = [line for line in every if not (is_noise(line.text) or baseline.excuses(line.text))]
        blocks: dict[bytes, list[Line]] = {}
        hints = []
        for index, line in enumerate(lines):
            kind = kind_of(line.text)
            if kind in ASSERTING:
                blocks.setdefault(shape(line.text.encode()), lines[index : index + 1 + _SEQUEL_LINES])
            elif kind in HINTING:
                hints.append(line)
        found = list(blocks.values())
        in_turn = [block for pair in zip_longest(found, reversed(found)) for block in pair][: len(found)]
        best, others = in_turn[:6], in_turn[6:]
        ranked = chain(*best, (block[0] for block in others), reversed(hints), *others)
        named = self._named([*self.causes, *(block[0] for block in found)])
        return list(dict.fromkeys(chain(named[:1], self.causes[:1], self.signature_lines, named, self.causes, ranked)))

    def _named(self, lines: list[Line]) -> list[Line]:
        """The first line for each of the best rules that these lines have."""
        by_text = {line.text: line for line in sorted(lines, reverse=True)}
        text = "\n".join(reversed(by_text))
        firsts = (next(rule.lines_in(text), "") for rule in self._watched.rules if not rule.transient)
        return [by_text[first] for first in islice(filter(None, firsts), _NAMED)] if text else []

    def _read(self) -> "_Kept":
        self._kept = self._kept or _Kept(self._watched)
        if self._waiting:
            # Blank lines stand in for those of Jenkins' own between the pieces.
            ends = (self._waiting[0].first, *(piece.end for piece in self._waiting))
            padded = (b"\n" * (piece.first - end) + piece.data for piece, end in zip(self._waiting, ends, strict=False))
            alone = len(self._waiting) == 1
            self._kept.add(self._waiting[0] if alone else Piece(ends[0], b"".join(padded)))
            self._waiting, self._waiting_bytes = [], 0
        return self._kept


class _Kept:
    def __init__(self, watched: Watched) -> None:
        self._watched = watched
        self._after_echo = False
        self.sieve = Sieve(watched)
        self.last_echo: Line | None = None
        self.signature_lines: list[Line] = []
        self.causes: dict[bytes, Line] = {}
        self.own_causes: dict[bytes, Line] = {}

    def add(self, piece: Piece) -> None:
        self.sieve.add(piece)
        if (echo := max(map(piece.data.rfind, _ECHOES)) if b"+" in piece.data else -1) >= 0:
            self.last_echo = piece.line_at(echo)
        if self._watched.signatures:
            self._find_signatures(piece)
        if self._watched.causes and len(self.causes) < _CAUSES:
            for line in alarms_in(piece, self._watched).causes:
                self.causes.setdefault(shape(line.text.encode()), line)
        if self._watched.own_causes and len(self.own_causes) < _CAUSES:
            for line in alarms_in(piece, self._watched).own_causes:
                self.own_causes.setdefault(shape(line.text.encode()), line)

    def _find_signatures(self, piece: Piece) -> None:
        """A signature is forgotten once the script has got past it, and a later command has something to say."""
        data = piece.data
        end = len(data)
        while end and (data.startswith(_ECHOES, start := data.rfind(b"\n", 0, end)) or start + 1 == end):
            end = start
        if end:
            echo = max(data.rfind(mark, 0, end) for mark in _ECHOES)
            if echo >= 0 or self._after_echo:
                self.signature_lines = []
            said = (line for line in piece.matching(self._watched.signatures, max(echo, 0)) if not is_echo(line.text))
            self.signature_lines += islice(said, _SIGNATURE_LINES - len(self.signature_lines))
            self._after_echo = False
        self._after_echo |= bool(data[end:].strip())
