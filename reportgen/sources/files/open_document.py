"""The merged cells of an OpenDocument sheet, which the library that reads its values does not give."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import ZipFile

from reportgen.errors import DataError
from reportgen.sources.files.paths import DataFile

_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
Corner = tuple[int, int]  # row and column, from 0


def merged_down(file: DataFile, title: str) -> Iterator[tuple[Corner, Corner]]:
    """The first cell of each, and the last in its column. None in a workbook of another format."""
    with ZipFile(file.path) as archive:
        content = archive.read(_CONTENT) if _CONTENT in archive.namelist() else b""
    if b"number-rows-spanned" in content:
        try:
            yield from _spans(
                next(
                    each
                    for each in fromstring(content).iter(f"{_TABLE}table")
                    if each.get(f"{_TABLE}name") == title
                )
            )
        except (ParseError, ValueError, StopIteration):
            raise DataError(
                f"{file.name} is not a whole workbook: its merged cells cannot be read."
            ) from None


def _spans(sheet: Element) -> Iterator[tuple[Corner, Corner]]:
    top = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                yield from (((top, at), (top + height - 1, at)) for at in range(left, left + width))
            left += width
        top += int(row.get(f"{_TABLE}number-rows-repeated", 1))
