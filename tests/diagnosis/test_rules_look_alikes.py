"""Failures that have a transient fault's words, and that a rebuild would not mend."""

import pytest

from tests.consoles import chatter
from tests.rulings import failed_step, ruling

RESET = "curl: (56) Recv failure: Connection reset by peer"
ARCHIVE = "https://files.example/tool.tgz"
NO_LISTS = "W: Failed to fetch http://apt.example/InRelease  Temporary failure resolving 'apt.example'"
NO_PACKAGE = "E: Unable to locate package cart"


def is_retried(*lines):
    return ruling(failed_step(*lines)).diagnosis.requested_action is not None


@pytest.mark.parametrize("echo", ["+ ", "", "C:\\ws>", "#9 [5/5] RUN ", "Step 5/5 : RUN "])
def test_in_any_echo_a_download_is_retried_and_a_probe_is_not(echo):
    assert is_retried(f"{echo}curl -fO {ARCHIVE}", RESET)
    assert not is_retried(f"{echo}curl -f https://shop.example/orders", RESET)


@pytest.mark.parametrize(
    "command",
    [
        "./smoke.sh",
        f"curl -O {ARCHIVE}\n./smoke.sh",
        f"#9 [5/5] RUN curl -O {ARCHIVE} && ./smoke.sh",
        f"curl -O {ARCHIVE} && curl https://shop.example/",
        "curl -o page https://shop.example/cart",
        "curl -O https://shop.example/static/app.js",
        "curl -o all.zip https://shop.example/api/export",
        f"curl -o /dev/null {ARCHIVE}",
        *(f"curl -O http://{host}/a.zip" for host in ("10.0.0.3", "cart.shop.svc", "pr-4.shop.example", "$HOST")),
        *(f"curl {flag} {ARCHIVE}" for flag in ("-X DELETE", "-sXPUT", "-d a=1", "-F a=@b", "-fT a", "--json {}")),
        f"wget --post-file=a {ARCHIVE}",
        f"curl -O {ARCHIVE} {'-H a:b ' * 50}-X PUT {'-H a:b ' * 50}",
    ],
    ids=lambda command: command[:60],
)
def test_a_fetch_that_shows_no_download_from_outside_is_not_retried(command):
    assert not is_retried(command, RESET)


@pytest.mark.parametrize(
    "output",
    [
        "+ scp a web.example:\nssh: connect to host web.example port 22: Connection timed out",
        "+ vagrant ssh\nkex_exchange_identification: read: Connection reset by peer",
        "still waiting\nERROR: Timeout after 5 minutes",
        "remote: possible repository corruption on the remote side.\nfatal: early EOF\nfatal: index-pack",
        "+ git push apps main\nremote: releasing\nfatal: early EOF",
        "fatal: unable to access 'https://gti/a.git/': Could not resolve host: gti",
        "java.nio.channels.ClosedChannelException",
        "hudson.remoting.ChannelClosedException: the channel under test is closed",
        "Pod failed: Evicted",
        "Error: GET /orders gave 429 Too Many Requests",
        "toomanyrequests: Data limit exceeded",
        "An error occurred (TooManyRequestsException) when calling the Invoke operation: Rate Exceeded.",
        "An error occurred (InternalFailure) when calling the CreateDeployment operation",
        "+ aws --endpoint-url http://s3:4566 s3 ls\nAn error occurred (503) when calling the ListBuckets operation",
        'Get "https://shop.example/v2/orders": net/http: TLS handshake timeout',
        'Get "https://kind-registry:5000/v2/": net/http: TLS handshake timeout',
        "Error response from daemon: failed to initialize logging driver: dial tcp 192.0.2.1:24224: i/o timeout",
        "+ npm run e2e\nnpm error code ECONNRESET",
        "+ npm publish\nnpm error code ETIMEDOUT",
        "[ERROR] Failed to deploy artifacts: Could not transfer artifact a:b:jar:1 from/to releases: Read timed out",
        "Downloading https://files.example/gradle-8.9-bin.zip\n> Connection reset",
        "Caused by: operation timed out",
        "Smoke.proj(4,5): error : Response status code does not indicate success: 503 (Service Unavailable).",
        "Error: failed to fetch https://shop.example/orders : 503 Service Unavailable",
        "Curl error: Timeout was reached",
    ],
    ids=lambda output: output[:50],
)
def test_the_same_words_from_another_tool_or_request_are_not_retried(output):
    assert not is_retried(output)


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        ([NO_LISTS, "+ apt-get install cart", *chatter(60), NO_PACKAGE], "package_lists_unreachable"),
        ([f"#6 3.1 {NO_LISTS}", f"#6 3.2 {NO_PACKAGE}"], "package_lists_unreachable"),
        ([NO_PACKAGE], "dependency_missing"),
        ([NO_LISTS, "the sum is wrong"], None),
        (["ERROR: Timeout after 10 minutes", "ERROR: Error fetching remote repo 'origin'"], "git_unreachable"),
    ],
)
def test_a_rule_that_needs_a_second_line_counts_only_with_it(lines, rule):
    assert ruling(failed_step(*lines)).basis.rule == rule


@pytest.mark.parametrize("length", [0, 200])
@pytest.mark.parametrize("words", ["Failure to transfer a:b:jar:1 from {} was", "a:b:jar:1 failed to transfer from {}"])
def test_a_failure_that_maven_has_cached_needs_a_forced_update(words, length):
    cached = f"{words.format('https://packages.example')} cached in the local repository{' and so on' * 15}"
    original = "Original error: Could not transfer artifact a:b:jar:1 from/to mirror: Connection reset"
    diagnosis, _ = ruling(failed_step(f"[ERROR] {'a' * length} {cached}. {original}"))
    assert (diagnosis.requested_action, "`-U`" in diagnosis.reason) == (None, True)
