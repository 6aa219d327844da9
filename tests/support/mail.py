"""A real SMTP server on loopback that misbehaves on request, and a throwaway authority for it."""

import asyncio
import ssl
import threading
from base64 import b64decode
from contextlib import ExitStack
from datetime import UTC, datetime
from email import message_from_bytes, policy
from functools import cache

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult

from reportgen.config.address import parse_mailbox
from reportgen.config.email import Email
from reportgen.delivery.message import Letter
from reportgen.delivery.session import find_server
from reportgen.delivery.transfer import deliver

SENDER = "reports@example.org"
ANN, BOB, CAT = (f"{name}@example.org" for name in ("ann", "bob", "cat"))
SECRET = "pâss-7Hq2-word"
TOKEN = "ya29.Zk8x-token"


@cache
def authority():
    return trustme.CA()


def parse(content):
    return message_from_bytes(content, policy=policy.default)


class _Connection(SMTP):
    line_length_limit = 16_384  # for long tokens


class MailServer:
    """`script` maps a step (an address, "MAIL" or "DATA") to what happens there, one item each time:
    a reply, "drop" to disconnect, or "hang". `limit` is the most recipients of one message, and the reply
    to any more."""

    def __init__(
        self,
        folder,
        security="starttls",
        *,
        script=None,
        certificate=None,
        secret=None,
        limit=None,
        **options,
    ):
        self.security, self.secret, self.limit = security, secret, limit
        self.script = {step: list(acts) for step, acts in (script or {}).items()}
        self.envelopes, self.logins, self.encrypted = [], [], []
        self.connections = 0
        self.hanging = threading.Event()
        self.ca_file = folder / "ca.pem"
        authority().cert_pem.write_to_path(self.ca_file)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        (certificate or authority().issue_cert("127.0.0.1")).configure_cert(context)
        self._loop = asyncio.new_event_loop()

        def connect():
            self.connections += 1
            return _Connection(
                self,
                hostname="mail.example.org",
                loop=self._loop,
                tls_context=context if security == "starttls" else None,
                auth_require_tls=security == "starttls",  # aiosmtpd does not count implicit TLS
                authenticator=self._password,
                **options,
            )

        listening = self._loop.create_server(
            connect, "127.0.0.1", 0, ssl=context if security == "tls" else None
        )
        self._listener = self._loop.run_until_complete(listening)
        self.port = self._listener.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def stop(self):
        async def finish():
            self._listener.close()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(finish(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def settings(self, **smtp):
        trust = {} if self.security == "none" else {"ca_file": str(self.ca_file)}
        return (
            {"host": "127.0.0.1", "port": self.port, "security": self.security, "retry_wait": 0}
            | trust
            | smtp
        )

    @property
    def recipients(self):
        return [envelope.rcpt_tos for envelope in self.envelopes]

    @property
    def messages(self):
        return [parse(envelope.content) for envelope in self.envelopes]

    async def _act(self, step, connection):
        act = self.script[step].pop(0) if self.script.get(step) else "250 OK"
        if act == "drop":
            connection.transport.abort()
        elif act == "hang":
            self.hanging.set()
            await asyncio.Event().wait()
        return act

    def _password(self, connection, session, envelope, mechanism, given):
        password = given.password.decode()
        self.logins.append((mechanism, given.login.decode(), password))
        # Quoting the password, as a careless server might.
        refusal = f"535 5.7.8 {password} is wrong".encode()
        right = password == self.secret
        return AuthResult(success=right, handled=False, message=None if right else refusal)

    async def auth_XOAUTH2(self, connection, arguments):
        given = b64decode(arguments[1]) if arguments[1:] else await connection.challenge_auth("")
        user, token = (part.partition("=")[2] for part in given.decode().split("\1")[:2])
        self.logins.append(("XOAUTH2", user, token.removeprefix("Bearer ")))
        if token == f"Bearer {self.secret}":
            return AuthResult(success=True)
        await connection.challenge_auth('{"status":"401"}')
        return AuthResult(
            success=False, handled=False, message=f"535 5.7.8 {token} in {arguments[-1]} is wrong"
        )

    async def handle_MAIL(self, connection, session, envelope, address, options):
        if self.secret and not session.authenticated:
            return "530 5.7.0 Authentication required"
        reply = await self._act("MAIL", connection)
        if reply.startswith("250"):
            envelope.mail_from = address
        return reply

    async def handle_RCPT(self, connection, session, envelope, address, options):
        if self.limit and len(envelope.rcpt_tos) == self.limit[0]:
            return self.limit[1]
        reply = await self._act(address, connection)
        if reply.startswith("250"):
            envelope.rcpt_tos.append(address)
        return reply

    async def handle_DATA(self, connection, session, envelope):
        # A message is kept before any drop or hang: the case in which sending it again makes a duplicate.
        if not (self.script.get("DATA") or ["250"])[0].startswith(("4", "5")):
            self.envelopes.append(envelope)
            self.encrypted.append(connection.transport.get_extra_info("ssl_object") is not None)
        return await self._act("DATA", connection)


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:

        def start(*arguments, **options):
            server = MailServer(tmp_path, *arguments, **options)
            stack.callback(server.stop)
            return server

        yield start


def letter(to=(ANN,), **changes):
    return Letter(
        **{
            "message_id": "<1@example.org>",
            "date": datetime(2026, 3, 1, tzinfo=UTC),
            "sender": parse_mailbox(SENDER),
            "subject": "Outcome",
            "text": "Text\n",
            "html": "<p>HTML</p>\n",
            "to": [parse_mailbox(address) for address in to],
        }
        | changes
    )


def post(server, addresses=(ANN,), message=None, **smtp):
    """Deliver through `server`, and return each address's last outcome."""
    email = Email.model_validate({"from": SENDER, "to": list(addresses), "smtp": server.settings(**smtp)})
    outcomes = {}
    for news in deliver(find_server(email, server.ca_file.parent), message or letter(addresses), addresses):
        outcomes |= news
    return outcomes


def statuses(outcomes):
    return {address: outcome.status for address, outcome in outcomes.items()}
