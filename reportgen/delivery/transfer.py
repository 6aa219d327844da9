"""A letter to its recipients, with bounded retries and every outcome told as soon as it is known."""

import re
import time
from collections.abc import Iterator, Sequence

from reportgen.delivery.delivery_log import NotSent, Outcome, Outcomes
from reportgen.delivery.message import Letter
from reportgen.delivery.session import MailServer, Reply, Session, explain, open_session

_LONGEST_DETAIL = 400
# Older servers say 552 for 452, so both are temporary: RFC 5321, 4.5.3.1.10.
_TOO_MANY_RECIPIENTS = (452, 552)
_UNCONFIRMED = Outcome("unknown", "the server was given the message and did not confirm it")


def deliver(server: MailServer, letter: Letter, addresses: Sequence[str]) -> Iterator[Outcomes]:
    """A later outcome replaces an earlier one. An unknown is not retried, since it may have arrived."""
    settings = server.email.smtp
    latest: Outcomes = {}
    for attempt in range(settings.retries + 1):
        waiting = [address for address in addresses if not attempt or latest[address].status == "deferred"]
        if not waiting:
            return
        if attempt:
            time.sleep(settings.retry_wait * 2 ** (attempt - 1))
        for outcomes in _attempt(server, letter, waiting):
            news = {address: _one_line(outcome) for address, outcome in outcomes.items()}
            latest |= news
            yield news


def _attempt(server: MailServer, letter: Letter, addresses: list[str]) -> Iterator[Outcomes]:
    told: set[str] = set()
    try:
        with open_session(server) as session:
            # Apart, because a message that needs SMTPUTF8 bounces at any later server that lacks it.
            for international in (False, True):
                group = [address for address in addresses if address.isascii() != international]
                while untold := [address for address in group if address not in told]:
                    for outcomes in _transaction(session, letter, untold, international):
                        told.update(outcomes)
                        yield outcomes
    except (NotSent, OSError) as error:
        outcome = error.outcome if isinstance(error, NotSent) else explain(error, server)
        yield {address: outcome for address in addresses if address not in told}


def _transaction(
    session: Session, letter: Letter, addresses: list[str], international: bool
) -> Iterator[Outcomes]:
    """Gives no outcome for those past the server's limit on recipients: they need another transaction."""
    smtp = session.smtp
    if international and not smtp.has_extn("smtputf8"):
        raise NotSent("refused", "the server takes only ASCII before the @ (it lacks SMTPUTF8)")
    content = letter.as_bytes(international=international)
    options = ["SMTPUTF8", "BODY=8BITMIME"] if international else []
    if smtp.has_extn("size"):
        options.append(f"SIZE={len(content)}")
    reply = smtp.mail(letter.sender.address, options)
    session.expect(250, reply, _step(reply, content, "the sender was not accepted"))

    accepted = []
    for address in addresses:
        reply = smtp.rcpt(address)
        outcome = session.outcome(reply)
        if outcome.status == "sent":
            accepted.append(address)
        elif reply[0] not in _TOO_MANY_RECIPIENTS:
            yield {address: outcome}
        elif accepted:
            break
        else:
            yield {address: Outcome("deferred", outcome.detail)}
    if not accepted:
        smtp.rset()
        return

    # In steps, unlike smtplib's data(): until the closing dot, a lost connection has delivered nothing.
    session.expect(354, smtp.docmd("DATA"), "the message was not accepted")
    smtp.send(re.sub(rb"(?m)^\.", b"..", content))
    yield dict.fromkeys(accepted, _UNCONFIRMED)
    reply = smtp.docmd(".")
    if reply[0] < 200:  # not an SMTP reply, so it says nothing either way
        raise NotSent("deferred", "the server's answer could not be read")
    status, detail = session.outcome(reply)
    if status != "sent":
        detail = f"{_step(reply, content, 'the message was not accepted')}: {detail}"
    yield dict.fromkeys(accepted, Outcome(status, detail))


def _step(reply: Reply, content: bytes, otherwise: str) -> str:
    code, text = reply
    if code == 552 and not text.startswith((b"5.2.2", b"5.7.")):  # a full mailbox, a content filter
        return f"the message, {len(content) / 1000:,.0f} kB, is too large (attach: summary is the smallest)"
    return otherwise


def _one_line(outcome: Outcome) -> Outcome:
    """A server's words go to a terminal and to the record."""
    words = "".join(char if char.isprintable() else " " for char in outcome.detail).split()
    return Outcome(outcome.status, " ".join(words)[:_LONGEST_DETAIL])
