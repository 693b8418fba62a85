import pytest

from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.clients.jenkins.urls import build_path, split_build_url
from ariadne_triage.demo.serving import Response, Server
from ariadne_triage.errors import BadReplyError, InputError, RefusedError, TemporaryError
from ariadne_triage.model.identity import BuildRef


@pytest.mark.parametrize(
    ("url", "base", "incident_id"),
    [
        ("https://ci.example/job/app/42/", "https://ci.example", "app/42"),
        (
            "https://ci.example/jenkins/job/team/job/my%20app/7/console?x=1#end",
            "https://ci.example/jenkins",
            "team/my app/7",
        ),
        ("http://ci.example/job/app/job/feature%252Fx/3", "http://ci.example", "app/feature%2Fx/3"),
        ("http://ci.example/job/app/job/feature%2Fx/3", "http://ci.example", "app/feature%2Fx/3"),
        ("http://ci.example/view/all/job/app/view/change-requests/job/PR-7/1/", "http://ci.example", "app/PR-7/1"),
        ("http://ci.example/job/job/job/2024/5/testReport/", "http://ci.example", "job/2024/5"),
        ("http://ci.example/job/m/jdk=17,os=linux/42/console", "http://ci.example", "m/jdk=17,os=linux/42"),
        ("http://ci.example/job/m/42/os=my%20box/console", "http://ci.example", "m/os=my box/42"),
        ("http://ci.example/job/m/./os%3Dlinux/42/", "http://ci.example", "m/os=linux/42"),
        ("http://ci.example/job/team/job/a=b/42/artifact/c=d", "http://ci.example", "team/a=b/42"),
        ("http://ci.example/job/app/42/?page=2", "http://ci.example", "app/42"),
    ],
)
def test_a_browsers_url_names_its_build(url, base, incident_id):
    assert split_build_url(url) == (base, BuildRef.parse(incident_id))


@pytest.mark.parametrize(
    "url", ["https://ci.example/", "https://ci.example/job/app/", "https://ci.example/job/%2E%2E/1/"]
)
def test_another_url_is_refused(url):
    with pytest.raises(InputError):
        split_build_url(url)


def test_a_branchs_escaped_name_is_escaped_again():
    assert build_path(BuildRef("app/feature%2Fé x", 3)) == "job/app/job/feature%252F%C3%A9%20x/3"


def build(*actions, **fields):
    state = {"number": 1, "building": False, "result": "FAILURE", "timestamp": 1, "duration": 1}
    return Build.model_validate({**state, "actions": [{}, None, *actions], **fields})


@pytest.mark.parametrize("fields", [{"building": True}, {"inProgress": True}, {"result": None}])
def test_a_result_alone_does_not_make_a_build_terminal(fields):
    assert build().is_terminal
    assert not build(**fields).is_terminal


@pytest.mark.parametrize(
    ("causes", "failed"),
    [
        (["x.TimeoutStepExecution$ExceededTimeout"], True),
        (["x.ExecutorStepExecution$RemovedNodeCause"], True),
        (["x.CauseOfInterruption$UserInterruption"], False),
        (["x.CancelledCause"], False),
        (["x.TimeoutStepExecution$ExceededTimeout", "x.CauseOfInterruption$UserInterruption"], False),
        (["x.TimeoutStepExecution$ExceededTimeout", "x.ParallelStep$FailFastCause"], True),
        (["x.ParallelStep$FailFastCause"], False),
        ([], False),
    ],
)
def test_an_abort_counts_only_if_nobody_chose_it(causes, failed):
    action = {"_class": "jenkins.model.InterruptedBuildAction", "causes": [{"_class": cause} for cause in causes]}
    assert build(action, result="ABORTED").has_failed is failed


def test_parameters_come_from_every_action_and_a_password_has_no_value():
    actions = [
        {"parameters": [{"name": "A", "value": True}]},
        {"parameters": [{"name": "B"}, {"name": "C", "value": ""}]},
    ]
    assert build(*actions).parameters == {"A": "true", "B": None, "C": ""}


def test_credentials_never_follow_a_redirect(world):
    heard = []
    elsewhere = world.own(Server(lambda request: heard.append(request) or Response()))
    world.wire = lambda request, forward: Response(302, b"", {"Location": elsewhere.url})
    with pytest.raises(RefusedError, match="redirects are not followed"):
        world.client().job("app")
    assert heard == []


def test_a_wrong_token_names_the_settings(world):
    with pytest.raises(RefusedError, match=r"401 .*JENKINS_API_TOKEN"):
        world.own(Jenkins(world.url, "ariadne", "wrong")).job("app")


def test_a_jenkins_that_is_starting_is_a_temporary_error(world):
    world.jenkins.starting = True
    with pytest.raises(TemporaryError, match="503"):
        world.client().job("app")


@pytest.mark.parametrize(
    ("body", "said"),
    [(b"<html>Sign in</html>", "did not answer as Jenkins"), (b" " * 17_000_000, "is over")],
    ids=["html", "huge"],
)
def test_a_reply_that_is_not_jenkins_is_named_so(world, body, said):
    world.wire = lambda request, forward: Response(200, body)
    with pytest.raises(BadReplyError, match=said):
        world.client().job("app")
