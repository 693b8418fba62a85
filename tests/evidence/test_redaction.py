import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ariadne_triage.evidence.redaction import Redactor

FORMS = [
    "Authorization: Basic {}",
    '{{"authorization": "token {}"}}',
    "curl -H 'X-Auth: Bearer {}' https://api.example",
    "Set-Cookie: a=b; sid={}; Path=/",
    "+ export DB_PASSWORD={}",
    "DEPLOY_PSW='two words {}'",
    '{{"client_secret": "{}"}}',
    '{{\\"api_key\\": \\"{}\\"}}',
    "  token: {}",
    "mvn -Dsonar.login={} verify",
    "tool --password {} run",
    "docker login -u ci -p {} images.example",
    "curl -u ci:{} https://api.example",
    "git clone https://ci:{}@git.example/app.git",
    "git clone https://ci:a/{}@git.example/app.git",
    "GET /hook?access_token={}",
    "GET /blob?sv=1&sig={}",
    "DB_PASSWORD_PROD={}",
    "SECRET_KEY_BASE: {}",
    "PASS={}",
    "+ export 'DB_PASSWORD=two {}'",
    "Server=db;Pwd={};",
    "Using API token: {}",
    '{{"auth":"{}"}}',
    "<password>{}</password>",
    "    client-key-data: {}",
    "mysql -u root -p{} shop",
    "sshpass -p {} ssh host",
    "keytool -storepass {}",
    "using ghp_{}abcdefghijkl",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
    "pass\x1b[0mword={}",
    "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
]


@given(st.sampled_from(FORMS), st.text("abcdefXYZ0123456789", min_size=8, max_size=40))
def test_a_planted_secret_does_not_survive(form, rest):
    assert f"s3{rest}" not in Redactor()(f"before\n{form.format(f's3{rest}')}\nafter")


@pytest.mark.parametrize(
    "line",
    [
        "Checking out Revision 5d41402abc4b2a76b9719d911017c592ae3f0b7e",
        "sha256:" + "ab12" * 16,
        "ab12" * 16,
        "E   assert token == expected_token",
        "WorkflowScript: 1: unexpected token: < @ line 1",
        "failed to fetch oauth token: unexpected status 401 Unauthorized",
        "FAILED tests/test_token.py::test_refresh_token - KeyError",
        "sh: 1: get-token: not found",
        "src/auth/token: No space left on device",
        "ERROR: authorization: denied by policy",
        "--- PASS: TestTotal (0.00s)",
        "GET http://mirror.example:8080/@scope/name",
        "docker run -u 1000:1000 -p 80:80 app",
    ],
)
def test_what_explains_a_failure_survives(line):
    assert Redactor()(line) == line


@pytest.mark.parametrize("user", ["a:", "ab:", "abc:"])
def test_ariadnes_own_credential_goes_in_any_base64_alignment(user):
    encoded = base64.b64encode(f"{user}own-credential-42".encode()).decode()
    redacted = Redactor(["own-credential-42"])(f"own-credential-42 and {encoded}")
    assert redacted.count("[REDACTED]") == 2
    assert encoded[8:-4] not in redacted
