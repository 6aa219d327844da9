"""The workbook, read back by openpyxl."""

import re
from io import BytesIO

import openpyxl
import pytest
from support.blocks import FORMULAS, Given, groups
from support.gallery import GALLERY

from reportgen.render.blocks import Cell, Prose, Table, Text
from reportgen.render.view import View
from reportgen.render.writers.excel_writer import write
from reportgen.report.record import Metric


def opened(view):
    return openpyxl.load_workbook(BytesIO(write(view)))


def rows(sheet):
    return list(sheet.iter_rows(min_row=4, values_only=True))


def test_counts_and_limits_have_columns_of_their_own():
    sheet = opened(Given(data=groups))["Table 1"]
    assert rows(sheet)[:2] == [
        (
            *("Group", "Cases", "Positives", "Found, count", "Found, out of"),
            *("Recall", "Recall, lower limit", "Recall, upper limit"),
        ),
        ("group 0", 18074, 834, 1, 5, 0.2, 0.1, 0.6),
    ]
    assert [cell.number_format for cell in sheet[5][1:]] == ["#,##0"] * 4 + ["#,##0.0%"] * 3
    assert (sheet["A1"].value, sheet["A2"].value) == ("Table 1 · By group", "1 The data")


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_founding_case_has_its_unrounded_figures_in_any_language(language):
    report = GALLERY["no_better"](language=language)
    values = {cell for sheet in opened(View(report)) for row in rows(sheet) for cell in row}
    recall = report.lead.metrics["recall"]
    for due in (0.91, 1 / 9, 90 / 91, recall.low, recall.high):
        assert pytest.approx(due, rel=1e-14) in list(values)


def test_marks_differences_and_undefined_figures_keep_their_meaning():
    def table(view):
        worse = view.display.metric("recall", Metric(0.25, 0.2, 0.3))
        cells = [
            worse.stacked()._replace(text=f"↓\u00a0{worse.value}"),
            view.display.difference("recall", Metric(-0.02, -0.03, 0.01)).inline(),
            view.display.metric("lr_pos", Metric(None, 4.5)).stacked(),
            Cell("< 0.001", Metric(1e-9)),
        ]
        return [Table(["Row", "M"], [["r", cell] for cell in cells]), Text("A caveat.", "note")]

    assert [row[1:] for row in rows(opened(Given(data=table))["Table 1"])[1:5]] == [
        (0.25, 0.2, 0.3, "↓"),
        (-0.02, -0.03, 0.01, None),
        ("undefined", 4.5, None, None),
        (1e-9, None, None, None),
    ]
    assert rows(opened(Given(data=table))["Table 1"])[6][0] == "A caveat."


def test_every_row_is_there_and_the_index_leads_to_each_sheet():
    book = opened(Given(data=lambda view: groups(view, 300, shown=5)))
    assert [row[0] for row in rows(book["Table 1"])[1:301]] == [f"group {at}" for at in range(300)]
    assert not any("left out." in str(row) for sheet in book for row in sheet.values)
    links = [cell.hyperlink.location for (cell,) in book["Index"].iter_rows(max_col=1) if cell.hyperlink]
    assert links == [f"'{name}'!A1" for name in book.sheetnames[1:]]


def test_users_text_is_never_a_formula_a_link_or_a_code_of_the_header():
    view = Given(document={"confidentiality": "R&D &P"}, data=lambda view: groups(view, 9, names=FORMULAS))
    sheet = opened(view)["Table 1"]
    cells = [sheet.cell(5 + at, 1) for at in range(len(FORMULAS))]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [
        (text, "s", None) for text in FORMULAS
    ]
    assert cells[0].quotePrefix
    assert sheet.oddHeader.right.text == "R&&D &&P"


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("name", ["no_better", "three", "crowded", "agreement"])
def test_no_section_leaves_a_figure_as_text(name, language):
    figure = re.compile(r"[−+<≥(]?\s?\d[\d\s.,/%–−+()]*(pts?)?")
    _, *tables, _ = opened(View(GALLERY[name](language=language)))
    texts = [cell for sheet in tables for row in rows(sheet)[1:] for cell in row[1:] if isinstance(cell, str)]
    assert [text for text in texts if figure.fullmatch(text)] == []


@pytest.mark.slow
@pytest.mark.parametrize("letter", ["x", "😀"])
def test_text_too_long_for_a_cell_goes_on_or_says_that_it_was_cut(letter):
    long = letter * 40_000
    book = opened(Given(data=[Prose(long), Table(["Name"], [[long]])]))
    parts = [text for _, text in book["Text"].iter_rows(values_only=True) if text and text[0] == letter]
    assert "".join(parts) == long
    name = rows(book["Table 1"])[1][0]
    assert name.startswith(letter * 16_000) and name.endswith("the JSON report has the whole text.")
    assert max(len(text.encode("utf-16-le")) // 2 for text in (*parts, name)) <= 32_767


def test_a_total_is_outside_the_range_that_a_filter_sorts():
    table = Table(["Name"], [*([f"row {at}"] for at in range(12)), ["All"]], totals=1)
    assert opened(Given(data=[table]))["Table 1"].auto_filter.ref == "A4:A16"
