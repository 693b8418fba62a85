"""TLS and signing in, at the wire, from the variables that an operator sets."""

import base64
import shutil
from datetime import UTC, datetime

import pytest

from ariadne_triage.clients.opensearch import OpenSearch
from ariadne_triage.config.settings import Settings
from ariadne_triage.demo.serving import json_response
from ariadne_triage.evidence.redaction import Redactor
from tests.context import ask_for, gathered
from tests.tls import PASSWORD, USER, Front, make_certificates

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificates")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_certificates(tmp_path_factory.mktemp("tls"))


def settings(folder, **changes):
    files = {"CA_FILE": "ca.crt", "CERT_FILE": "tls.crt", "KEY_FILE": "tls.key"}
    given = {"USER": USER, "PASSWORD": PASSWORD, **files, **changes}
    return Settings.read(
        {f"OPENSEARCH_{key}": str(folder / value) if value and key in files else value for key, value in given.items()}
    )


def logs(world, folder, scheme="https", **changes):
    def search(request):
        source = {"@timestamp": datetime.now(UTC).isoformat(), "log": request.path}
        return json_response({"hits": {"hits": [{"_index": "kube-1", "_source": source}]}})

    url = f"{scheme}://127.0.0.1:{world.own(Front(search, folder)).server_port}/logs"
    world.search = OpenSearch.configured(settings(folder, URL=url, **changes))
    ask_for(world, commits=False)
    return gathered(world, world.red()).log_evidence


def test_a_private_authority_a_client_certificate_and_a_password_let_the_search_in(world, folder):
    found = logs(world, folder)
    assert ([record.message for record in found.records], found.error) == (["/logs/kube-*/_search"], None)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"CA_FILE": ""}, "certificate verify failed"),
        ({"CERT_FILE": "", "KEY_FILE": ""}, "OPENSEARCH_CERT_FILE"),
        ({"PASSWORD": "wrong"}, "answered 401; check OPENSEARCH_USER"),
        ({"USER": ""}, "set both"),
        ({"CA_FILE": "absent"}, "cannot load OPENSEARCH_CA_FILE: No such file"),
        ({"KEY_FILE": "ca.key"}, "cannot load OPENSEARCH_CERT_FILE and OPENSEARCH_KEY_FILE"),
        ({"CERT_FILE": ""}, "OPENSEARCH_KEY_FILE needs"),
        ({"scheme": "http"}, "must begin with https"),
    ],
)
def test_a_fault_in_access_is_named(world, folder, changes, said):
    found = logs(world, folder, **changes)
    assert found.records == ()
    assert said in found.error


def test_a_certificate_for_another_address_is_refused(world, tmp_path):
    assert "address mismatch" in logs(world, make_certificates(tmp_path, "127.0.0.2")).error


def test_the_password_and_the_clients_key_are_known_to_the_redactor(folder):
    key_line = (folder / "tls.key").read_text().splitlines()[2]
    basic = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    for secret in (PASSWORD, basic, key_line):
        assert secret not in Redactor(settings(folder).secrets)(f"saw {secret} here")
