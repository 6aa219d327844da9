"""Do two PDFs draw the same, however each was saved and its fonts cut down?

The walk follows the PDF that was just rendered, so the other cannot make it long. Anything that only one of
the two has counts, unless it is listed here as no part of the pages.
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from typing import Any

import uharfbuzz
from pypdf.generic import IndirectObject, StreamObject

from reportgen.archive.stored_pdf import StoredPdf, is_signature_field, unpacking_at_most

_UNDRAWN = {
    "/Catalog": {"/Metadata", "/AF", "/Version", "/Extensions", "/AcroForm"},
    "/Page": {"/Annots", "/Contents"},  # compared apart
    # What a subset decides. Glyphs are compared where they are drawn.
    "/Font": {"/BaseFont", "/W", "/ToUnicode"},
    "/FontDescriptor": {"/FontName", "/FontBBox", "/Flags", "/FontFile2", "/FontFile3", "/CIDSet"},
}
_ENCODING = {"/Length", "/Filter", "/DecodeParms"}
_SIGNATURE_FORM = {"/Fields", "/SigFlags", "/DA", "/DR"}
_SHAPE_TABLES = {"glyf", "gvar", "CFF ", "CFF2", "COLR", "SVG ", "sbix", "CBDT", "EBDT", "fpgm", "prep"}
_FONT_OR_GLYPHS = re.compile(rb"(/\w+)(?= [\d.]+ Tf)|<((?:[0-9a-f]{4})+)>")
_MEANING = re.compile(rb"<([0-9a-f]{4})> <([0-9a-f]*)>")
_SLACK_BYTES = 1_000_000


def first_difference(shown: StoredPdf, due: StoredPdf) -> str | None:
    """What of `shown` is not as in `due`, such as "page 2"."""
    if shown.pages != due.pages:
        return "the number of pages"
    walk = _Walk(shown, due)
    pages = list(enumerate(zip(shown.reader.pages, due.reader.pages, strict=True), 1))
    with shown.reading():
        # Contents first: pages share their resources, so a change in those points to no page.
        for same in (walk.same_contents, walk.same_page):
            for number, pair in pages:
                if not same(*pair):
                    return f"page {number}"
        catalog = shown.reader.root_object
        form = _entry(catalog, "/AcroForm") or {}
        if form.keys() - _SIGNATURE_FORM or not walk.same(catalog, due.reader.root_object):
            return "what lies around the pages (layers, scripts, bookmarks or tags)"
    return None


class _Walk:
    def __init__(self, shown: StoredPdf, due: StoredPdf) -> None:
        self._shown_pages, self._due_pages = (
            {page.indirect_reference: number for number, page in enumerate(pdf.reader.pages)}
            for pdf in (shown, due)
        )
        self._seen: set[tuple[int, int]] = set()
        self._fonts: dict[int, _Font] = {}

    def same_contents(self, shown: Any, due: Any) -> bool:
        return self._same_drawing(_entry(shown, "/Contents"), due["/Contents"], shown, due)

    def same_page(self, shown: Any, due: Any) -> bool:
        notes = [note for note in _entry(shown, "/Annots") or () if not is_signature_field(note.get_object())]
        return self._all_same([(notes, _entry(due, "/Annots") or []), *self._entries(shown, due)])

    def same(self, shown: Any, due: Any) -> bool:
        return self._all_same([(shown, due)])

    def _all_same(self, pairs: list[tuple[Any, Any]]) -> bool:
        while pairs:
            shown, due = pairs.pop()
            if isinstance(due, IndirectObject) and due in self._due_pages:
                if (
                    not isinstance(shown, IndirectObject)
                    or self._shown_pages.get(shown) != self._due_pages[due]
                ):
                    return False
                continue
            shown, due = (
                each.get_object() if isinstance(each, IndirectObject) else each for each in (shown, due)
            )
            if isinstance(due, dict) and isinstance(shown, dict):
                if (id(shown), id(due)) not in self._seen:
                    self._seen.add((id(shown), id(due)))
                    if not self._same_stream(shown, due):
                        return False
                    pairs += self._entries(shown, due)
            elif isinstance(due, list) and isinstance(shown, list) and len(shown) == len(due):
                pairs += zip(shown, due, strict=True)
            elif not _same_value(shown, due):
                return False
        return True

    def _entries(self, shown: Any, due: Any) -> Iterator[tuple[Any, Any]]:
        kind = _entry(due, "/Type")
        skipped = _UNDRAWN.get(kind, set()) if isinstance(kind, str) else set()
        for key in (shown.keys() | due.keys()) - skipped - _ENCODING - {"/EmbeddedFiles"}:
            yield dict.get(shown, key), dict.get(due, key)  # references stay references

    def _same_stream(self, shown: Any, due: Any) -> bool:
        if not isinstance(due, StreamObject) or not isinstance(shown, StreamObject):
            return isinstance(due, StreamObject) == isinstance(shown, StreamObject)
        if "/Resources" in due:  # a form or a pattern
            return self._same_drawing(shown, due, shown, due)
        # Unpacking a large image is slow.
        return _packed(shown) == _packed(due) or _unpacked(shown, like=due) == due.get_data()

    def _same_drawing(self, shown: Any, due: Any, shown_owner: Any, due_owner: Any) -> bool:
        """The same operators, but for the numbers by which each font knows its glyphs."""
        if not isinstance(shown, StreamObject) or "/F" in shown:
            return False
        ours, theirs = (_FONT_OR_GLYPHS.split(data) for data in (due.get_data(), _unpacked(shown, like=due)))
        if ours[::3] != theirs[::3] or ours[1::3] != theirs[1::3]:
            return False
        fonts = None
        for name, due_glyphs, shown_glyphs in zip(ours[1::3], ours[2::3], theirs[2::3], strict=True):
            if name:
                pair = [
                    _entry(owner, "/Resources", "/Font", name.decode()) for owner in (shown_owner, due_owner)
                ]
                if pair[0] is None:
                    return False
                # A bitmap font holds its glyphs in the PDF's own objects, which the walk compares.
                fonts = (
                    [self._font(font, pair[1]) for font in pair] if "/DescendantFonts" in pair[1] else None
                )
            elif fonts is None:
                if shown_glyphs != due_glyphs:
                    return False
            elif fonts[0].glyphs(shown_glyphs) != fonts[1].glyphs(due_glyphs):
                return False
        return True

    def _font(self, font: Any, like: Any) -> "_Font":
        if id(font) not in self._fonts:
            self._fonts[id(font)] = _Font(font, like)
        return self._fonts[id(font)]


class _Font:
    """`like` is its counterpart in the trusted PDF, which says where its parts are and how large."""

    def __init__(self, font: Any, like: Any) -> None:
        inner, due = (each["/DescendantFonts"][0].get_object() for each in (font, like))
        programs = [
            {key: each["/FontDescriptor"][key] for key in each["/FontDescriptor"] if "FontFile" in key}
            for each in (inner, due)
        ]
        ((kind, due_program),) = programs[1].items()
        whole = programs[0].keys() == {kind} and "/ToUnicode" in font
        face = uharfbuzz.Face(_unpacked(programs[0][kind], like=due_program) if whole else b"")
        self._outlines = uharfbuzz.Font(face)
        self._build = face.upem, _SHAPE_TABLES.intersection(face.table_tags)
        cmap = _unpacked(font["/ToUnicode"], like=like["/ToUnicode"]) if whole else b""
        self._meanings = dict(_MEANING.findall(cmap))
        self._widths = _widths(_entry(inner, "/W") or [])
        self._glyph = cache(self._describe)

    def glyphs(self, codes: bytes) -> list[object]:
        return [self._glyph(codes[start : start + 4]) for start in range(0, len(codes), 4)]

    def _describe(self, code: bytes) -> object:
        number, pen = int(code, 16), _Pen()
        self._outlines.draw_glyph_with_pen(number, pen)
        return self._build, pen.strokes, self._widths.get(number), self._meanings.get(code)


class _Pen:
    def __init__(self) -> None:
        self.strokes: list[object] = []

    def __getattr__(self, stroke: str) -> Any:
        return lambda *points: self.strokes.append((stroke, points))


def _widths(runs: list[Any]) -> dict[int, Any]:
    """Empty unless written as WeasyPrint does: each first glyph, then a list of widths."""
    if len(runs) % 2 or not all(isinstance(each, list) for each in runs[1::2]):
        return {}
    widths = [
        pair
        for first, each in zip(runs[::2], runs[1::2], strict=True)
        for pair in enumerate(each, int(first))
    ]
    return dict(widths) if len(dict(widths)) == len(widths) else {}


def _entry(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node[key] if isinstance(node, dict) and key in node else None
    return node


def _same_value(shown: Any, due: Any) -> bool:
    if isinstance(shown, int | float) and isinstance(due, int | float):
        return math.isclose(shown, due, abs_tol=1e-4)  # writers round differently
    return not isinstance(due, dict | list) and bool(shown == due)


def _packed(stream: StreamObject) -> tuple[object, object, bytes]:
    written = BytesIO()
    stream.write_to_stream(written)
    return stream.get("/Filter"), stream.get("/DecodeParms"), written.getvalue().partition(b"\nstream\n")[2]


def _unpacked(stream: Any, *, like: Any) -> bytes:
    # pypdf passes over an image's filter, which a viewer applies.
    filters = [stream.get("/Filter"), like.get("/Filter")]
    if filters[0] != filters[1] and any(
        each not in (None, "/FlateDecode", ["/FlateDecode"]) for each in filters
    ):
        raise ValueError("a stream has another filter")
    with unpacking_at_most(2 * len(like.get_data()) + _SLACK_BYTES):
        return bytes(stream.get_data())
