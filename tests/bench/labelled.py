"""The labelled logs that the benchmarks and the fitting share.

FOLDER/logs holds ID.log.gz files and cases.jsonl. Each of its lines has an `id`, the `ci` that wrote the log, the
`group` (project) that it is from, and `must_keep`, the strings that tell its cause. A Jenkins case also has a `class`
and, if other classes would do, `class_also_ok`. Ten Travis projects, chosen by a hash of the name, are held out.
"""

import gzip
import hashlib
import json
from pathlib import Path

from ariadne_triage.diagnosis.watching import watched_for
from ariadne_triage.evidence.log.console import Console
from ariadne_triage.evidence.log.lines import read_pieces
from ariadne_triage.model.policy import Policy


def cases_in(folder):
    logs = Path(folder) / "logs"
    cases = [json.loads(line) for line in (logs / "cases.jsonl").read_text().splitlines()]
    held_out = set(in_fixed_order(case["group"] for case in cases if case["ci"] == "travis")[:10])
    return [{**case, "path": logs / f"{case['id']}.log.gz", "held_out": case["group"] in held_out} for case in cases]


def in_fixed_order(groups):
    return sorted(set(groups), key=lambda group: hashlib.sha256(group.encode()).digest())


def log_of(case):
    return gzip.decompress(case["path"].read_bytes())


def console_of(case):
    return Console(read_pieces([log_of(case)]), watched_for(Policy(), "log"))


def is_kept(case, excerpt):
    return all(text in excerpt for text in case["must_keep"])
