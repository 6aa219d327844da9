"""What people decided about a stored report, and who has yet to."""

from collections.abc import Iterable, Sequence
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
    due: date | None = None  # of a condition

    def is_overdue(self, today: date) -> bool:
        return self.due is not None and self.due < today


class RecordedReview(Record, frozen=True):
    """A review, with the edition that holds it and the period of the reviewed run."""

    edition: str
    review: Review
    as_of: date
    window: tuple[date, date] | None = None
    of_later_run: bool = False  # than the report that quotes it, whose approval therefore leaves it open


class ReviewFields(Record, frozen=True):
    """The part of a report or a pack that concerns reviews, which is quick to decode."""

    reviews: list[Review] = []
    open_objections: list[RecordedReview] = []
    lost_reviews: list[str] = []


def folded(text: str) -> str:
    return " ".join(normalize("NFC", text).casefold().split())


def reviewer_key(review: Review) -> tuple[str, str]:
    return folded(review.role), folded(review.name)


def gravity(decision: Decision) -> int:
    """Return a sort key that puts the gravest decision first."""
    return get_args(Decision).index(decision)


def gravest(reviews: Iterable[Review]) -> Decision | None:
    return min((review.decision for review in reviews), key=gravity, default=None)


def lifts(review: Review, objection: Review) -> bool:
    """Return whether a review of a later run closes an objection.

    In the same role, an approval closes any, and an approval with conditions takes the place of a rejection.
    """
    same_role = folded(review.role) == folded(objection.role)
    return same_role and gravity(review.decision) > gravity(objection.decision)


def in_force(reviews: Sequence[Review]) -> list[Review]:
    """Return each person's last word on one run, gravest first. Those who disagree on it are all heard."""
    last = {reviewer_key(review): review for review in reviews}
    return sorted(last.values(), key=lambda review: gravity(review.decision))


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
