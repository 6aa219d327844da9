"""What people decided about a stored report, and who has yet to."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, get_args
from unicodedata import normalize

from reportgen.report.document import SignOff
from reportgen.report.record import Record

Decision = Literal["rejected", "conditional", "approved"]  # gravest first


class Review(Record, frozen=True):
    role: str
    name: str  # as typed: it proves nothing
    date_: date
    decision: Decision
    comment: str | None = None  # Markdown


def folded(text: str) -> str:
    return " ".join(normalize("NFC", text).casefold().split())


def in_force(reviews: Sequence[Review]) -> list[Review]:
    """Each person's last word in each role, gravest first. Nobody's approval lifts another's rejection."""
    last = {(folded(review.role), folded(review.name)): review for review in reviews}
    return sorted(last.values(), key=lambda review: get_args(Decision).index(review.decision))


def has_objection(reviews: Sequence[Review]) -> bool:
    return any(review.decision != "approved" for review in in_force(reviews))


def awaited(signoff: Sequence[SignOff], reviews: Sequence[Review]) -> list[SignOff]:
    """A review fills one place of its role: the one with the reviewer's name, or else one without any."""
    places = list(signoff)
    for review in in_force(reviews):
        own = [
            place
            for name in (review.name, "")
            for place in places
            if (folded(place.role), folded(place.name or "")) == (folded(review.role), folded(name))
        ]
        if own:
            places.remove(own[0])
    return places
