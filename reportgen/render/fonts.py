"""The type face, cut down to the characters of one page and embedded in it."""

from base64 import b64encode
from pathlib import Path

import font_source_sans_pro
import uharfbuzz
from markupsafe import Markup

from reportgen.report.document import Document

FAMILY = "Report"
# Page numbers, list markers and hyphens are made by the style sheet, so they are not in the text.
_GENERATED = "0123456789.•◦-‐ "


def is_font(content: bytes) -> bool:
    return bool(uharfbuzz.Face(content).glyph_count)


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def font_faces(document: Document, text: str) -> Markup:
    files = font_source_sans_pro.font_files_ttf
    own = document.fonts
    faces = {
        (400, "normal"): own.get("regular") or Path(files["SourceSansPro"]).read_bytes(),
        (600, "normal"): own.get("bold") if own else Path(files["SourceSansProSemibold"]).read_bytes(),
    }
    if "<em>" in text and not own:
        faces[400, "italic"] = Path(files["SourceSansProIt"]).read_bytes()
    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update({ord(char) for char in {*text, *_GENERATED}})
    return Markup("\n").join(
        Markup('@font-face{font-family:%s;font-weight:%d;font-style:%s;src:url("%s")}')
        % (
            FAMILY,
            weight,
            style,
            data_url("font/ttf", uharfbuzz.subset(uharfbuzz.Face(font), wanted).blob.data),
        )
        for (weight, style), font in faces.items()
        if font
    )
