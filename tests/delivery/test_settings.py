"""The email part of a config."""

import pytest

from reportgen.config import load_config
from reportgen.config.address import Mailbox
from reportgen.errors import ConfigError

REST = {
    "classes": ["a", "b"],
    "positive": "a",
    "datasets": {"d": {"counts": {"tp": 1, "fp": 1, "fn": 1, "tn": 1}}},
}
APP = {"tenant": "t", "client_id": "c"}


def load(**email):
    sound = {"from": "reports@example.org", "to": "risk@example.org", "smtp": {"host": "mail.example.org"}}
    return load_config(REST | {"email": sound | email}).email


@pytest.mark.parametrize(
    ("typed", "name", "address"),
    [
        (" Risk@Example.ORG ", "", "Risk@example.org"),
        ("<o'neil+audit@example.org>", "", "o'neil+audit@example.org"),
        ('"Risk, Europe" <risk@example.org>', "Risk, Europe", "risk@example.org"),
        ('"risk@example.org" <risk@example.org>', "risk@example.org", "risk@example.org"),
        ("Qualité (Lyon)<zoé@Bücher.example>", "Qualité (Lyon)", "zoé@xn--bcher-kva.example"),
        ("a@xn--strae-oqa.example", "", "a@xn--strae-oqa.example"),
        ("root@localhost", "", "root@localhost"),
    ],
)
def test_addresses_as_people_type_them(typed, name, address):
    assert load(to=typed).to == load(to=[typed]).to == (Mailbox(name, address),)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("risk", "is not an address"),
        ("risk@", "is not an address"),
        ("Risk risk@example.org", "is not an address"),
        ("mailto:risk@example.org", "is not an address"),
        ("a..b@example.org", "is not an address"),
        ("=?utf-8?q?b?=@example.org", "is not an address"),
        ("risk@example,org", "no valid domain"),
        ("risk@example..org", "no valid domain"),
        ("a@example.org; b@example.org", "as a list"),
        ("A <a@example.org>, B <b@example.org>", "as a list"),
        ("a@example.org\nBcc: b@example.org", "more than one @"),
        ("risk\u200b@example.org", "invisible"),
        ("a@straße.example", "xn--"),
        ("a" * 300 + "@example.org", "longer than"),
        ({"Risk": "a@example.org"}, "should be an address"),
    ],
)
def test_a_bad_address_is_refused(typed, words):
    with pytest.raises(ConfigError, match=rf"1 problem:\n  email.cc\[2\]: .*{words}"):
        load(cc=["ann@example.org", typed])


@pytest.mark.parametrize(
    ("smtp", "protection", "port"),
    [
        ({}, "starttls", 587),
        ({"port": 465}, "tls", 465),
        ({"security": "tls"}, "tls", 465),
        ({"port": 25}, "starttls", 25),
        ({"security": "none"}, "none", 25),
    ],
)
def test_plain_text_is_never_a_default(smtp, protection, port):
    settings = load(smtp={"host": "::1"} | smtp).smtp
    assert (settings.protection, settings.endpoint) == (protection, ("::1", port))


@pytest.mark.parametrize(
    ("smtp", "words"),
    [
        ({"username": "u", "password": "hunter2!"}, "password_env or password_file"),
        ({"token": "hunter2!"}, "token_env or token_command"),
        ({"microsoft": APP | {"client_secret": "hunter2!"}}, "client_secret_env or client_secret_file"),
        ({"password_env": "hunter2!"}, "name of a variable"),
        ({"token_command": "echo hunter2!"}, "as a list"),
        ({"host": "smtp://u:hunter2!@mail.example.org"}, "only the server's name"),
        ("smtp://u:hunter2!@mail.example.org", "should be a mapping"),
        ({"security": "none", "password_env": "A"}, "plain text"),
        ({"security": "none", "token_command": ["a"]}, "plain text"),
        ({"security": "none", "microsoft": APP | {"client_secret_env": "A"}}, "plain text"),
        ({"password_env": "A", "token_env": "B"}, "keep one"),
        ({"username": "u"}, "needs one of password_env"),
        ({"microsoft": APP}, "needs either"),
    ],
)
def test_unsafe_settings_are_refused_without_echoing_a_secret(smtp, words):
    with pytest.raises(ConfigError, match=words) as refusal:
        load(smtp=smtp if isinstance(smtp, str) else {"host": "mail.example.org"} | smtp)
    assert "hunter2" not in str(refusal.value)


def test_someone_must_receive_and_anyone_can_answer():
    with pytest.raises(ConfigError, match="needs an address in to, cc or bcc"):
        load(to=[])
    with pytest.raises(ConfigError, match="ASCII"):
        load(reply_to="zoé@example.org")
