"""Passwords and tokens: they reach the server and nothing else."""

import json
import logging
import sys
from base64 import b64encode
from functools import partial
from types import SimpleNamespace

import msal
import pytest
import requests
from support.mail import ANN, SECRET, SENDER, TOKEN, post, statuses

from reportgen.errors import ConfigError, MachineError

APP = {"tenant": "example.org", "client_id": "app-id", "client_secret_env": "SMTP_SECRET"}


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    monkeypatch.setenv("SMTP_SECRET", SECRET)
    monkeypatch.setenv("SMTP_TOKEN", TOKEN)


def python(code, *arguments):
    return [sys.executable, "-Sc", code, *arguments]


@pytest.mark.slow
@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(("lacking", "used"), [([], "PLAIN"), (["PLAIN"], "LOGIN")])
def test_password_login(serve, security, lacking, used):
    server = serve(security, secret=SECRET, auth_exclude_mechanism=lacking)
    assert statuses(post(server, username="reports", password_env="SMTP_SECRET")) == {ANN: "sent"}
    assert server.logins == [(used, "reports", SECRET)]


def test_a_password_file_as_notepad_saves_it(serve, tmp_path):
    (tmp_path / "secret.txt").write_bytes(f"{SECRET}\r\n".encode("utf-8-sig"))
    server = serve(secret=SECRET)
    assert statuses(post(server, password_file="secret.txt")) == {ANN: "sent"}
    assert server.logins == [("PLAIN", SENDER, SECRET)]


@pytest.mark.parametrize("login", [{"password_env": "SMTP_SECRET"}, {"token_env": "SMTP_TOKEN"}])
def test_a_wrong_secret_is_tried_once_and_not_repeated_back(serve, login):
    server = serve(secret="another")
    status, detail = post(server, **login)[ANN]
    assert status == "refused" and len(server.logins) == 1
    assert "login was not accepted: 535 5.7.8" in detail and "(secret)" in detail
    assert not any(leak in detail for leak in (SECRET, TOKEN, b64encode(b"user=repo").decode()))


def test_a_server_without_the_mechanism_is_named(serve):
    server = serve(auth_exclude_mechanism=["XOAUTH2"])
    status, detail = post(server, token_env="SMTP_TOKEN")[ANN]
    assert (status, detail) == ("refused", "the server offers no login by XOAUTH2 (it offers LOGIN, PLAIN)")


@pytest.mark.parametrize("token", [TOKEN, "e" * 2500], ids=["short", "over a command line"])
def test_xoauth2_from_a_variable(serve, monkeypatch, token):
    monkeypatch.setenv("SMTP_TOKEN", token)
    server = serve(secret=token)
    assert statuses(post(server, token_env="SMTP_TOKEN")) == {ANN: "sent"}
    assert server.logins == [("XOAUTH2", SENDER, token)]


def test_a_token_command_runs_without_a_shell(serve):
    server = serve(secret="$HOME;*")
    command = python("import sys; print(sys.argv[1])", "$HOME;*")
    assert statuses(post(server, token_command=command)) == {ANN: "sent"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "expected", "words"),
    [
        (f"import sys; print('{TOKEN}'); sys.exit('{TOKEN}')", "deferred", "status 1"),
        (f"print('token:', '{TOKEN}')", "refused", "nothing else"),
        ("", "refused", "nothing else"),
        ("import time; time.sleep(60)", "deferred", "did not finish"),
    ],
)
def test_a_token_command_that_fails(serve, capfd, code, expected, words):
    server = serve()
    timeout = 0.2 if "sleep" in code else 60
    status, detail = post(server, token_command=python(code), retries=0, timeout=timeout)[ANN]
    assert status == expected and words in detail
    assert TOKEN not in detail + "".join(capfd.readouterr())
    assert server.connections == 0


@pytest.mark.parametrize(
    ("smtp", "words"),
    [
        ({"password_env": "NOT_SET"}, "password_env: the variable NOT_SET is not set"),
        ({"password_env": "hunter2"}, "password_env: the variable it names is not set"),
        ({"token_env": "IS_BLANK"}, "IS_BLANK is empty"),
        ({"password_file": "absent"}, "cannot be read"),
        ({"password_file": "ca.pem"}, "one line"),
        ({"token_command": ["./absent"]}, "not a program"),
        ({"microsoft": APP | {"client_secret_env": "NOT_SET"}}, "client_secret_env: the variable NOT_SET"),
        ({"ca_file": "absent"}, "ca_file: absent cannot be read"),
        ({"ca_file": __file__}, "no certificate"),
    ],
)
def test_what_is_missing_is_named_without_a_connection(serve, monkeypatch, smtp, words):
    monkeypatch.setenv("IS_BLANK", "")
    server = serve()
    with pytest.raises(ConfigError, match=words):
        post(server, **smtp)
    assert server.connections == 0


class SignInService:
    """Stands in for the HTTP client of the real msal."""

    def __init__(self, monkeypatch, *answers):
        self.answers, self.requests = list(answers), []
        application = partial(msal.ConfidentialClientApplication, http_client=self)
        monkeypatch.setattr(msal, "ConfidentialClientApplication", application)

    def _response(self, status, body):
        return SimpleNamespace(
            status_code=status, text=json.dumps(body), headers={}, raise_for_status=lambda: None
        )

    def get(self, url, **_):
        base, found, _ = url.partition("/v2.0/.well-known/")
        if not found or "unknown" in base:
            return self._response(400, {"error": "invalid_tenant"})
        paths = {"authorization_endpoint": "oauth2/v2.0/authorize", "token_endpoint": "oauth2/v2.0/token"}
        return self._response(
            200, {key: f"{base}/{path}" for key, path in (paths | {"issuer": "v2.0"}).items()}
        )

    def post(self, url, data, **_):
        self.requests.append((url, data))
        answer = self.answers.pop(0)
        if isinstance(answer, Exception):
            raise answer
        return self._response(*answer)


GRANTED = (200, {"access_token": TOKEN, "token_type": "Bearer", "expires_in": 3600})


def test_microsoft_client_credentials(serve, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "msal")
    service, server = SignInService(monkeypatch, GRANTED), serve(secret=TOKEN)
    assert statuses(post(server, microsoft=APP)) == {ANN: "sent"}
    [(url, form)] = service.requests
    assert url == "https://login.microsoftonline.com/example.org/oauth2/v2.0/token"
    assert (form["grant_type"], form["client_id"]) == ("client_credentials", "app-id")
    assert (form["client_secret"], form["scope"]) == (SECRET, "https://outlook.office365.com/.default")
    assert server.logins == [("XOAUTH2", SENDER, TOKEN)]
    logged = "".join(record.getMessage() for record in caplog.records if record.name.startswith("msal"))
    assert logged and TOKEN not in logged and "7Hq2" not in logged


@pytest.mark.slow
@pytest.mark.parametrize(
    "outage", [ConnectionError(), (503, {}), (400, {"error": "temporarily_unavailable"})]
)
def test_an_outage_at_microsoft_is_retried(serve, monkeypatch, outage):
    SignInService(monkeypatch, outage, GRANTED)
    assert statuses(post(serve(secret=TOKEN), microsoft=APP)) == {ANN: "sent"}


def test_a_certificate_refused_on_the_way_to_microsoft_gets_its_cause(serve, monkeypatch):
    with requests.Session() as client, pytest.raises(requests.exceptions.SSLError) as refusal:
        client.trust_env = False
        client.get(f"https://127.0.0.1:{serve('tls').port}", timeout=5)
    SignInService(monkeypatch, refusal.value)
    status, detail = post(serve(), microsoft=APP)[ANN]
    assert status == "refused" and "not trusted (unable to get local issuer certificate)" in detail


def test_microsofts_refusals_are_named(serve, monkeypatch):
    SignInService(
        monkeypatch, (401, {"error": "invalid_client", "error_description": f"AADSTS7000215 {SECRET}"})
    )
    assert post(serve(), microsoft=APP)[ANN] == ("refused", "Microsoft gave no token: AADSTS7000215 (secret)")
    status, detail = post(serve(), microsoft=APP | {"tenant": "unknown"})[ANN]
    assert status == "refused" and "tenant unknown" in detail


def test_microsoft_without_its_extra(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "msal", None)
    with pytest.raises(MachineError, match=r"\.\[microsoft\]"):
        post(serve(), microsoft=APP)
