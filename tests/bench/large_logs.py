"""Time and memory of `ariadne excerpt` beside grep. Each time is the median of whole commands, run in turn."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count, cycle
from pathlib import Path

from tests.bench.labelled import cases_in, log_of

MB = 1000 * 1000
GREP = ["grep", "-aci", "-e", "error", "-e", "fail", "-e", "exception", "-e", "fatal"]
EXCERPT = [sys.executable, "-m", "ariadne_triage", "excerpt"]
CAUSE = b"FAILED tests/test_cart.py::test_total - assert 11 == 12"
START = b"[Pipeline] Start of Pipeline\n[Pipeline] { (Test)\n[Pipeline] sh\n+ make test\n"
END = b"\n[Pipeline] }\n[Pipeline] End of Pipeline\nERROR: script returned exit code 1\nFinished: FAILURE\n"


def numbered(form):
    return (b"".join(form % (n, n) for n in range(start, start + 1000)) for start in count(0, 1000))


def distinct_errors():
    words = random.Random(1)
    letters = bytes(words.choices(b"ghijklmnopqrstuvwxyz  ", k=MB))
    while True:
        starts = (words.randrange(MB - 70) for _ in range(1000))
        yield b"".join(b"ERROR: %s\n" % letters[start : start + 70] for start in starts)


def write(path, size, blocks, *, around_a_cause=True):
    with path.open("wb") as file:
        file.write(START * around_a_cause)
        for part in (size // 2, size):
            while file.tell() < part:
                file.write(next(blocks))
            file.write(b"\n%s\n" % CAUSE * (around_a_cause and part < size))
        file.write(END * around_a_cause)


def measure(command):
    """Seconds, megabytes and output. `time` starts it, since a child of this process would inherit its peak memory."""
    started = time.perf_counter()
    environment = {"LC_ALL": "C", "PATH": os.environ["PATH"]}
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, env=environment, check=False)
    return time.perf_counter() - started, int(done.stderr.split()[-1]) * 1024 / MB, done.stdout


def main(folder):
    cases = cases_in(folder)
    every = map(log_of, cycle(cases))
    jenkins = map(log_of, cycle(case for case in cases if case["ci"] == "jenkins"))
    passing = b"tests/test_module_%d.py::test_case_%d PASSED                    [ 42%%]\n"
    step = b"[Pipeline] sh\n+ ./check %d\n" + b"checking one more item of the list\n" * 9 + b"done %d\n"
    logs = [
        ("the labelled logs, end to end", 100, every, False),
        ("the Jenkins logs, end to end", 100, jenkins, False),
        ("passing tests", 100, numbered(passing), True),
        ("the same, with timestamps", 100, numbered(b"[2026-08-05T10:00:00.123Z] " + passing), True),
        ("one error, repeated", 100, numbered(b"ERROR worker %d: request %d failed, and will be retried\n"), True),
        ("errors that all differ", 100, distinct_errors(), True),
        ("a step every twelve lines", 100, numbered(step), True),
        ("one line", 100, cycle([b"minified(code); " * 10_000]), False),
        ("the labelled logs, end to end", 1000, every, False),
    ]
    print(f"{'log':<32}{'MB':>5}{'grep s':>8}{'s':>7}{'x grep':>8}{'peak MB':>9}  cause in the middle")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "build.log")
        for name, size, blocks, has_cause in logs:
            write(path, size * MB, blocks, around_a_cause=has_cause)
            runs = [(measure([*GREP, path]), measure([*EXCERPT, path])) for _ in range(5 if size <= 100 else 3)]
            grep, seconds = (statistics.median(run[0] for run in of_one) for of_one in zip(*runs, strict=True))
            peak, printed = max(ours[1:] for _, ours in runs)
            if not printed:
                sys.exit(f"ariadne excerpt printed nothing for {name}")
            kept = ("kept" if CAUSE in printed else "lost") if has_cause else ""
            print(
                f"{name:<32}{size:>5}{grep:>8.2f}{seconds:>7.1f}{seconds / grep:>8.0f}{peak:>9.0f}  {kept}", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1])
