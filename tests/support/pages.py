"""A report's pages, by the writers."""

import re
from io import BytesIO

from pypdf import PdfReader

from reportgen.render.manuscript import compose
from reportgen.render.view import View
from reportgen.render.writers import html_writer, pdf_writer


def render_html(report):
    """Without our own script, and the attributes that only it or a screen reader uses."""
    page = html_writer.write(View(report)).decode()
    page = re.sub(r"<script data-settings=.*?</script>", "", page, count=1, flags=re.S)
    return re.sub(" data-(?:grid|readouts)='[^']*'| role=\"rowheader\"", "", page)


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
