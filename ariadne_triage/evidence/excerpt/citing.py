"""Saying where in the console a line stood."""

import re


def reference_to(line: str, excerpt: str) -> str | None:
    numbers = re.findall(rf"(?m)^([0-9]+): {re.escape(line)}$", excerpt)
    return f"console line {numbers[-1]}" if numbers else None
