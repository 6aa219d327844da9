"""What became of each recipient, and delivery.json, which remembers it."""

from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from reportgen.errors import DataError
from reportgen.formats import RECORD_FILE

# deferred: may work later. refused: will not until something is changed.
# unknown: the server was given the whole message and did not say whether it kept it.
Status = Literal["sent", "deferred", "refused", "unknown"]


class Outcome(NamedTuple):
    status: Status
    detail: str


Outcomes = dict[str, Outcome]  # by address


class NotSent(Exception):
    """Ends an attempt for everyone who is still waiting."""

    def __init__(self, status: Status, detail: str) -> None:
        super().__init__(detail)
        self.outcome = Outcome(status, detail)


_TOLD: dict[Status, str] = {
    "sent": "Sent to {who}",
    "deferred": "Not sent, for now, to {who}: {detail}",
    "refused": "Not sent to {who}: {detail}",
    "unknown": "Perhaps sent to {who}: {detail}",
}


def describe_outcomes(outcomes: Outcomes) -> list[str]:
    """A line for each thing that happened, with everyone it happened to; successes first."""
    groups: dict[Outcome, list[str]] = {}
    for address, outcome in sorted(outcomes.items(), key=lambda item: item[1].status != "sent"):
        groups.setdefault(Outcome("sent", "") if outcome.status == "sent" else outcome, []).append(address)
    return [
        _TOLD[status].format(who=", ".join(who), detail=detail) for (status, detail), who in groups.items()
    ]


FORMAT = 1


class LogLine(msgspec.Struct):
    status: Status
    detail: str
    at: datetime


class Mailing(msgspec.Struct):
    """One message, however many calls it takes to reach everyone."""

    message_id: str
    recipients: dict[str, LogLine] = {}  # by address, in lower case

    def status(self, address: str) -> Status | None:
        entry = self.recipients.get(address.lower())
        return entry.status if entry else None

    def note(self, outcomes: Outcomes, at: datetime) -> None:
        for address, (status, detail) in outcomes.items():
            self.recipients[address.lower()] = LogLine(status, detail, at)


class DeliveryRecord(msgspec.Struct):
    format: int
    report_sha256: str
    mailings: list[Mailing]  # oldest first; each --again adds one

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"


def parse_record(content: bytes | None, report_sha256: str) -> DeliveryRecord:
    """The record of this report. One left by a report that it replaced in the same folder does not count."""
    fresh = DeliveryRecord(FORMAT, report_sha256, [])
    if content is None:
        return fresh
    try:
        record = msgspec.json.decode(content, type=DeliveryRecord)
    except (msgspec.DecodeError, UnicodeDecodeError):
        record = None
    if record and record.format == FORMAT:
        return record if record.report_sha256 == report_sha256 else fresh
    raise DataError(
        f"{RECORD_FILE} is damaged or from a later reportgen, so who has had the report is not known. "
        "Move it away to send to everyone."
    )
