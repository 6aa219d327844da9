"""Outcomes and retries, against a real server."""

import socket
import ssl
import subprocess
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
import trustme
from support.mail import ANN, BOB, CAT, SECRET, authority, letter, post, statuses


@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
def test_each_kind_of_connection_delivers(serve, security):
    server = serve(security)
    assert statuses(post(server)) == {ANN: "sent"}
    assert server.recipients == [[ANN]]
    assert server.encrypted == [security != "none"]


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("fault", ["authority", "name", "expired", "no ca_file"])
def test_a_wrong_certificate_is_refused_before_the_password_is_sent(serve, monkeypatch, security, fault):
    monkeypatch.setenv("SMTP_SECRET", SECRET)
    certificate = (trustme.CA() if fault == "authority" else authority()).issue_cert(
        "other.example.org" if fault == "name" else "127.0.0.1",
        not_after=datetime(2001, 1, 1, tzinfo=UTC) if fault == "expired" else None,
    )
    server = serve(security, certificate=certificate, secret=SECRET)
    trust = {"ca_file": None} if fault == "no ca_file" else {}
    status, detail = post(server, password_env="SMTP_SECRET", **trust)[ANN]
    assert status == "refused"
    assert "certificate" in detail and "not trusted" in detail
    assert ("renew" if fault == "expired" else "ca_file") in detail
    assert (server.connections, server.logins, server.envelopes) == (1, [], [])


@pytest.mark.slow
@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(
    ("extensions", "cause"),
    [
        (["basicConstraints=critical,CA:TRUE"], "key usage"),
        (["basicConstraints=CA:TRUE", "keyUsage=keyCertSign"], "not marked critical"),
    ],
)
def test_an_authority_that_strict_checking_refuses_gets_its_cause(
    serve, tmp_path, monkeypatch, security, extensions, cause
):
    def certify(name, extensions, *issuer):
        request = f"req -x509 -config empty -newkey rsa:2048 -nodes -subj /CN={name} -keyout {name}.key"
        added = [f"-addext={extension}" for extension in extensions]
        command = ["openssl", *request.split(), "-out", f"{name}.pem", *added, *issuer]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    def trust(strict):
        def context(**options):
            made = default_context(**options)
            made.verify_flags = ssl.VERIFY_X509_STRICT if strict else ssl.VERIFY_DEFAULT
            return made

        monkeypatch.setattr(ssl, "create_default_context", context)

    (tmp_path / "empty").touch()
    certify("private", [*extensions, "subjectKeyIdentifier=hash"])
    certify("server", ["subjectAltName=IP:127.0.0.1"], "-CA", "private.pem", "-CAkey", "private.key")
    files = (tmp_path / "server.pem", tmp_path / "server.key")
    server = serve(
        security, certificate=SimpleNamespace(configure_cert=lambda to: to.load_cert_chain(*files))
    )
    default_context = ssl.create_default_context

    trust(strict=False)
    assert statuses(post(server, ca_file="private.pem")) == {ANN: "sent"}
    trust(strict=True)  # the default from Python 3.13
    status, detail = post(server, ca_file="private.pem")[ANN]
    assert status == "refused"
    assert cause in detail and "Python 3.13" in detail and detail.endswith("3.12")
    assert "ca_file" not in detail


@pytest.mark.parametrize(
    ("security", "words"), [("starttls", "does not offer STARTTLS"), ("tls", "check port")]
)
def test_there_is_no_falling_back_to_plain_text(serve, security, words):
    server = serve("none")
    status, detail = post(server, security=security)[ANN]
    assert status == "refused" and words in detail
    assert server.envelopes == []


def test_one_recipient_of_three_refused(serve):
    server = serve(script={BOB: ["550 5.1.1 No such user"]})
    outcomes = post(server, [ANN, BOB, CAT])
    assert statuses(outcomes) == {ANN: "sent", BOB: "refused", CAT: "sent"}
    assert outcomes[BOB].detail == "550 5.1.1 No such user"
    assert (server.connections, server.recipients) == (1, [[ANN, CAT]])


@pytest.mark.slow
@pytest.mark.parametrize("step", ["MAIL", ANN, "DATA"])
def test_451_then_success(serve, step):
    server = serve(script={step: ["451 4.3.0 Try later"]})
    assert statuses(post(server)) == {ANN: "sent"}
    assert (server.connections, server.recipients) == (2, [[ANN]])


def test_a_retry_reaches_only_the_deferred(serve):
    server = serve(script={BOB: ["450 4.2.0 Busy"], CAT: ["550 No"]})
    assert statuses(post(server, [ANN, BOB, CAT])) == {ANN: "sent", BOB: "sent", CAT: "refused"}
    assert server.recipients == [[ANN], [BOB]]


@pytest.mark.slow
@pytest.mark.parametrize("code", [452, 552])
def test_recipients_over_the_servers_limit_follow_at_once_and_use_no_retry(serve, code):
    server = serve(limit=(2, f"{code} Too many recipients"))
    everyone = [f"reader{at}@example.org" for at in range(5)]
    assert statuses(post(server, everyone, retries=0)) == dict.fromkeys(everyone, "sent")
    assert (server.connections, server.recipients) == (1, [everyone[:2], everyone[2:4], everyone[4:]])


def test_a_lasting_552_for_one_recipient_is_deferred_and_holds_nobody_up(serve):
    server = serve(script={BOB: ["552 5.2.2 Mailbox full"] * 9})
    outcomes = post(server, [ANN, BOB, CAT], retries=1)
    assert statuses(outcomes) == {ANN: "sent", BOB: "deferred", CAT: "sent"}
    assert outcomes[BOB].detail == "552 5.2.2 Mailbox full"
    assert (server.connections, server.recipients) == (2, [[ANN], [CAT]])


def test_a_connection_lost_between_two_transactions_repeats_only_the_second(serve):
    server = serve(limit=(1, "552 Too many recipients"), script={"MAIL": ["250 OK", "drop"]})
    assert statuses(post(server, [ANN, BOB])) == {ANN: "sent", BOB: "sent"}
    assert server.recipients == [[ANN], [BOB]]


def test_retries_back_off_and_end(serve, monkeypatch):
    waits = []
    # Not time.sleep itself, on which the threads of other tests' servers wait.
    monkeypatch.setattr("reportgen.delivery.transfer.time", SimpleNamespace(sleep=waits.append))
    server = serve(script={ANN: ["451 Greylisted"] * 9})
    assert post(server, retry_wait=5)[ANN] == ("deferred", "451 Greylisted")
    assert (server.connections, waits) == (4, [5, 10, 20])


@pytest.mark.slow
@pytest.mark.parametrize("act", ["drop", "hang", "garbage"])
def test_no_answer_after_data_is_unknown_and_not_retried(serve, act):
    server = serve(script={"DATA": [act], BOB: ["550 No"]})
    assert statuses(post(server, [ANN, BOB], timeout=1)) == {ANN: "unknown", BOB: "refused"}
    assert (server.connections, server.recipients) == (1, [[ANN]])


@pytest.mark.slow
@pytest.mark.parametrize("act", ["drop", "hang"])
def test_no_answer_before_data_is_retried_for_all(serve, act):
    server = serve(script={BOB: [act]})
    assert statuses(post(server, [ANN, BOB], timeout=1)) == {ANN: "sent", BOB: "sent"}
    assert server.recipients == [[ANN, BOB]]


@pytest.mark.slow
@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(
    ("listens", "words"), [(True, "did not answer in 0.1 s"), (False, "could not be reached")]
)
def test_a_server_that_never_greets(serve, security, listens, words):
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        if listens:
            mute.listen()
        status, detail = post(serve(security), port=mute.getsockname()[1], timeout=0.1, retries=1)[ANN]
    assert status == "deferred" and words in detail


@pytest.mark.parametrize(
    "options", [{"data_size_limit": 50_000}, {"script": {"DATA": ["552 5.3.4 Too big"]}}]
)
def test_a_message_too_large_is_named(serve, options):
    server = serve(**options)
    status, detail = post(server, message=letter(attachments={"a.pdf": bytes(100_000)}))[ANN]
    assert status == "refused"
    assert "138 kB, is too large" in detail and "552" in detail
    assert (server.connections, server.envelopes) == (1, [])


def test_lines_that_start_with_a_dot_survive(serve):
    server = serve()
    post(server, message=letter(text="a\n.\n.b\nQUIT\n"))
    assert server.messages[0].get_body(["plain"]).get_content().splitlines() == ["a", ".", ".b", "QUIT"]


@pytest.mark.parametrize("smtputf8", [True, False])
def test_a_non_ascii_address_does_not_sink_the_others(serve, smtputf8):
    server, zoe = serve(enable_SMTPUTF8=smtputf8), "zoé@example.org"
    outcomes = post(server, [zoe, ANN])
    assert statuses(outcomes) == {ANN: "sent", zoe: "sent" if smtputf8 else "refused"}
    assert server.envelopes[0].content.isascii()
    if smtputf8:
        assert server.recipients == [[ANN], [zoe]]
        assert zoe.encode() in server.envelopes[1].content
    else:
        assert "SMTPUTF8" in outcomes[zoe].detail


def test_a_servers_words_are_one_short_line(serve):
    server = serve(script={ANN: ["550-\x1b[2Jfirst\r\n550 " + "x" * 900]})
    detail = post(server)[ANN].detail
    assert detail.startswith("550 [2Jfirst xxx") and len(detail) == 400
