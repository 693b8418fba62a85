import pytest

from ariadne_triage.config.settings import Settings
from ariadne_triage.config.switches import switches_from
from ariadne_triage.errors import InputError


def test_by_default_nothing_may_be_done():
    switches = switches_from({"ARIADNE_HERMES_AUTOREMEDIATION_ENABLED": ""})
    assert (switches.triage, switches.remediation, switches.jobs, switches.actions) == (True, False, (), ())


def test_lists_may_have_spaces_and_line_breaks():
    assert switches_from({"ARIADNE_HERMES_AUTOTRIAGE_JOB_ALLOWLIST": "a, my job,\r\n!c "}).jobs == ("a", "my job", "!c")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ARIADNE_HERMES_AUTOREMEDIATION_ENABLED", "maybe"),
        ("ARIADNE_HERMES_MAX_ACTIONS_PER_INCIDENT", "2"),
        ("ARIADNE_HERMES_MIN_CONFIDENCE", "85"),
        ("ARIADNE_HERMES_MIN_CONFIDENCE", "nan"),
    ],
)
def test_a_wrong_switch_is_named(name, value):
    with pytest.raises(InputError, match=name):
        switches_from({name: value})


@pytest.mark.parametrize(
    "url",
    ["ci.example", "ftp://ci.example", "http://", "http://a..b", "http://ci.example:x", "http://u:hunter2@ci.example"],
)
def test_a_wrong_address_is_named_and_not_repeated(url):
    with pytest.raises(InputError, match="JENKINS_BASE_URL") as error:
        Settings.read({"JENKINS_BASE_URL": url})
    assert "hunter2" not in str(error.value)


def test_an_address_has_one_spelling():
    assert (
        Settings.read({"JENKINS_BASE_URL": "HTTPS://CI.example:443/jenkins/\r\n"}).jenkins_base_url
        == "https://ci.example/jenkins"
    )
