"""Counting what Jenkins says of branches and of other builds, and says nowhere but in the console."""

from collections import Counter
from collections.abc import Iterable, Iterator

_FAILED_BRANCH = (b"Failed in branch ",)
_STOPS = (b"Cancelling nested steps due to timeout", b"Aborted by ", b"Rejected by ")
_REQUESTS = (b"Scheduling project: ", b"Scheduling item: ", b"Triggering projects: ", b"Triggering a new build of ")
_PHRASES = (*_FAILED_BRANCH, *_STOPS, *_REQUESTS)
_LONGEST = max(map(len, _PHRASES))


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[bytes] = Counter()

    def of(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The same chunks, counted as they pass."""
        end = b""
        for chunk in chunks:
            text = end + chunk
            self._counts.update({phrase: text.count(phrase) - end.count(phrase) for phrase in _PHRASES})
            end = text[-_LONGEST:]
            yield chunk

    @property
    def failed_branches(self) -> int:
        return self._sum(_FAILED_BRANCH)

    @property
    def stops(self) -> int:
        """Steps that a timeout or a person stopped."""
        return self._sum(_STOPS)

    @property
    def requests(self) -> int:
        """Builds asked for by a `build` step, or by a trigger that does not wait."""
        return self._sum(_REQUESTS)

    def _sum(self, phrases: Iterable[bytes]) -> int:
        return sum(self._counts[phrase] for phrase in phrases)
