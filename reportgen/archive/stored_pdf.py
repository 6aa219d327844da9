"""Read a PDF back: the report that it carries, and the words on its pages."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from reportgen.archive.manifest import REPORT
from reportgen.errors import DataError
from reportgen.report import Report, parse_report


class StoredPdf:
    def __init__(self, content: bytes, origin: str) -> None:
        from pypdf import PdfReader

        # It logs each oddity that it reads past.
        logging.getLogger("pypdf").addHandler(logging.NullHandler())
        self.content, self.origin = content, origin
        with self._reading():
            self._reader = PdfReader(BytesIO(content))
            self.pages = len(self._reader.pages)
            self.producer = str(self._reader.metadata.producer if self._reader.metadata else "")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # damaged PDF structures raise errors of every type
            raise DataError(f"{self.origin} cannot be read as a PDF: {error}") from error

    def attachment(self, name: str) -> bytes:
        with self._reading():
            found = self._reader.attachments.get(name, [])
        if len(found) != 1:
            raise DataError(
                f"{self.origin} does not carry one {name}: reportgen did not write it, "
                "or it was printed or saved without its attachments."
            )
        return bytes(found[0])

    def report(self) -> Report:
        return parse_report(self.attachment(REPORT), f"{REPORT} in {self.origin}")

    def page_texts(self) -> list[str]:
        """Without white space, which a PDF does not store and a reader has to guess."""
        with self._reading():
            return ["".join(page.extract_text().split()) for page in self._reader.pages]

    def annotated_pages(self) -> list[int]:
        """Where something is laid over the page. Links and signature fields do not count."""
        with self._reading():
            return [
                number
                for number, page in enumerate(self._reader.pages, 1)
                for note in (reference.get_object() for reference in page.annotations or ())
                if note.get("/Subtype") != "/Link" and note.get("/FT") != "/Sig"
            ]
