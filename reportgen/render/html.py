"""The report as one self-contained page, for a screen or for WeasyPrint."""

import re
from typing import Any

from markupsafe import Markup

from reportgen.errors import DataError
from reportgen.render import (
    changes,
    charts,
    comparisons,
    drawing,
    measures,
    outline,
    pictures,
    requirements,
    trends,
    verdict,
)
from reportgen.render.codes import markup_with_codes, report_with_codes
from reportgen.render.environment import packaged, render_users_block
from reportgen.render.fonts import data_url, font_faces, type_scale
from reportgen.render.formulas import formulas
from reportgen.render.page_one import page_one
from reportgen.render.view import View
from reportgen.report import Report
from reportgen.report.parts import hides_any


def render_html(report: Report) -> str:
    return _render(report, screen=True, summary=False)


def render_print(report: Report, summary: bool = False, undrawable: frozenset[str] = frozenset()) -> str:
    """`summary` is page one alone. Characters in `undrawable` are shown as their codes."""
    return _render(report, screen=False, summary=summary, undrawable=undrawable)


def basic_context(view: View) -> dict[str, Any]:
    if not re.fullmatch("#[0-9a-f]{6}", view.accent):
        raise DataError(f"The report's accent, {view.accent[:20]!r}, is not a colour.")
    return {
        "view": view,
        "report": view.report,
        "document": view.document,
        "lead": view.lead,
        "t": view.words,
        "numbers": view.numbers,
        "figures": view.figures,
        "tint": drawing.tint,
        "type_scale": type_scale(view.document),
    }


def _render(report: Report, *, screen: bool, summary: bool, undrawable: frozenset[str] = frozenset()) -> str:
    if undrawable:
        report = report_with_codes(report, undrawable)
    view = View(report)
    page, logo = page_one(view), report.document.logo
    sections = [] if summary else outline.sections(view, bool(page.more_remarks))
    context = basic_context(view) | {
        "screen": screen,
        "undrawable": undrawable,
        "page": page,
        "sections": sections,
        "logo": logo and data_url(logo.media_type, logo.content),
        "formulas": formulas,
        "hides_any": hides_any,
        **{module.__name__.rpartition(".")[2]: module for module in _HELPERS},
    }

    def block(name: str) -> Markup:
        original = Markup(packaged().get_template(f"sections/{name}.html").render(context))
        if name not in report.document.templates:
            return original
        own = {key: context[key] for key in ("report", "lead", "numbers")}
        return Markup(render_users_block(name, report.document.templates[name], own | {"original": original}))

    context["block"] = block
    html = packaged().get_template("report.html").render(context)
    if undrawable:
        html = markup_with_codes(html, undrawable)
    # WeasyPrint breaks a run of text after its first word if only its final space overflows the line.
    return with_fonts(view, html if screen else re.sub("[ \n](<(?:b|strong|em)>)", r"\1 ", html))


def with_fonts(view: View, page: str) -> str:
    """Fonts come last because they are cut down to the page's own characters."""
    return page.replace("/* fonts */", font_faces(view.document, page), 1)


_HELPERS = (changes, charts, comparisons, measures, outline, pictures, requirements, trends, verdict)
