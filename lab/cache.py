"""Doing slow work again only when what it is made from has changed."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path

from lab.places import CACHE
from lab.processes import say


def once(name: str, work: Callable[[], object], *inputs: str | Path) -> str:
    """Returns the digest of the inputs, for work that builds on this."""
    digest = hashlib.sha256()
    for item in inputs:
        if isinstance(item, str):
            digest.update(item.encode())
            continue
        for path in sorted(item.rglob("*")) if item.is_dir() else [item]:
            if path.is_file() and path.suffix != ".pyc":
                digest.update(str(path.relative_to(item)).encode() + path.read_bytes())
    stamp = CACHE / "stamps" / name
    if not stamp.exists() or stamp.read_text() != digest.hexdigest():
        say(f"making {name}")
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.unlink(missing_ok=True)
        started = time.monotonic()
        work()
        stamp.write_text(digest.hexdigest())
        say(f"made {name} in {time.monotonic() - started:.0f} s")
    return digest.hexdigest()
