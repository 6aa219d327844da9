"""Every shape of report, laid out by the real WeasyPrint."""

import re
import subprocess

import pytest
from msgspec.structs import replace
from support.evidence import built, frame_of, table
from support.gallery import GALLERY, REQUIREMENTS, counted
from support.pages import pdf_pages

from reportgen.render.pdf import PdfRenderer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def printer():
    with PdfRenderer() as renderer:
        yield renderer


def pages_of(printer, report, summary=False, mode="plain"):
    pages = pdf_pages(report, printer, summary)
    return [" ".join(page.extract_text(extraction_mode=mode).split()) for page in pages]


def in_fonts_at_hand(name):
    scripts = ("zh", "ar", "he") if name == "scripts" else ()
    if not all(subprocess.check_output(["fc-list", f":lang={code}"]) for code in scripts):
        pytest.skip("no Chinese, Arabic and Hebrew fonts")
    return GALLERY[name]


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("name", GALLERY)
def test_page_one_is_one_page(printer, name, language):
    assert len(pages_of(printer, in_fonts_at_hand(name)(language=language), summary=True)) == 1


@pytest.mark.parametrize("name", ["no_better", "billion", "twenty", "thousand", "crowded", "wide"])
def test_no_page_is_nearly_empty(printer, name):
    pages = pages_of(printer, GALLERY[name]())
    assert 3 <= len(pages) <= (14 if name == "crowded" else 11)
    assert min(map(len, pages)) > 600


def test_page_one_keeps_every_requirement_if_it_has_given_up_its_picture(printer):
    rows = [(str(y), str(p), n, site) for site in "ab" for y, p, n in table(30, 45, 2, 290)]
    rows += [("1", "unsure", 20, "a"), (None, "0", 30, "b"), (None, "1", 7, "b")]
    goals = [{"metric": name, "min": 0.8} for name in ("specificity", "recall", "accuracy")]
    goals.append({"metric": "specificity", "min": 0.8, "each": "g"})
    top = {"profile": "fda-diagnostic"}
    report = built(frame_of("y p n g", rows), *goals, top=top, no_answer=["unsure"], slices=["g"])
    (page,) = pages_of(printer, report, summary=True)
    assert "with and without the model" not in page and "not shown here" not in page


def test_the_founding_case_reads_as_it_should(printer):
    first, *rest = pages_of(printer, GALLERY["no_better"]())
    assert "91% accuracy is no better than always answering “benign”." in first
    assert "8 of the 9 “malignant” cases" in first
    assert "(1 + 90) / (1 + 90 + 1 + 8) = 0.91" in " ".join(rest)
    assert "Contents" not in " ".join(rest)


def test_contents_give_the_page_that_each_section_starts_on(printer):
    pages = pages_of(printer, GALLERY["crowded"](), mode="layout")
    for title in ("Scores and thresholds", "Over time", "Evidence by clause", "Glossary"):
        number = int(re.search(rf"{title} (\d+)", pages[1])[1])
        assert number > 2
        assert title in pages[number - 1]


@pytest.mark.parametrize("name", ["no_better", "crowded", "twenty"])
@pytest.mark.parametrize("millimetres", [15, 45, 70])
def test_page_one_gives_way_to_a_tall_template(printer, name, millimetres):
    header = f'<div style="height: {millimetres}mm"></div>{{{{ original }}}}'
    report = GALLERY[name]()
    report = replace(report, document=replace(report.document, templates={"header": header}))
    (summary,) = pages_of(printer, report, summary=True)
    assert "Against the baseline" in summary


def test_what_a_tall_logo_pushes_off_page_one_follows_it(printer, tmp_path):
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="10" height="40"/>')
    (tmp_path / "style.html").write_text("<style>.logo { max-height: none; height: 150mm }</style>")
    looks = {"logo": tmp_path / "logo.svg", "templates": tmp_path}
    report = counted(1, 1, 8, 90, requirements=REQUIREMENTS, document=looks)
    assert len(pages_of(printer, report, summary=True)) == 1
    first, second, *_ = pages_of(printer, report)
    assert "Confusion counts" not in first
    assert "Confusion counts" in second and "Few cases" in first + second
