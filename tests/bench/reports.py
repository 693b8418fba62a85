"""Measures the readers of reports, and what redaction costs the evidence: `python tests/bench/reports.py FOLDER`.

FOLDER/junit holds XML files and expected.jsonl, whose lines have `file`, `well_formed`, `failed` and `failed_names`.
FOLDER/reports holds scanners' reports, each named for its scanner or ending in `.sarif`.
FOLDER/logs/cases.jsonl has, in each line's `must_keep`, the texts that explain a failed build.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.reports.gathering import Gathering
from ariadne_triage.evidence.results import results_of_files
from ariadne_triage.evidence.text import printable

SAVED_AS = (
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: gzip.compress(text.encode()),
)


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def read(path):
    return results_of_files(*(([path], []) if path.suffix == ".xml" else ([], [path])), Redactor())


def names_match(path, names):
    tests = read(path).failed_tests
    return len(tests) == min(len(names), 20) and all(any(t.name.endswith(name) for name in names) for t in tests)


def blocks_nothing(path):
    gathering = Gathering(Redactor())
    gathering.add_junit(path.name, [path.read_bytes()])
    results, gaps = gathering.finish()
    return len(results.unread_reports) == 1 and not gaps


def is_recognised(path):
    scanner = "sarif" if path.suffix == ".sarif" else path.stem.split("-")[0]
    return [report.scanner for report in read(path).scanner_reports] == [scanner]


def reads_alike(path):
    with tempfile.TemporaryDirectory() as folder:
        copy, text = Path(folder, path.name), path.read_text(encoding="utf-8-sig")
        copy.write_bytes(path.read_bytes())
        clean = read(copy)
        for save in SAVED_AS:
            copy.write_bytes(save(text))
            yield read(copy) == clean


def measures(data):
    cases = {data / "junit" / case["file"]: case for case in rows(data / "junit" / "expected.jsonl")}
    whole = {path: case for path, case in cases.items() if case["well_formed"]}
    reports = [data / "reports" / row["file"] for row in rows(data / "reports" / "sources.jsonl")]
    decisive = [printable(text) for case in rows(data / "logs" / "cases.jsonl") for text in case["must_keep"]]
    return {
        "JUnit failed counts that match": [read(p).failed_test_count == case["failed"] for p, case in whole.items()],
        "JUnit failed names that match": [names_match(p, case["failed_names"]) for p, case in whole.items()],
        "truncated JUnit files reported, blocking nothing": [blocks_nothing(p) for p in cases if p not in whole],
        "scanner reports recognised": list(map(is_recognised, reports)),
        "copies in BOM, UTF-16, CRLF or gzip read alike": [ok for p in (*cases, *reports) for ok in reads_alike(p)],
        "decisive texts that redaction leaves whole": [Redactor()(text) == text for text in decisive],
    }


if __name__ == "__main__":
    for name, outcomes in measures(Path(sys.argv[1])).items():
        print(f"{name}: {sum(outcomes)} of {len(outcomes)}")
