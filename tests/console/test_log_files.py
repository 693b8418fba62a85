import gzip
import random

import pytest

from ariadne_triage.console.excerpting import excerpt_of
from ariadne_triage.console.sources import triage
from ariadne_triage.errors import InputError
from tests.consoles import SH, chatter, pipeline, stage

LOG = pipeline(stage("Test", SH, "+ pytest", *chatter(300), "FAILED t.py::test_café - assert 1 == 2", *chatter(300)))


def each_line(form):
    return "".join(form.format(line) + "\n" for line in LOG.splitlines())


SAVED = {
    "crlf": each_line("{}\r").encode(),
    "cr": LOG.strip().replace("\n", "\r").encode() + b"\n",
    "bom": LOG.encode("utf-8-sig"),
    "utf-16": each_line("{}\r").encode("utf-16"),
    "utf-16 big-endian": f"\ufeff{LOG}".encode("utf-16-be"),
    "utf-16 without a bom": LOG.encode("utf-16-le"),
    "latin-1": LOG.encode("latin-1"),
    "colour": each_line("\x1b[1;31m{}\x1b[m\x1b[K").encode(),
    "timestamps": each_line("[2026-08-05T10:00:00.123Z] {}").encode(),
    "a time and two spaces": each_line("10:00:00  {}").encode(),
    "a time and a tab": each_line("10:00:00\t{}").encode(),
    "syslog's time": each_line("Aug  5 10:00:00 {}").encode(),
    "go's time": each_line("2026/08/05 10:00:00 {}").encode(),
    "notes": each_line("\x1b[8mha:////4AbCd+/=\x1b[0m{}").encode(),
    "gzip": gzip.compress(LOG.encode()),
    "all at once": gzip.compress(each_line("10:00:00 \x1b[8mha:AAAA\x1b[0m\x1b[31m{}\x1b[0m \r").encode("utf-16")),
}


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "build.log").write_bytes(data)
        return str(tmp_path / "build.log")

    return save


@pytest.mark.parametrize("form", SAVED)
def test_however_a_log_was_saved_it_reads_like_the_clean_one(saved, form):
    clean, other = (triage(saved(data), {}) for data in (LOG.encode(), SAVED[form]))
    assert "test_café" in clean.diagnosis.facts[0].statement
    assert other.diagnosis == clean.diagnosis
    assert other.evidence.jenkins.console_excerpt == clean.evidence.jenkins.console_excerpt


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
        (gzip.compress(b""), "is empty"),
        (random.Random(0).randbytes(4096), "is a binary file"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00 and so on", "is a binary file"),
        (b"<html><head><meta http-equiv='refresh' content='1;url=/login?from=%2F'/>", "is an HTML login page"),
        (b"\n  <!DOCTYPE html><title>Sign in - Jenkins</title>", "is an HTML login page"),
        (b'<!DOCTYPE html><a>log in</a><pre class="console-output">', "is an HTML page, not a log"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_log_is_named(saved, data, said):
    with pytest.raises(InputError, match=said):
        excerpt_of(saved(data), 8192, (), {})


def test_a_file_over_the_limit_is_refused_unread(saved, tmp_path):
    with (tmp_path / "build.log").open("wb") as sparse:
        sparse.truncate(2**31 + 1)
    with pytest.raises(InputError, match="over 2 GiB"):
        excerpt_of(str(tmp_path / "build.log"), 8192, (), {})


def test_ariadnes_own_token_is_taken_out_of_an_excerpt(saved):
    assert (
        excerpt_of(saved(b"saw zebra-crossing-9"), 99, (), {"HERMES_API_KEY": "zebra-crossing-9"})
        == "1: saw [REDACTED]\n"
    )
