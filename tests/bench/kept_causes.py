"""How often 8,192 bytes hold a labelled log's cause: the excerpt, beside the log's end and a search for keywords."""

import re
import subprocess
import sys

from ariadne_triage.console.excerpting import excerpt_of
from tests.bench.labelled import cases_in, is_kept, log_of

BUDGET = 8192
GREP = ["grep", "-aiC2", "-e", "error", "-e", "fail", "-e", "exception", "-e", "fatal"]
SETS = {
    "all": lambda case: True,
    "Jenkins": lambda case: case["ci"] == "jenkins",
    "held-out projects": lambda case: case["held_out"],
}


def plain(case):
    return re.sub(rb"\x1b\[[0-?]*[ -/]*[@-~]|\r", b"", log_of(case))


def tail(case):
    return plain(case)[-BUDGET:].decode(errors="replace")


def grep(case):
    found = subprocess.run(GREP, input=plain(case), capture_output=True, env={"LC_ALL": "C"}, check=False).stdout
    return found[-BUDGET:].decode(errors="replace")


def ariadne(case):
    text = excerpt_of(str(case["path"]), BUDGET, (), {})
    if len(text.encode()) > BUDGET:
        sys.exit(f"the excerpt of {case['id']} is over its budget")
    return text


def main(folder):
    cases = cases_in(folder)
    kept = {way.__name__: {c["id"] for c in cases if is_kept(c, way(c))} for way in (ariadne, tail, grep)}
    print(f"{'cases kept':<24}" + "".join(f"{name:>16}" for name in kept))
    for name, belongs in SETS.items():
        ids = {case["id"] for case in cases if belongs(case)}
        cells = (f"{len(ids & found)} ({len(ids & found) / len(ids):.1%})" for found in kept.values())
        print(f"{f'{name}, {len(ids)}':<24}" + "".join(f"{cell:>16}" for cell in cells))


if __name__ == "__main__":
    main(sys.argv[1])
