"""Characters that no font has. These are for private use, so no system font draws them."""

import pytest
from support.gallery import REQUIREMENTS, counted, everything
from support.pages import pdf_pages, render_html

from reportgen.errors import MachineError
from reportgen.render.pdf import PdfRenderer

pytestmark = pytest.mark.slow

ODD, CODE = "\U0010fffd", "[U+10FFFD]"


@pytest.fixture(scope="module")
def renderer():
    with PdfRenderer() as renderer:
        yield renderer


@pytest.mark.parametrize(("language", "note"), [("en", "no installed font"), ("fr", "Faute de police")])
def test_the_pdf_shows_the_code_with_one_note_and_the_html_the_character(renderer, language, note):
    report = everything(
        classes=("clear", f"flag{ODD}"),
        title=f"Title{ODD}",
        language=language,
        document={"confidentiality": f"Secret{ODD}", "sections": ["scores"]},
    )
    texts = [page.extract_text() for page in pdf_pages(report, renderer)]
    assert all(f"Title{CODE}" in text and f"Secret{CODE}" in text for text in texts)
    assert f"flag{CODE}" in texts[0]
    assert [text.count(note) for text in texts] == [1] + [0] * (len(texts) - 1)
    html = render_html(report)
    assert f"Title{ODD}" in html
    assert "[U+" not in html


def test_markdown_keeps_its_emphasis_and_links(renderer):
    words = f"a**{ODD}**b &#x10FFFC; \x01 [link](https://example.org/{ODD})"
    page = pdf_pages(counted(1, 1, 8, 90, commentary=words, document={"sections": ["about"]}), renderer)[1]
    assert f"a{CODE}b[U+10FFFC][U+0001]link" in "".join(page.extract_text().split())
    assert {link["/A"]["/URI"] for link in page.annotations} == {"https://example.org/%F4%8F%BF%BD"}


def test_text_in_a_logo_or_a_templates_drawing(renderer, tmp_path):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="20"><text y="15">{}</text></svg>'
    (tmp_path / "logo.svg").write_text(svg.format(f"Logo{ODD}"), encoding="utf-8")
    (tmp_path / "picture.html").write_text(svg.format("Chart&#1114109;"))
    report = counted(1, 1, 8, 90, document={"logo": tmp_path / "logo.svg", "templates": tmp_path})
    text = pdf_pages(report, renderer, summary=True)[0].extract_text()
    assert f"Logo{CODE}" in text
    assert f"Chart{CODE}" in text


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_page_one_makes_room_for_the_codes(renderer, paper):
    classes, layout = (ODD * 3, ODD * 5), {"paper": paper}
    report = counted(1, 1, 8, 90, classes, title=ODD * 14, requirements=REQUIREMENTS, document=layout)
    assert len(pdf_pages(report, renderer, summary=True)) == 1


def test_a_report_without_one_is_set_once_and_has_no_note(renderer):
    before = renderer.jobs_lacking_glyphs
    (page,) = pdf_pages(counted(1, 1, 8, 90, title="κ ≥ é"), renderer, summary=True)
    assert "[U+" not in page.extract_text()
    assert renderer.jobs_lacking_glyphs == before


def test_a_character_that_a_style_sheet_makes_is_named(renderer, tmp_path):
    (tmp_path / "style.html").write_text(r'<style>h1::after { content: "\10fffd" }</style>')
    with pytest.raises(MachineError, match=r"U\+10FFFD.*Install a font"):
        pdf_pages(counted(1, 1, 8, 90, document={"templates": tmp_path}), renderer, summary=True)
