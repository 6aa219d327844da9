import zipfile
from datetime import date, datetime

import pytest
from support.files import cells, refusal, where_is, write, write_workbook

TABLE = [["y", "p"], ["a", "b"], ["c", "d"]]
ROWS = [("a", "b"), ("c", "d")]
EMPTY = (None, None)


@pytest.fixture
def book(tmp_path):
    return lambda **sheets: write_workbook(tmp_path / "d.xlsx", **sheets)


def test_a_table_is_found_below_a_title_and_beside_a_margin(book):
    file = book(One=[[], [None, "Results"], [], *([None, *row] for row in TABLE)])
    assert cells(file) == cells(file, (2, 3)) == ROWS
    assert where_is(file, "c") == "d.xlsx, sheet 'One', row 6"


def test_numbers_and_dates_keep_their_types(book):
    file = book(One=[["y", "p", "t"], [1, 0.25, date(2026, 3, 4)], [0, 1, datetime(2026, 3, 5, 6, 7)]])
    assert cells(file, "ypt") == [(1, 0.25, datetime(2026, 3, 4)), (0, 1.0, datetime(2026, 3, 5, 6, 7))]


def test_a_column_of_mixed_cells_is_text(book):
    assert cells(book(One=[["y", "p"], [1, True], ["01", 0]])) == [("1", "True"), ("01", "0")]


def test_notes_under_the_table_count_as_empty_rows(book):
    assert cells(book(One=[*TABLE, [], ["Source: the registry"]])) == [*ROWS, EMPTY, EMPTY]


def test_a_half_filled_last_row_is_not_taken_for_a_note(book):
    assert cells(book(One=[["y", "p"], ["not ill", "ill"], [], ["Not ill"]]))[-1] == ("Not ill", None)
    assert cells(book(One=[*TABLE, ["very rare"]]))[-1] == ("very rare", None)


def test_a_repeated_header_is_no_case(book):
    assert cells(book(One=TABLE + TABLE)) == [*ROWS, EMPTY, *ROWS]


def test_a_merged_cell_holds_for_each_of_its_rows(book):
    assert cells(book(merge="A2:A3", One=[["y", "p"], ["a", "b"], [None, "d"]])) == [("a", "b"), ("a", "d")]


def test_the_only_sheet_with_the_columns_is_taken(book):
    assert cells(book(Notes=[["y"], ["the truth"]], Blank=[], Data=TABLE)) == ROWS


def test_sheets_are_never_guessed_between(book):
    file = book(Old=[["y", "p"], ["x", "x"]], New=TABLE)
    assert "'Old', 'New'. Name one with `sheet`" in refusal(file)
    assert cells(file, sheet="new") == ROWS
    assert "Did you mean 'New'?" in refusal(file, sheet="News")


def test_an_empty_or_truncated_workbook_is_refused(book):
    file = book(One=[])
    assert "d.xlsx is empty" in refusal(file)
    assert "d.xlsx is not a whole workbook" in refusal(write(file, file.read_bytes()[:-200]))


def test_opendocument(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in TABLE)
    with zipfile.ZipFile(tmp_path / "d.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="One">{rows}</table:table>')
    assert cells(tmp_path / "d.ods") == ROWS


def test_a_cell_merged_down_in_opendocument_holds_for_each_of_its_rows(tmp_path):
    def cell(text, more=""):
        return (
            f'<table:table-cell office:value-type="string"{more}><text:p>{text}</text:p></table:table-cell>'
        )

    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = [
        gap + cell("y") + cell("p"),
        gap + cell("a", ' table:number-rows-spanned="2"') + cell("b"),
        gap + "<table:covered-table-cell/>" + cell("c"),
        gap + "<table:table-cell/>" + cell("d"),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    above = f'<table:table-row table:number-rows-repeated="3">{gap}</table:table-row>'
    body = above + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "d.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table {spaces} table:name="One">{body}</table:table>')
    assert cells(tmp_path / "d.ods") == [("a", "b"), ("a", "c"), (None, "d")]
