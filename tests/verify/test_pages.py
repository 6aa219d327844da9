"""PDFs as an editor leaves them, and honest ones from other software."""

import os
import re
import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import pypdf
import pypdf.actions
import pypdf.annotations
import pytest
import uharfbuzz
from fontTools.ttLib import TTFont
from PIL import Image
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject, NumberObject
from support.runs import invoke, rehash, write_config

import reportgen
from reportgen.resources import TEMPLATES

pytestmark = pytest.mark.slow

SHORT = {"sections": ["data", "methods", "glossary"]}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    done = invoke(
        "build", write_config(folder, title="SYNTHETIC TUMOURS", document=SHORT), "--out", folder / "run"
    )
    return folder / "run", re.search("SHA-256 of report.pdf: (.*)", done.stdout)[1]


def failure(*arguments):
    done = invoke("verify", *arguments)
    headings = [
        line for line in done.stdout.splitlines() if line in ("Could not be checked:", "Differences:")
    ]
    assert done.exit_code == (3 if headings else 0), done.output
    return "".join(headings)


def draw(writer, operators):
    contents = writer.pages[0]["/Contents"]
    contents.set_data(b"q\n" + contents.get_data() + b"\nQ\n" + operators)


def white_box(writer):
    draw(writer, b"1 1 1 rg 40 650 520 100 re f")


def overprint(writer):
    draw(writer, re.search(rb"BT.*?ET", writer.pages[0]["/Contents"].get_data(), re.S)[0])


def without_page_one(writer):
    writer.remove_page(0)


def cropped(writer):
    writer.pages[0].cropbox = pypdf.generic.RectangleObject((0, 0, 595, 600))


def other_glyphs(writer):
    """The text stays as it is, but a 9 is drawn for every 1."""
    for font in writer.pages[0]["/Resources"]["/Font"].values():
        codes = {
            text: int(code, 16)
            for code, text in re.findall(rb"<(\w+)> <(\w+)>", font["/ToUnicode"].get_data())
        }
        if {b"0031", b"0039"} <= codes.keys():
            program = font["/DescendantFonts"][0]["/FontDescriptor"]["/FontFile2"]
            face, saved = TTFont(BytesIO(program.get_data())), BytesIO()
            one, nine = (face.getGlyphName(codes[digit]) for digit in (b"0031", b"0039"))
            face["glyf"][one] = face["glyf"][nine]
            face.save(saved)
            program.set_data(saved.getvalue())


def black_link(writer):
    link = writer.add_annotation(
        0, pypdf.annotations.Link(rect=(40, 650, 560, 750), url="https://example.org")
    )
    link[NameObject("/Border")] = ArrayObject(map(NumberObject, (0, 0, 50)))


def signature_field_over_it(writer):
    field = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Widget"), NameObject("/FT"): NameObject("/Sig")}
    )
    field[NameObject("/Rect")] = ArrayObject(map(NumberObject, (40, 650, 560, 750)))
    writer.add_annotation(0, field)


def unreadable_contents(writer):
    contents = DecodedStreamObject()
    contents.set_data(writer.pages[0]["/Contents"].get_data())
    contents[NameObject("/Filter")] = NameObject("/DCTDecode")
    writer.pages[0].replace_contents(contents)


def script(writer):
    writer.add_open_action(pypdf.actions.JavaScript("this.pageNum = 1;"))


def edited(source, target, edit=None, producer=None):
    writer = pypdf.PdfWriter(clone_from=source)
    if edit:
        edit(writer)
    if producer:
        writer.add_metadata({"/Producer": producer})
    writer.write(target)
    return target


@pytest.mark.parametrize(
    "edit",
    [
        white_box,
        overprint,
        without_page_one,
        cropped,
        other_glyphs,
        black_link,
        signature_field_over_it,
        unreadable_contents,
        script,
    ],
)
def test_whatever_changes_the_pages_differs(built, tmp_path, edit):
    assert failure(edited(built[0] / "report.pdf", tmp_path / "a.pdf", edit)) == "Differences:"


def test_another_producer_neither_excuses_nor_accuses(built, tmp_path):
    source, target = built[0] / "report.pdf", tmp_path / "a.pdf"
    assert failure(edited(source, target, overprint, "WeasyPrint 1")) == "Could not be checked:"
    assert not failure(edited(source, target, None, "WeasyPrint 1"))


def test_in_a_run_an_edit_differs_even_with_another_producer_and_a_new_hash(built, tmp_path):
    run = shutil.copytree(built[0], tmp_path / "run")
    edited(built[0] / "report.pdf", run / "report.pdf", white_box, "WeasyPrint 1")
    rehash(run, "report.pdf")
    assert failure(run) == failure(run / "report.pdf") == "Differences:"


def test_the_digest_that_build_printed_is_that_of_this_file_only(built, tmp_path):
    run, digest = built
    assert not failure(shutil.copy(run / "report.pdf", tmp_path), "--sha256", digest.upper())
    assert failure(edited(run / "report.pdf", tmp_path / "a.pdf"), "--sha256", digest) == "Differences:"
    assert invoke("verify", run, "--sha256", digest[1:]).exit_code == 2


def test_fonts_that_were_cut_down_otherwise_draw_the_same(tmp_path, monkeypatch):
    subset = uharfbuzz.subset

    def keeping_more(face, wanted):
        wanted.glyph_set.update(range(200))
        return subset(face, wanted)

    with monkeypatch.context() as patch:
        patch.setattr(uharfbuzz, "subset", keeping_more)
        report = reportgen.build(write_config(tmp_path, document=SHORT), formats="pdf")
    done = invoke("verify", shutil.copy(report.files["pdf"], tmp_path))
    assert done.exit_code == 0 and "draws what" in done.stdout, done.output


def test_other_code_of_the_same_version_is_never_accused(tmp_path):
    package = shutil.copytree(Path(reportgen.__file__).parent, tmp_path / "other/reportgen")
    style = shutil.copytree(TEMPLATES, package / "templates", dirs_exist_ok=True) / "report.css"
    style.write_text(style.read_text(encoding="utf-8") + "h2{letter-spacing:1px}", encoding="utf-8")
    command = [sys.executable, "-m", "reportgen", "build", write_config(tmp_path, document=SHORT)]
    subprocess.run(
        command, cwd=package.parent, env=os.environ | {"PYTHONPATH": str(package.parent)}, check=True
    )
    assert not failure(tmp_path / "output")
    alone = shutil.copy(next(tmp_path.glob("output/audit/*/report.pdf")), tmp_path)
    assert failure(alone) == "Could not be checked:"


def test_a_character_that_another_machine_may_have_a_font_for_is_no_accusation(tmp_path):
    report = reportgen.build(write_config(tmp_path, title="South \U0010fffd"), formats="summary")
    assert not failure(shutil.copy(report.files["summary"], tmp_path))
    assert failure(edited(report.files["summary"], tmp_path / "a.pdf", overprint)) == "Could not be checked:"


def test_a_logo_is_compared_too(tmp_path):
    Image.new("RGBA", (3000, 1000), "#1b5e8c80").save(tmp_path / "logo.png")
    report = reportgen.build(write_config(tmp_path, document={"logo": "logo.png"}), formats="summary")

    def blacken(writer):
        (logo,) = (each.get_object() for each in writer.pages[0]["/Resources"]["/XObject"].values())
        logo[NameObject("/Decode")] = ArrayObject([NumberObject(0)] * 6)

    assert not failure(edited(report.files["summary"], tmp_path / "a.pdf"))
    assert failure(edited(report.files["summary"], tmp_path / "a.pdf", blacken))
