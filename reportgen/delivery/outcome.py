"""What became of a message, for one recipient."""

from typing import Literal, NamedTuple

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


def describe(outcomes: Outcomes) -> list[str]:
    """A line for each thing that happened, with everyone it happened to; successes first."""
    groups: dict[Outcome, list[str]] = {}
    for address, outcome in sorted(outcomes.items(), key=lambda item: item[1].status != "sent"):
        groups.setdefault(Outcome("sent", "") if outcome.status == "sent" else outcome, []).append(address)
    return [
        _TOLD[status].format(who=", ".join(who), detail=detail) for (status, detail), who in groups.items()
    ]
