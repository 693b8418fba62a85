from datetime import UTC, datetime

import pytest

from ariadne_triage.diagnosis.watching import watched_for
from ariadne_triage.evidence.build import from_log
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.results import Results
from tests.consoles import SH, distinct, pipeline, stage


def read(log, size=4096):
    data = log if isinstance(log, bytes) else log.encode()
    chunks = (data[start : start + size] for start in range(0, len(data), size))
    now = datetime(2026, 1, 1, tzinfo=UTC)
    return from_log(
        chunks, BuildRef("log", 0), Results(), watched=watched_for(Policy(), "log"), redact=Redactor(), now=now
    )


NOISY = pipeline(
    stage("Build", SH, "+ make", "error: this one was tolerated"),
    stage(
        "Test",
        SH,
        "+ pytest",
        *(f"test_{n} PASSED" for n in range(1500)),
        "FAILED t.py::test_x - assert 1 == 2",
        *["src/a.py 98% coverage"] * 900,
    ),
    stage("Deploy", 'Stage "Deploy" skipped due to earlier failure(s)'),
    stage("Declarative: Post Actions", SH, "+ notify", *["sent"] * 500),
)


def test_the_cause_is_kept_with_its_number_however_far_from_the_end():
    build = read(NOISY)
    assert "\n1513: FAILED t.py::test_x - assert 1 == 2\n" in build.console_excerpt
    assert "FAILED t.py::test_x" in build.failed_steps[0].highlights
    assert (build.first_failed_stage, build.result, build.gaps) == ("Test", "FAILURE", ())


def test_a_skipped_stage_has_not_started():
    assert read(NOISY).started_stages == ("Build", "Test", "Declarative: Post Actions")


@pytest.mark.parametrize(
    "dress",
    [
        lambda line: f"{line}\r",
        lambda line: f"[2026-08-05T10:00:00.123Z] {line}",
        lambda line: f"10:00:00 {line}",
        lambda line: f"\x1b[8mha:////AAAA\x1b[0m\x1b[1;31m{line}\x1b[0m",
    ],
    ids=["crlf", "timestamper", "clock", "notes and colour"],
)
def test_decoration_changes_nothing(dress):
    assert read("".join(dress(line) + "\n" for line in NOISY.splitlines()), size=1001) == read(NOISY)


def test_an_attempt_that_was_retried_is_not_the_failure():
    attempts = [
        "[Pipeline] retry",
        "[Pipeline] {",
        SH,
        "npm error code ECONNRESET",
        "[Pipeline] }",
        "ERROR: script returned exit code 1",
        "Retrying",
    ]
    [step] = read(
        pipeline(stage("Test", *attempts, "[Pipeline] {", SH, "boom", "[Pipeline] }", "[Pipeline] // retry"))
    ).failed_steps
    assert (step.ending, step.highlights, step.context) == ("boom", "", "")


def test_an_error_that_no_command_raised_is_not_blamed_on_the_last_one():
    log = pipeline(stage("Test", SH, "npm error code ECONNRESET", "[Pipeline] error"), error="ERROR: wrong branch")
    [step] = read(log).failed_steps
    assert (step.ending, step.error) == ("", "ERROR: wrong branch")


def test_interleaved_branches_are_a_gap():
    branches = [
        "[Pipeline] parallel",
        "[Pipeline] { (Branch: a)",
        "[Pipeline] { (Branch: b)",
        SH,
        SH,
        "error: x",
        "[Pipeline] }",
    ]
    build = read(pipeline(stage("Both", *branches, "Failed in branch a", "[Pipeline] }", "[Pipeline] // parallel")))
    assert "parallel branches" in build.gaps[0]
    assert build.failed_steps[0].context == "error: x"


def test_a_freestyle_build_fails_at_its_marked_step_and_not_in_what_follows():
    log = (
        "[ws] $ /bin/sh -xe a.sh\n+ make\nboom\nBuild step 'Execute shell' marked build as failure\nERROR: no reports\n"
    )
    assert [step.ending for step in read(log).failed_steps] == ["+ make\nboom"]


def test_a_freestyle_checkout_ends_with_gits_last_word_and_not_with_the_publishers():
    checkout = ["ERROR: Error fetching remote repo 'origin'", "stderr: fatal: early EOF"] * 2
    assert read("\n".join([*checkout[:3], "Recording test results"])).failed_steps[0].ending == "\n".join(checkout[:3])


def test_a_lasting_cause_counts_wherever_it_stands_in_a_long_line():
    line = f"error: {'word ' * 150}no space left on device {'word ' * 150}end"
    assert line in read(pipeline(stage("Test", SH, line, *["working"] * 50))).failed_steps[0].highlights


def test_no_flood_of_alarms_hides_a_lasting_cause():
    flood = ["error: lost 1"] * 100 + distinct("error: no {}", 400)
    log = pipeline(stage("Test", SH, *flood, "Tests run: 9, Failures: 1", "Tests run: 9, Failures: 0", *flood))
    assert "Tests run: 9, Failures: 1" in read(log).failed_steps[0].highlights


def test_the_agent_pods_are_those_that_the_kubernetes_plugin_names():
    log = pipeline(
        "Created Pod: my cloud ci/app-7-x2b4k-9wz3q",
        "Agent app-7-x2b4k-9wz3q is provisioned from template app_7-x2b4k",
        "Running on app-7-x2b4k-9wz3q in /home/jenkins/agent/workspace/app",
        "Running on maven-tk6bp in /home/jenkins/workspace/app",
        "Running on linux-agent in /ws",
        "Created Pod: kubernetes ci/* OR true",
    )
    assert read(log).agent_pods == ("ci/app-7-x2b4k-9wz3q", "maven-tk6bp")
