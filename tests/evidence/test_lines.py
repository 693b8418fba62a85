import pytest
from hypothesis import given
from hypothesis import strategies as st

from ariadne_triage.evidence.log import lines
from ariadne_triage.evidence.log.lines import read_pieces
from ariadne_triage.evidence.log.long_lines import MAX_LINE_BYTES

BLOCK = 256 * 1024


def rows(*chunks):
    return [row.decode() for piece in read_pieces(chunks) for row in piece.rows]


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        (b"a\r\r\nb  \t\n\nc", ["a", "b", "", "c"]),
        (b"1%\r2%\r\x1b[Kdone\r\x1b[0m\nnext\n", ["done", "next"]),
        (b"kept\r \r\r\nnext", ["kept", "next"]),
        (b"10:00:00  a\n10:00:00    b", ["a", "  b"]),
        (b"10:00:00 a\n10:00:00   b\n2026/08/05 10:00:00 c", ["a", "  b", "2026/08/05 10:00:00 c"]),
        (b"caf\xe9\ncaf\xc3\xa9\n", ["café", "café"]),
        (b"a\x00b\x07 \x1b]0;title\x07\x1b(Bc\n", ["ab c"]),
        (
            b"2026-08-05T10:00:00.1234567Z a\n[10:00:00]\n10:00:00  + make\n10:00:00:5",
            ["a", "", "+ make", "10:00:00:5"],
        ),
    ],
)
def test_lines_come_out_as_a_terminal_would_leave_them(raw, plain):
    assert rows(raw) == plain


@given(st.integers(-90, 10))
def test_nothing_depends_on_where_a_block_ends(offset):
    told = (
        b"\x1b[31m10:00:00 caf\xc3\xa9\r\n- name: A_TOKEN\n  value: hunter2\n-----BEGIN PRIVATE KEY-----\n" + b"Ab" * 9
    )
    filler = (b"x" * 1023 + b"\n") * 255 + b"y" * (1022 + offset) + b"\n"
    expected = ["café", "- name: A_TOKEN", "  value: [REDACTED]", "-----BEGIN PRIVATE KEY-----", "[REDACTED]"]
    assert rows(filler + told)[256:] == expected


def test_a_line_of_any_length_stays_one_short_line():
    first, second = rows(b"start ", *[b"word " * BLOCK] * 3, b"end\nnext")
    assert (first[:10], first[-8:], len(first.encode()) <= MAX_LINE_BYTES, second) == (
        "start word",
        "word end",
        True,
        "next",
    )


def test_an_error_that_quotes_a_keys_first_line_hides_nothing_after_it():
    text = "expected -----BEGIN PRIVATE KEY-----\norg.opentest4j.AssertionFailedError: no\n" + "a\n" * 6 + "Ab" * 9
    assert rows(text.encode()) == text.split("\n")


def test_a_harmless_value_and_block_stay():
    text = "- name: HOME\n  value: /home/ci\nscript: |\n  make"
    assert rows(text.encode()) == text.split("\n")


def test_a_console_is_not_read_past_the_limit(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LOG_BYTES", 10)
    with pytest.raises(lines.PermanentError, match="over 2 GiB"):
        rows(b"six by", b"six by")
