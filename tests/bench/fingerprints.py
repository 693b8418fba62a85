"""Whether the fingerprint holds still across times, ids, ports and workspaces, and tells real failures apart."""

import random
import re
import sys
from collections import Counter
from datetime import UTC, datetime
from itertools import combinations

from ariadne_triage.diagnosis.watching import watched_for
from ariadne_triage.evidence.build import from_log
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.memory.fingerprint import fingerprint
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.results import Results
from tests.bench.labelled import cases_in, log_of

ALIKE, UNLIKE = 0.9, 0.3
_DIGITS = re.compile(
    rb"\d\d:\d\d:\d\d(?:\.\d+)?|\b20\d\d-\d\d-\d\d|\b\d+\.\d+ ?(?:s|ms|sec|seconds)\b"
    rb"|(?:(?<=localhost:)|(?<=127\.0\.0\.1:))\d+|\b0x[0-9a-f]{6,}\b|\b[0-9a-f]{12,}\b"
)


def rerun(log, choose):
    """The log as another run might have written it."""
    other = bytes.maketrans(b"123456789", bytes(choose.sample(b"123456789", 9)))
    log = _DIGITS.sub(lambda match: match[0].translate(other), log)
    return re.sub(rb"/var/(?:lib/jenkins|jenkins_home)/workspace/([\w.-]+)", rb"/home/ci/agent/workspace/\1@2", log)


def fingerprint_of(case, log):
    given = {"watched": watched_for(Policy(), "log"), "redact": Redactor(), "now": datetime.now(UTC)}
    return fingerprint(from_log([log], BuildRef(case["group"], 0), Results(), **given)).id


def overlap(one, other):
    first, second = (set(re.findall(r"[A-Za-z_]{3,}", case["chunk"])) for case in (one, other))
    return len(first & second) / (len(first | second) or 1)


def main(folder):
    cases, choose, counts = cases_in(folder), random.Random(0), Counter()
    for case in cases:
        log = log_of(case)
        case["fingerprint"], again = fingerprint_of(case, log), rerun(log, choose)
        if again != log:
            counts["logs that keep it when times, ids, ports and workspaces change", "of"] += 1
            counts["logs that keep it when times, ids, ports and workspaces change", "met"] += (
                fingerprint_of(case, again) == case["fingerprint"]
            )
    for one, other in combinations(cases, 2):
        if one["group"] != other["group"]:
            row = "pairs from two projects that share it"
        elif "chunk" in one and not UNLIKE < (shared := overlap(one, other)) < ALIKE:
            projects = "held-out" if one["held_out"] else "other"
            row = f"pairs with {'the same' if shared >= ALIKE else 'another'} cause that share it, {projects} projects"
        else:
            continue
        counts[row, "of"] += 1
        counts[row, "met"] += one["fingerprint"] == other["fingerprint"]
    for row in sorted({row for row, _ in counts}):
        print(f"{row}: {counts[row, 'met']} of {counts[row, 'of']}")


if __name__ == "__main__":
    main(sys.argv[1])
