"""The pages through the typesetter, with the report attached."""

from collections.abc import Callable

import yaml

from reportgen.formats import FORMATS
from reportgen.render.codes import report_with_codes
from reportgen.render.manuscript import compose, measurable
from reportgen.render.pdf import PdfRenderer
from reportgen.render.pdf.messages import Job, Pdf, UndrawableError
from reportgen.render.sections.page_one import Fit, fitted, is_short, whole_page
from reportgen.render.view import View
from reportgen.render.writers.html_writer import for_print
from reportgen.report import Report

CONFIG_ATTACHMENT = "config.yaml"


def write(
    view: View, renderer: PdfRenderer, *, summary: bool, meanwhile: Callable[[], object] = lambda: None
) -> bytes:
    """`summary` is page one alone. `meanwhile` is called while the typesetter is busy."""
    report = view.report
    attachments = {FORMATS["json"].file: report.to_json(), CONFIG_ATTACHMENT: config_attachment(report)}

    def typeset(fit: Fit, *, trial: bool = False) -> Pdf | None:
        pages = for_print(view, compose(view, fit, summary=summary))
        pdf: Pdf | None = renderer.ask(Job(pages, report.created, attachments, trial), meanwhile)
        return pdf

    while True:
        try:
            # A short page one nearly always fits whole, and then measuring its parts is time lost.
            pdf = typeset(whole_page(view), trial=True) if is_short(view) else None
            if pdf is None:
                boxes = renderer.ask(
                    Job(for_print(view, measurable(view), measuring=True), None, {}), meanwhile
                )
                pdf = typeset(fitted(view, boxes))
            assert pdf
            return pdf.content
        except UndrawableError as error:
            # Only typesetting tells which characters no font has. The pages are set again with their codes.
            # A code is itself ASCII, and cannot reach a character that a style sheet makes.
            if error.characters <= view.undrawable or any(" " <= found <= "~" for found in error.characters):
                raise
            undrawable = view.undrawable | error.characters
            view = View(report_with_codes(report, undrawable), undrawable)


def config_attachment(report: Report) -> bytes:
    return yaml.safe_dump(report.config, sort_keys=False, allow_unicode=True).encode()
