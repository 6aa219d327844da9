"""A report's pages as a PDF, whatever characters they hold."""

from collections.abc import Callable

from reportgen.render.html import render_print
from reportgen.render.pdf.messages import Pdf, UndrawableError
from reportgen.report import Report


def print_pages(report: Report, typeset: Callable[[str], Pdf], *, summary: bool) -> Pdf:
    """Only typesetting tells which characters no font has; the pages are then set again with their codes."""
    undrawable: frozenset[str] = frozenset()
    while True:
        try:
            return typeset(render_print(report, summary, undrawable))
        except UndrawableError as error:
            # A code is itself ASCII, and cannot reach a character that a style sheet makes.
            if error.characters <= undrawable or any(" " <= found <= "~" for found in error.characters):
                raise
            undrawable |= error.characters
