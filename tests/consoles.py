"""Consoles as Jenkins writes them, and output that says nothing."""

import random

SH = "[Pipeline] sh"
_WORDS = ["widget", "gadget", "prism", "syrup", "lorry", "mirror", "spoon", "trunk", "violin", "wool", "yurt", "kiln"]
_CHATTER = (
    "src/{}/{}/{}.py    84     3    96% coverage",
    "INFO: Sensor {} [{}] of {} (done) | time=12ms",
    "tests/{}/test_{}.py::test_error_in_{} PASSED",
    "Downloading {}-{}-{}-failure-handler-1.2.tar.gz",
    "semgrep scanned {} with the rule {}.{}.no-exception",
)


def chatter(lines, seed=0):
    """Lines that name tools and failures, and assert none."""
    choose = random.Random(seed)
    return [choose.choice(_CHATTER).format(*choose.sample(_WORDS, 3)) for _ in range(lines)]


def distinct(form, count):
    choose = random.Random(0)
    return [form.format(" ".join(choose.sample(_WORDS, 5))) for _ in range(count)]


def stage(name, *lines):
    return "\n".join(["[Pipeline] stage", f"[Pipeline] {{ ({name})", *lines, "[Pipeline] }", "[Pipeline] // stage"])


def pipeline(*parts, error="ERROR: script returned exit code 1"):
    return "\n".join(
        ["[Pipeline] Start of Pipeline", *parts, "[Pipeline] End of Pipeline", error, "Finished: FAILURE\n"]
    )
