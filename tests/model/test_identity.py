import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ariadne_triage.errors import InputError
from ariadne_triage.model.globs import listed
from ariadne_triage.model.identity import BuildRef, job_label


def test_a_name_is_a_slug_the_number_and_the_start_of_the_ids_sha256():
    assert BuildRef("team/My App", 42).name == "team-my-app-42-8d680c792982"


def test_jobs_that_share_a_slug_do_not_share_a_name():
    assert len({BuildRef(job, 1).name for job in ("a/b", "a-b", "A-B", "a b")}) == 4


@given(st.text(min_size=1, max_size=300), st.integers(1, 9_999_999_999))
def test_every_name_and_label_is_a_dns_label(job, number):
    for name in (f"{BuildRef(job, number).name}", job_label(job)):
        assert re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", name)


@pytest.mark.parametrize("text", ["app/feature%2Fx/3", "Größe/1", ".hidden/1", "a b/1000000"])
def test_an_id_survives_parsing(text):
    assert BuildRef.parse(text).id == text


@pytest.mark.parametrize(
    "text",
    [
        "app",
        "app/0",
        "app/01",
        "/1",
        "a//b/1",
        "../1",
        "a/./1",
        "a?x/1",
        "a\n/1",
        "app/1\n",
        "app/٣",
        "\udcff/1",
        "a" * 1001 + "/1",
    ],
)
def test_what_is_no_id_is_refused(text):
    with pytest.raises(InputError, match="JOB/NUMBER"):
        BuildRef.parse(text)


@pytest.mark.parametrize(
    ("name", "patterns", "expected"),
    [
        ("app/main", ["app/*", "!app/PR-*"], True),
        ("app/PR-7", ["!app/PR-*", "app/*"], False),
        ("team/app/main", ["team/*"], True),
        ("App", ["app"], False),
        ("app", [], False),
        ("app", ["!other"], False),
    ],
)
def test_job_lists_take_globs_and_exclusions(name, patterns, expected):
    assert listed(name, patterns) is expected
