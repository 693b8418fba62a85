"""The class that `ariadne triage` gives each labelled Jenkins console, with no configuration."""

import json
import statistics
import subprocess
import sys
import time
from collections import Counter

from tests.bench.labelled import cases_in


def main(folder):
    cases = [case for case in cases_in(folder) if case["ci"] == "jenkins"]
    counts, seconds = Counter(), []
    for case in cases:
        started = time.perf_counter()
        command = [sys.executable, "-m", "ariadne_triage", "triage", "--json", case["path"]]
        incident = json.loads(subprocess.check_output(command, env={}))
        seconds.append(time.perf_counter() - started)
        said, accepted = incident["diagnosis"]["classification"], [case["class"], *case.get("class_also_ok", [])]
        counts["an accepted class"] += said in accepted
        counts["the first-choice class"] += said == case["class"]
        counts["left as unknown"] += said == "unknown"
        counts["wrongly called transient"] += said == "transient_infra" and said not in accepted
    for name, count in counts.items():
        print(f"{name}: {count} of {len(cases)}")
    print(f"seconds per command: median {statistics.median(seconds):.2f}, longest {max(seconds):.2f}")


if __name__ == "__main__":
    main(sys.argv[1])
