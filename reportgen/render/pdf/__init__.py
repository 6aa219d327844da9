"""HTML to archival, accessible PDF. WeasyPrint is only ever imported by the worker process."""

from reportgen.render.pdf.messages import Pdf
from reportgen.render.pdf.renderer import PdfRenderer

__all__ = ["Pdf", "PdfRenderer"]
