"""How alike two failures are, exactly and by a sketch: 256 bits that differ the more, the wider their angle."""

import base64
import hashlib
import math
import operator
from array import array
from collections.abc import Sequence, Set
from functools import cache

from ariadne_triage.model.memory import Vector

BITS = 256
_TERMS = 16


def of_words(one: Set[str], other: Set[str]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other)) if one and other else 0


def of_vectors(one: Vector, other: Vector) -> float:
    first, second = _values(one), _values(other)
    if one.model != other.model or len(first) != len(second):
        return 0
    length = math.hypot(*first) * math.hypot(*second)
    return sum(map(operator.mul, first, second)) / length if length else 0


def packed(model: str, values: Sequence[float]) -> Vector:
    largest = max(map(abs, values), default=0) or 1
    return Vector(model=model, values=base64.b64encode(array("b", (round(v / largest * 127) for v in values))).decode())


def word_sketch(words: Set[str]) -> int:
    """Each word's hash votes on each bit. One more voter, which no other failure has, breaks ties."""
    voters = [*words] if len(words) % 2 else [*words, " ".join(sorted(words))]
    hashes = (f"{int.from_bytes(hashlib.sha256(word.encode()).digest()):0{BITS}b}" for word in voters)
    return int("".join("01"[2 * votes.count("1") > len(voters)] for votes in zip(*hashes, strict=True)), 2)


def vector_sketch(vector: Vector) -> int:
    """Each bit is the side of a fixed, sparse, random plane on which the vector lies."""
    values = _values(vector)
    signed = [*values, *(-value for value in values)] or [0]
    return int("".join("01"[sum(signed[term % len(signed)] for term in plane) > 0] for plane in _planes()), 2)


def _values(vector: Vector) -> Sequence[int]:
    return array("b", base64.b64decode(vector.values))


@cache
def _planes() -> list[list[int]]:
    stream = hashlib.shake_128(b"planes").digest(BITS * _TERMS * 3)
    terms = [int.from_bytes(stream[start : start + 3]) for start in range(0, len(stream), 3)]
    return [terms[start : start + _TERMS] for start in range(0, len(terms), _TERMS)]
