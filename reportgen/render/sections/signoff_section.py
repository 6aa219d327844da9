"""Every review in full, and room for the signatures."""

from collections.abc import Iterator

from reportgen.render.blocks import Block, Content, Prose, Table, Text
from reportgen.render.sections.opinion import decision_cell, reviewer
from reportgen.render.view import View
from reportgen.report.reviews import Review, awaited, in_force


def blocks(view: View) -> Iterator[Block]:
    words, reviews = view.words, view.report.reviews
    standing = in_force(reviews)
    rows: list[list[Content]] = []
    for review in reviews:
        decision = decision_cell(view, review.decision)
        if not any(review is each for each in standing):
            decision = decision._replace(strong=False, kind="muted", under=words("review.revised"))
        rows.append([review.role, review.name, words.day(review.date_), decision, ""])
    head = view.texts("signoff", ("role", "name", "date", *["decision"] * bool(reviews), "signature"))
    for place in awaited(view.document.signoff, reviews):
        rows.append([place.role, place.name or "", *[""] * (len(head) - 2)])
    if rows:
        yield Table(head, rows, len(head), "signoff")
    if reviews:
        yield Text(words("review.proof"), "note")
    yield from comments(view, reviews)


def comments(view: View, reviews: list[Review]) -> Iterator[Block]:
    words = view.words
    for review in reviews:
        if review.comment:
            decided = words(f"review.decision.{review.decision}")
            yield Text(words("labelled", label=decided, text=reviewer(view, review)), "subhead")
            yield Prose(review.comment)
