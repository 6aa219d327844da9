"""What the reviewers decided, for page one, the mail and the terminal."""

import re
from typing import NamedTuple

from markupsafe import Markup

from reportgen.render.blocks import Block, Cell, Facts, Text
from reportgen.render.users_markdown import markdown
from reportgen.render.view import View
from reportgen.render.words import plain, sentences
from reportgen.report.reviews import Decision, Review, awaited, in_force

MOST_REVIEWS = 3
_QUOTED_CHARACTERS = 240  # shared among the comments that are shown


class Opinion(NamedTuple):
    rows: list[tuple[Cell, Markup]]  # a decision; who made it, when and why
    note: Markup


def opinion(view: View) -> list[Block]:
    rows, note = opinion_in_brief(view)
    blocks: list[Block] = [Facts(rows, "remarks opinion")] if rows else []
    return [*blocks, Text(note, "note")] if note else blocks


def opinion_in_brief(view: View) -> Opinion:
    """The gravest come first, so that what is left out is never worse than what is shown."""
    words, every = view.words, in_force(view.report.reviews)
    shown, rest = every[:MOST_REVIEWS], every[MOST_REVIEWS:]
    room = _QUOTED_CHARACTERS // max(1, sum(bool(review.comment) for review in shown))
    rows = [(decision_cell(view, review.decision), _told(view, review, room)) for review in shown]
    roles = list(dict.fromkeys(place.role for place in awaited(view.document.signoff, view.report.reviews)))
    notes = [
        words("review.awaits", roles=roles) if roles else None,
        words("review.more", n=len(rest)) if rest else None,
        words("review.in_full") if any(len(_in_one_line(review)) > room for review in shown) else None,
        words("review.typed") if shown else None,
    ]
    return Opinion(rows, sentences(notes))


def decision_cell(view: View, decision: Decision) -> Cell:
    kind = {"approved": "", "conditional": "amber", "rejected": "not_met"}[decision]
    return Cell(view.words(f"review.decision.{decision}"), strong=True, kind=kind)


def reviewer(view: View, review: Review) -> Markup:
    return view.words("review.by", name=review.name, role=review.role, day=review.date_)


def _told(view: View, review: Review, room: int) -> Markup:
    comment = _in_one_line(review)
    if len(comment) > room:
        comment = re.sub(r"\s+\S{0,20}$", "", comment[:room]) + "…"
    who = reviewer(view, review)
    return view.words("review.said", who=who, comment=comment) if comment else who


def _in_one_line(review: Review) -> str:
    if not review.comment:
        return ""
    paragraphs = re.split("</(?:p|li|tr|pre)>", str(markdown(review.comment)))
    parts = [text for paragraph in paragraphs if (text := " ".join(plain(paragraph).split()))]
    return "".join(part + (" " if part[-1] in ".:;!?…" else " · ") for part in parts).rstrip(" ·")
