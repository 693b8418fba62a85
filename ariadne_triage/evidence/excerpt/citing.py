"""Saying where in the console a line stood."""

from ariadne_triage.model.evidence import Bundle


def reference_to(bundle: Bundle, line: str, place: str) -> str:
    rows = (row.partition(": ") for row in reversed(bundle.jenkins.console_excerpt.split("\n")))
    return next((f"console line {number}" for number, _, text in rows if text == line and number.isdigit()), place)
