import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ariadne_triage.diagnosis.watching import watched_for
from ariadne_triage.evidence.excerpt.choosing import excerpt
from ariadne_triage.evidence.log.console import Console
from ariadne_triage.evidence.log.lines import read_pieces
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.model.policy import Policy
from tests.consoles import SH, chatter, distinct, pipeline, stage

_PARTS = re.split(r"(?m)^### (.*)\n", Path(__file__).with_name("failure_blocks.txt").read_text(encoding="utf-8"))
BLOCKS = {tool: text.splitlines() for tool, text in zip(_PARTS[1::2], _PARTS[2::2], strict=True)}
CAUSE = "FAILED tests/test_cart.py::test_total - assert 11 == 12"


def excerpt_of(log, budget=8192, baseline=None):
    watched = watched_for(Policy(), "app")
    if baseline:
        watched.learn_baseline([baseline.encode()])
    return excerpt(Console(read_pieces([log.encode()]), watched), Redactor(), budget)


def failing(*output):
    return pipeline(
        stage("Test", SH, "+ make", *output),
        stage("Declarative: Post Actions", SH, "+ notify", "ERROR: the chat is away", *chatter(500, seed=3)),
    )


def missing(lines, text):
    return [line for line in lines if line and f": {line}\n" not in f"{text}\n"]


@pytest.mark.parametrize("tool", BLOCKS)
@pytest.mark.parametrize("frame", [failing, lambda *lines: "\n".join(lines)], ids=["in a Pipeline", "bare"])
def test_a_tools_failure_is_kept_whole_far_from_the_end(tool, frame):
    assert missing(BLOCKS[tool], excerpt_of(frame(*chatter(1486), *BLOCKS[tool], *chatter(900, seed=1)))) == []


def test_lines_carry_their_numbers_and_each_gap_is_marked():
    log = failing(*chatter(1486), CAUSE, *chatter(900, seed=1))
    source, previous, after_a_mark = log.split("\n"), 0, False
    for row in excerpt_of(log).split("\n"):
        if not row.startswith("…"):
            number, _, text = row.partition(": ")
            assert source[int(number) - 1] == text
            skipped = [line for line in source[previous : int(number) - 1] if not line.startswith("[Pipeline]")]
            assert after_a_mark or not skipped
            previous = int(number)
        after_a_mark = row.startswith("…")
    assert previous == len(source) - 1


def test_the_stage_the_command_and_jenkins_verdict_frame_the_cause():
    frame = ["[Pipeline] { (Test)", "+ make", CAUSE, "ERROR: script returned exit code 1", "Finished: FAILURE"]
    assert missing(frame, excerpt_of(failing(*chatter(900), CAUSE, *chatter(900, seed=1)), 1000)) == []


def test_a_command_that_fails_without_a_word_of_failure_is_shown_to_its_end():
    last = distinct("the {} is not the one that was signed", 30)
    assert missing(last, excerpt_of(failing(*chatter(900), *last))) == []


@pytest.mark.parametrize(
    "log",
    [
        pipeline(
            stage("Test", "[Pipeline] retry", "[Pipeline] {", SH, *distinct("error: no {}", 300), "[Pipeline] }"),
            "Retrying",
            stage("Test", SH, "+ make", "the seal is broken", *chatter(20)),
        ),
        pipeline(
            stage("Test", SH, "+ make", "the seal is broken", *chatter(20)),
            stage("Declarative: Post Actions", SH, *distinct("error: no {}", 300)),
        ),
        "\n".join(
            [
                *("$ make", "the seal is broken", *chatter(20), 'The command "make" exited with 2.', "$ lint"),
                *(*distinct("error: no {}", 600), 'The command "lint" exited with 0.'),
            ]
        ),
    ],
    ids=["an earlier try", "post", "a later command that passed"],
)
def test_errors_outside_the_failed_command_do_not_crowd_it_out(log):
    assert "the seal is broken" in excerpt_of(log, 3000)


def test_a_flood_of_one_error_is_folded_and_hides_no_other():
    flood = [f"ERROR worker {n}: request {n * 7919:x} was lost, and is sent again" for n in range(12_000)]
    text = excerpt_of(failing(*flood, *BLOCKS["Go"], *flood))
    assert missing(BLOCKS["Go"], text) == []
    assert 0 < text.count("was lost") < 12


def test_a_fold_says_how_many_lines_it_stands_for():
    assert excerpt_of("waiting for the database\n" * 50).count("… 44 similar lines") == 1


@pytest.mark.parametrize("length", [1500, 30_000, 900_000])
def test_a_huge_line_is_shortened_around_its_failure(length):
    text = excerpt_of(f"begin {'word ' * (length // 5)}fatal: the seal is broken {'word ' * 300}\nnext\n")
    assert re.fullmatch(r"1: begin word .*fatal: the seal is broken word .*\n2: next", text)
    assert len(text) < 2100


@pytest.mark.parametrize("length", [600, 30_000])
def test_a_long_error_keeps_its_end(length):
    assert excerpt_of(f"ERROR: no {'word ' * (length // 5)}status code: 401\n", 300).endswith("word status code: 401")


@pytest.mark.parametrize("distance", range(400, 900, 6))
def test_a_secret_whose_name_is_cut_away_does_not_survive(distance):
    line = f'POST data={"A1-" * 500} "password": "Zq8vT3xLm9Wp2Rk", {"y " * (distance // 2)}"error": "bad" {"k " * 900}'
    assert "Zq8v" not in excerpt_of(line)


def test_a_failed_test_is_kept_among_many_logged_errors():
    errors = [line for error in distinct("ERROR [main] no {}", 90) for line in (error, *chatter(40))]
    assert missing(BLOCKS["Jest"], excerpt_of(failing(*errors[:1845], *BLOCKS["Jest"], *errors[1845:]))) == []


def test_a_failed_test_is_kept_in_a_flood_of_different_errors():
    errors = distinct("ERROR: no {}", 2000)
    assert missing(BLOCKS["RSpec"][:2], excerpt_of(failing(*errors[:1000], *BLOCKS["RSpec"], *errors[1000:]))) == []


def test_a_try_that_was_repeated_gives_way():
    first = ["[Pipeline] retry", "[Pipeline] {", SH, *distinct("FAILED t.py::{}", 200), "[Pipeline] }", "Retrying"]
    last = distinct("migrating the {}", 20)
    text = excerpt_of(pipeline(stage("Test", *first, SH, "passed"), stage("Migrate", SH, *last)))
    assert (missing(last, text), text.count("FAILED t.py") < 5) == ([], True)


def test_a_log_that_fits_is_shown_whole():
    assert excerpt_of("one\n\ntwo\n") == "1: one\n3: two"


def test_a_tiny_budget_goes_to_the_cause():
    assert CAUSE in excerpt_of(failing(*chatter(900), CAUSE, *chatter(900, seed=1)), 100)


def test_what_a_green_build_also_prints_gives_way():
    usual = distinct("ERROR: cannot load the {} after 3 tries", 3000)
    log = failing(*usual[:1500], "the seal is bent", *usual[1500:])
    assert "the seal" not in excerpt_of(log)
    text = excerpt_of(log, baseline=failing(*usual).replace("3 tries", "4 tries"))
    assert "the seal is bent" in text
    assert text.count("cannot load") < 40


def test_a_count_of_failures_is_not_usual_for_having_been_zero():
    summary = "Tests run: 14, Failures: {}, Errors: 0"
    log = failing(*chatter(900), summary.format(2), *chatter(900, seed=1))
    assert summary.format(2) in excerpt_of(log, baseline=log.replace(summary.format(2), summary.format(0)))


STRUCTURE = [
    *failing(CAUSE).splitlines()[:10],
    *("[Pipeline] parallel", "[Pipeline] // catchError", "[Pipeline] End of Pipeline", "Retrying", "[ws] $ sh", ""),
    *("Build step 'x' marked build as failure", 'The command "x" exited with 1.', "password=a", "again\n" * 12),
    "ERROR: " + "é" * 3000,
    "🙂 " * 900 + "error",
]


@given(st.lists(st.sampled_from(STRUCTURE) | st.text(), max_size=60), st.integers(1, 400) | st.integers(1, 9000))
def test_the_budget_is_never_exceeded(lines, budget):
    assert len(f"{excerpt_of(chr(10).join(lines), budget)}\n".encode()) <= budget


def in_a_key(secret, *, prefix=""):
    rows = ["-----BEGIN OPENSSH PRIVATE KEY-----", *["b3Bl" * 16] * 20, secret * 2, "error: a bad key", secret[:12]]
    return "\n".join(prefix + row for row in (*rows[:-2], rows[-1], "-----END OPENSSH PRIVATE KEY-----", rows[-2]))


PLANTINGS = [
    "error: cannot log in with password={}".format,
    "fatal: unable to access 'https://ci:{}@git.example/app.git/'".format,
    "+ curl -H 'Authorization: Bearer {}' https://api.example".format,
    'ERROR: {{"api_token": "{}"}}'.format,
    lambda secret: f"ERROR: pass\x1b[1mword=\x1b[0m{secret[:5]}\x1b[0m{secret[5:]}",
    '    - name: "JENKINS_SECRET"\n      value: "{}"'.format,
    "db_password: |\n  the first line\n  {}".format,
    in_a_key,
    lambda secret: in_a_key(secret, prefix="#7 0.31 "),
]


@settings(max_examples=250)
@given(
    st.sampled_from(PLANTINGS),
    st.text("abcdefXYZ0123456789", min_size=12, max_size=40).map("K3q".__add__),
    st.sampled_from([0, 130, 480, 1000, 2030, 5000]).flatmap(lambda near: st.integers(max(0, near - 45), near + 25)),
    st.sampled_from(["", " error", " word" * 600]),
    st.integers(60, 3000),
)
def test_a_planted_secret_never_survives_wherever_a_line_or_the_excerpt_is_cut(plant, secret, indent, rest, budget):
    planted = plant(secret)
    if "\n" not in planted:
        planted = f"{('word ' * 1100)[:indent]} {planted}{rest}"
    assert secret[:6] not in excerpt_of(pipeline(stage("Test", SH, *chatter(5), planted, CAUSE)), budget)
