"""The whole report as blocks: page one, then each section that has something to say."""

from typing import NamedTuple

from reportgen.render.blocks import Block, Box, Cell, Contents, Heading, Slot
from reportgen.render.sections.page_one import Fit, page_one, whole_page
from reportgen.render.view import APPENDICES, ORDER, View
from reportgen.render.words import plain

LONG_REPORT = 8  # sections, from which there is a table of contents
_LONGEST_FOOTER = 100


class Manuscript(NamedTuple):
    page_one: list[Block]
    roomy: bool
    opening: list[Block]  # of the pages that follow it
    sections: list[Box]
    footer: str
    style: tuple[Slot] = (Slot("style", ()),)


def compose(view: View, fit: Fit | None = None, *, summary: bool = False) -> Manuscript:
    """Without `fit`, page one is as long as it takes. `summary` is that page alone."""
    fit = fit or whole_page(view)._replace(roomy=True)
    sections = {} if summary else {name: view.section(name) for name in ORDER}
    first, tables, findings = page_one(view, fit, alone=summary)
    sections = (
        {} if summary else {name: own for name, own in ({"findings": findings} | sections).items() if own}
    )
    opening: list[Block] = [] if summary else tables
    if len(sections) >= LONG_REPORT:
        entries = [Cell(view.heading(name), link=name) for name in sections]
        opening = [*opening, Slot("contents", [Contents(view.words("sections.contents"), entries)])]
    boxes = [
        Box(
            [Heading(view.heading(name), 2, name), Slot(name, blocks)],
            "whole" if name in (*APPENDICES, "signoff") else "",
        )
        for name, blocks in sections.items()
    ]
    title = plain(view.title)
    if len(title) > _LONGEST_FOOTER + 5:
        title = title[: _LONGEST_FOOTER - 1].rsplit(" ", 1)[0] + "…"
    return Manuscript(
        first, fit.roomy, opening, boxes, f"{title} · {view.words.day(view.report.created.date())}"
    )


def measurable(view: View) -> Manuscript:
    """Page one with all that could go on it."""
    return compose(view, whole_page(view)._replace(notes=True, roomy=False), summary=True)
