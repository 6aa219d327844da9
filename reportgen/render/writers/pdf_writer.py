"""The pages through the typesetter, with the report attached."""

from collections.abc import Callable

import yaml

from reportgen.formats import FORMATS
from reportgen.render.codes import report_with_codes
from reportgen.render.manuscript import compose, measurable
from reportgen.render.pdf import PdfRenderer
from reportgen.render.pdf.messages import UndrawableError
from reportgen.render.sections.page_one import fitted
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
    while True:
        boxes = renderer.measure(for_print(view, measurable(view), measuring=True), meanwhile)
        pages = for_print(view, compose(view, fitted(view, boxes), summary=summary))
        try:
            return renderer.render(pages, created=report.created, attachments=attachments).content
        except UndrawableError as error:
            # Only typesetting tells which characters no font has. The pages are set again with their codes.
            # A code is itself ASCII, and cannot reach a character that a style sheet makes.
            if error.characters <= view.undrawable or any(" " <= found <= "~" for found in error.characters):
                raise
            undrawable = view.undrawable | error.characters
            view = View(report_with_codes(report, undrawable), undrawable)


def config_attachment(report: Report) -> bytes:
    return yaml.safe_dump(report.config, sort_keys=False, allow_unicode=True).encode()
