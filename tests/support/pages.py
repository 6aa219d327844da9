"""A report's pages, by the writers."""

from io import BytesIO

from pypdf import PdfReader

from reportgen.render.manuscript import compose
from reportgen.render.view import View
from reportgen.render.writers import html_writer, pdf_writer


def render_html(report):
    return html_writer.write(View(report)).decode()


def render_print(report, summary=False):
    """As the typesetter is given it, but with page one not fitted."""
    view = View(report)
    return html_writer.for_print(view, compose(view, summary=summary))


def render_pdf(report, renderer, summary=False):
    return pdf_writer.write(View(report), renderer, summary=summary)


def pdf_pages(report, renderer, summary=False):
    renderer.warnings.clear()
    content = render_pdf(report, renderer, summary)
    assert renderer.warnings == []
    assert len(content) < 300_000 + len(report.to_json()) / 5
    return PdfReader(BytesIO(content)).pages
