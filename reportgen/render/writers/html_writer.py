"""Blocks as one self-contained page, for a screen or for the typesetter."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup

from reportgen.render.blocks import Block, Slot
from reportgen.render.codes import markup_with_codes
from reportgen.render.environment import filled_page, packaged, render_users_block
from reportgen.render.manuscript import Manuscript, compose
from reportgen.render.view import View


def write(view: View) -> bytes:
    return filled_page(
        "report.html", view, manuscript=compose(view), write=_Layout(view), screen=True
    ).encode()


def for_print(view: View, manuscript: Manuscript, *, measuring: bool = False) -> str:
    """When `measuring`, the blocks and rows that have a key carry it as their id."""

    def finish(html: str) -> str:
        html = markup_with_codes(html, view.undrawable) if view.undrawable else html
        # WeasyPrint breaks a run of text after its first word if only its final space overflows the line.
        return re.sub("[ \n](<(?:b|strong|em)>)", r"\1 ", html)

    layout = _Layout(view, measuring)
    return filled_page("report.html", view, finish, manuscript=manuscript, write=layout, screen=False)


@dataclass(frozen=True)
class _Layout:
    view: View
    measuring: bool = False

    def __call__(self, blocks: Iterable[Block]) -> Markup:
        return Markup().join(map(self._block, blocks))

    def mark(self, key: str, row: int | None = None) -> Markup:
        name = key if row is None else f"{key}-{row}"
        return Markup(' id="%s"') % name if key and self.measuring else Markup()

    def _block(self, block: Block) -> Markup:
        if not isinstance(block, Slot):
            macros = packaged().get_template("blocks.html").module
            return Markup(getattr(macros, type(block).__name__.lower())(block, self))
        view, original = self.view, self(block.blocks)
        if block.name not in view.document.templates:
            return original
        context = {"report": view.report, "lead": view.lead, "numbers": view.numbers, "original": original}
        return Markup(render_users_block(block.name, view.document.templates[block.name], context))
