"""How long recall takes among 10,000 cells in SQLite, and whether the index finds what a full comparison would."""

import random
import statistics
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path

from ariadne_triage.memory import learning, likeness, recall
from ariadne_triage.memory.fingerprint import fingerprint, words_in
from ariadne_triage.model.evidence import FailedStep, JenkinsEvidence
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.memory import MemoryCell
from ariadne_triage.store.protocol import find
from ariadne_triage.store.sqlite import SqliteStore

CELLS, QUERIES, DIMENSIONS = 10_000, 200, 768
NOW = datetime.now(UTC)
choose = random.Random(0)
VOCABULARY = ["".join(choose.choices("ghijklmnopqrstuvwxyz", k=7)) for _ in range(5000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))


def words(count):
    return choose.choices(VOCABULARY, cum_weights=ZIPF, k=count)


def build_of(said):
    lines = (f"ERROR: {' '.join(said[start : start + 8])}" for start in range(0, len(said), 8))
    step = FailedStep(ending="\n".join(lines))
    return JenkinsEvidence(source="jenkins", retrieved_at=NOW, job="app", build=1, failed_steps=(step,))


def meaning(near=None, noise=1.0):
    return [value + choose.gauss(0, noise) for value in near or [0] * DIMENSIONS]


def recalled(store, build, values):
    """All that the diagnose step reads from memory."""
    found = fingerprint(build)
    cell = find(store, MemoryCell, found.id) or learning.blank_cell(found, NOW)
    cell = cell.model_copy(update={"vector": likeness.packed("made-up", values) if values else None})
    return recall.similar_to(store, cell, BuildRef("query", 1), 0.8)


def measure(name, store, queries):
    seconds, hits = [], 0
    for wanted, build, values in queries:
        started = time.perf_counter()
        similar = recalled(store, build, values)
        seconds.append(time.perf_counter() - started)
        hits += wanted in [past.fingerprint for past in similar]
    median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{name}: median {median:.0f} ms, longest {worst:.0f} ms, found {hits} of {len(seconds)}")


def main():
    with tempfile.TemporaryDirectory() as home, closing(SqliteStore(Path(home, "store"))) as store:
        known = []
        for number in range(CELLS):
            said, values = words(choose.randint(8, 40)), meaning()
            blank = learning.blank_cell(fingerprint(build_of(said)), NOW)
            learning.note_occurrence(store, blank, BuildRef("app", number + 1), likeness.packed("made-up", values))
            known += [(blank.name, said, values)] if number % (CELLS // QUERIES) == 0 else []
        measure("the same failure", store, [(name, build_of(said), None) for name, said, _ in known])
        reworded = [(name, said, [*words(len(said) // 4), *said[len(said) // 4 :]]) for name, said, _ in known]
        measure("a quarter of its words changed", store, [(name, build_of(new), None) for name, _, new in reworded])
        alike = (likeness.of_words(words_in(" ".join(old)), words_in(" ".join(new))) for _, old, new in reworded)
        print(f"  (their median similarity is {statistics.median(alike):.2f})")
        embedded = [(name, build_of(words(20)), meaning(values, 0.6)) for name, _, values in known]
        measure("other words, and a cosine near 0.86", store, embedded)


if __name__ == "__main__":
    main()
