"""Lists of names, as operators write them: `app/*` includes and `!app/PR-*` excludes."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def listed(name: str, patterns: Iterable[str]) -> bool:
    """`*` also crosses a slash, and an exclusion wins wherever it stands."""
    hits = [p for p in patterns if fnmatchcase(name, p.removeprefix("!").replace("[", "[[]"))]
    return bool(hits) and not any(hit.startswith("!") for hit in hits)
