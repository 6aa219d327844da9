"""Files as Weka, Orange, LIBSVM, fastText, NumPy and old spreadsheets write them. All rows are synthetic."""

import struct
import tracemalloc
import zipfile
from datetime import date, datetime

import numpy as np
import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, to_excel
from support import tally
from support.files import cells, opened, refusal, where_is, write, write_workbook
from support.tally import confusion, periods, read

from reportgen.sources.files.date_system import day_zero
from reportgen.sources.files.paths import DataFile

ARFF = "@relation r\n@attribute y string\n@attribute p string\n@data\na,b\n"


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("c\td", ("c", "d")),
        ("c d", ("c", "d")),
        ("c,\td % it's a comment, this", ("c", "d")),
        ("c,d%comment", ("c", "d")),
        ("'?',?", ("?", None)),
        ('? , "?"', (None, "?")),
        ("'it\\'s, 5%',\"{a} 'b'\"", ("it's, 5%", "{a} 'b'")),
        ("not ok,it's", ("not ok", "it's")),
    ],
)
def test_arff_rows(line, row, tmp_path):
    assert cells(write(tmp_path / "d.arff", f"{ARFF}{line}\n")) == [("a", "b"), row]


@pytest.mark.parametrize(
    ("line", "says"),
    [("c,d,{5}", "weight {5}"), ("c,d {5}", "weight {5}"), ("{0 c}", "sparse"), ("c,'d", "not closed")],
)
def test_arff_is_refused_for_its_own_cause(line, says, tmp_path):
    message = refusal(write(tmp_path / "d.arff", ARFF + "a,b\n" * 100_000 + line))
    assert "line 100006" in message
    assert says in message


def test_wekas_star_is_named(tmp_path):
    said = tally.refusal(tally.read_csv, tmp_path, "y,p,s|a,a,0.01|b,b,*0.99", probability="s")
    assert "Remove every star" in said
    assert "missing_values" not in said


@pytest.mark.parametrize(
    ("content", "says"),
    [("+1 1:0.5 3:1\n-1 2:1e-3\n", "LIBSVM"), ("__label__a so, so good\n__label__b no, bad\n", "fastText")],
)
@pytest.mark.parametrize("header", [True, False])
def test_lines_that_start_with_their_label_are_named(content, says, header, tmp_path):
    assert says in refusal(write(tmp_path / "d.txt", content), [1], header=header)


def test_but_fasttexts_predictions_are_a_table(tmp_path):
    file = write(tmp_path / "d.txt", "__label__a 0.9\n__label__b 0.8\n")
    assert cells(file, [1, 2], header=False) == [("__label__a", "0.9"), ("__label__b", "0.8")]


@pytest.mark.parametrize("types", [["discrete", "discrete"], ["a b", "d"]])
def test_oranges_types_and_roles_are_no_cases(types, tmp_path):
    rows = [["y", "p"], types, ["class", ""], ["a", "b"], ["b", "b"]]
    text = write(tmp_path / "d.tab", "".join("\t".join(row) + "\n" for row in rows))
    for file in (text, write_workbook(tmp_path / "d.xlsx", One=rows)):
        assert confusion(read(path=str(file))) == {"ab": 1, "bb": 1}
        assert where_is(file, "b").endswith(" 5")


@pytest.mark.parametrize(
    "content", ["y,p\nstring,string\nclass,class\nstring,class\n", "y,p\nd,c\nm,i\na,b\n"]
)
def test_but_such_words_may_be_labels(content, tmp_path):
    assert len(cells(write(tmp_path / "d.csv", content))) == 3


@pytest.mark.parametrize("epoch", [CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900])
@pytest.mark.parametrize("joined", [False, True])
def test_day_numbers_count_from_the_workbooks_own_epoch(epoch, joined, tmp_path):
    book = openpyxl.Workbook()
    book.epoch = epoch
    days = [to_excel(date(2026, 1, 31), epoch), to_excel(datetime(2026, 2, 1, 23), epoch), date(2026, 3, 1)]
    for row in [["id", "y", "t", "p"], *([45_000 + at, "a", day, "a"] for at, day in enumerate(days))]:
        book.active.append(row)
    book.save(path := str(tmp_path / "d.xlsx"))
    keys = {"path": path}
    if joined:
        first = write(tmp_path / "d.csv", "id,other\n45000,1\n45001,1\n45002,1\n")
        keys = {"path": str(first), "join": {"path": path, "key": "id"}}
    assert periods(read(date="t", period="day", **keys)) == {
        "2026-01-31": 1,
        "2026-02-01": 1,
        "2026-03-01": 1,
    }


@pytest.mark.parametrize(("flag", "year"), [(0, 1899), (1, 1904)])
def test_the_epoch_of_other_formats(flag, year, tmp_path):
    """Each file holds only the records that lead to its date system."""
    bof = struct.pack("<HHHH12x", 0x809, 16, 0x600, 5)
    write(tmp_path / "d.xls", bytes(512) + bof + struct.pack("<6H", 0x42, 2, 1, 0x22, 2, flag))
    members = {
        "d.xlsb": (
            "xl/workbook.bin",
            b"\x83\x01\0\x80\x01\x81\x01" + bytes(129) + bytes([0x99, 1, 1, 32 + flag]),
        ),
        "d.ods": ("content.xml", '<table:null-date table:date-value="1904-01-01"/>' if flag else ""),
    }
    for name, member in members.items():
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr(*member)
    assert {day_zero(DataFile(tmp_path / name, name)).year for name in ("d.xls", *members)} == {year}


def encrypted_workbook():
    """Make the compound file in which Office wraps an encrypted workbook: a header, a FAT and a directory."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x9I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0
    )
    header += struct.pack("<109I", 0, *[free] * 108)
    fat = struct.pack("<128I", 0xFFFFFFFD, end, *[free] * 126)
    entries = [
        struct.pack(
            "<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, type_, 1, free, free, child, end, 0
        )
        for name, type_, child in [("Root Entry", 5, 1), ("EncryptedPackage", 2, free)]
    ]
    return header + fat + b"".join(entries).ljust(512, b"\0")


def test_a_password_is_named(tmp_path):
    assert "protected by a password" in refusal(write(tmp_path / "d.xlsx", encrypted_workbook()))


@pytest.mark.slow
def test_an_unused_array_of_an_npz_is_not_loaded(tmp_path):
    y, unused = np.array(list("ab") * 500), np.zeros((1000, 5000))
    notes = np.array(["keep", "drop"] * 500, dtype="U2000")
    np.savez_compressed(
        tmp_path / "d.npz", x=unused, images=unused.reshape(1000, 50, 100), notes=notes, y=y, p=y
    )
    tracemalloc.start()
    try:
        assert len(cells(tmp_path / "d.npz")) == 1000
        assert tracemalloc.get_traced_memory()[1] < notes.nbytes
    finally:
        tracemalloc.stop()
    assert "Its columns: 'x', 'notes', 'y', 'p'" in refusal(tmp_path / "d.npz", ["y", "q"])
    assert confusion(read(path=str(tmp_path / "d.npz"), where="notes = 'keep'")) == {"aa": 500}


def test_unused_columns_are_left_out_of_the_query_but_still_fill_a_row(tmp_path):
    file = write(tmp_path / "d.csv", "y,p,note\na,a,\nb,b,\n,,x\n,,\n")
    with opened(file) as (connection, table):
        table.narrow(table.columns[:2])
        assert connection.sql(f"FROM {table.relation}").columns == ["y", "p"]
    assert read(path=str(file), missing="exclude").rows.excluded == {"blank": 1, "missing_actual": 1}
