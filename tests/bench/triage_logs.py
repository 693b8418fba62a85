"""Runs `ariadne triage` on labelled Jenkins consoles: `make bench DATA=FOLDER`.

FOLDER/logs holds ID.log.gz files and cases.jsonl, whose lines have `id`, `ci`, `class`, `must_keep` and, if other
classes would also do, `class_also_ok`.
"""

import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path


def main(logs):
    cases = [
        case
        for line in (logs / "cases.jsonl").read_text().splitlines()
        if (case := json.loads(line))["ci"] == "jenkins"
    ]
    counts, seconds = Counter(), []
    for case in cases:
        started = time.perf_counter()
        command = [sys.executable, "-m", "ariadne_triage", "triage", "--json", logs / f"{case['id']}.log.gz"]
        incident = json.loads(subprocess.check_output(command, env={}))
        seconds.append(time.perf_counter() - started)
        said, accepted = incident["diagnosis"]["classification"], [case["class"], *case.get("class_also_ok", [])]
        excerpt = incident["evidence"]["jenkins"]["console_excerpt"]
        counts["an accepted class"] += said in accepted
        counts["the first-choice class"] += said == case["class"]
        counts["left as unknown"] += said == "unknown"
        counts["wrongly called transient"] += said == "transient_infra" and said not in accepted
        counts["every decisive line in the excerpt"] += all(text in excerpt for text in case["must_keep"])
    for name, count in counts.items():
        print(f"{name}: {count} of {len(cases)}")
    print(f"seconds per command: median {statistics.median(seconds):.2f}, longest {max(seconds):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "logs")
