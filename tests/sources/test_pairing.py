"""Files with no header, two files paired by position, and one name in two files."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.files import cells, write, write_workbook
from support.files import refusal as file_refusal
from support.tally import confusion, groups, read, read_csv, refusal

import reportgen
from reportgen.sources import opening

BARE = {"header": False, "predicted": {"position": 1}, "actual": {"position": 1, "from": "join"}}
BY_POSITION = {"path": "t.txt", "by": "position"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def paired(ours, theirs, join=None, **keys):
    write(Path("p.txt"), ours.replace("|", "\n"))
    write(Path("t.txt"), theirs.replace("|", "\n"))
    return read(path="p.txt", join=BY_POSITION | (join or {}), **keys)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a,b\nb,b\n", [("a", "b"), ("b", "b")]),
        ("\ufeffa;b\r\n0,5;b", [("a", "b"), ("0,5", "b")]),
        ("\ufeffa\tb c\n\nb\tb\n", [("a", "b c"), ("b", "b")]),
        ("1.0e+00 0.0e+00\n0 1\n", [("1.0e+00", "0.0e+00"), ("0", "1")]),
        ("not ok\nok\nnot ok\n", [("not ok",), ("ok",), ("not ok",)]),
        ('"a, b"\n"c"\n', [("a, b",), ("c",)]),
        ("sep=;\n0,5\n0,25\n", [("0,5",), ("0,25",)]),
    ],
)
def test_a_file_with_no_header_keeps_its_first_row(tmp_path, content, expected):
    assert cells(write(tmp_path / "d.txt", content), [1, 2][: len(expected[0])], header=False) == expected


@pytest.mark.parametrize("wanted", ["true label", 1])
def test_one_column_of_labels_with_spaces(tmp_path, wanted):
    labels = ["not ok", "ok", "not ok", "not ok"]
    file = write(tmp_path / "d.txt", "\n".join(["true_label", *labels]))
    assert cells(file, [wanted]) == [(label,) for label in labels]


def test_a_sheet_with_no_header(tmp_path):
    rows = [("a", "b"), ("a", "b"), ("b", "a")]
    assert cells(write_workbook(tmp_path / "d.xlsx", one=rows), [1, 2], header=False) == rows


def test_decimal_commas_are_not_taken_for_two_columns(tmp_path):
    file = write(tmp_path / "d.txt", "".join(f"0,{at}\n" for at in range(10, 40)) + "1\n")
    assert "could mark decimals or part two columns" in file_refusal(file, [1], header=False)


def test_where_names_a_column_by_its_position(tmp_path):
    keys = {"header": False, "actual": {"position": 1}, "predicted": {"position": 2}}
    assert confusion(read_csv(tmp_path, "a,a,9|b,a,10", where='"column 3" > 9', **keys)) == {"ba": 1}
    assert "give one by position" in refusal(read_csv, tmp_path, "a,a", header=False)


@pytest.mark.parametrize("theirs", ["b|b|a", "b|b|a|||", "\ufeffb\r|b\r|a\r|  \r|"])
def test_lines_at_the_end_shift_nothing(theirs):
    reading = paired("a|b|a|", theirs, **BARE)
    assert confusion(reading) == {"ba": 1, "bb": 1, "aa": 1}
    assert reading.source.paired_by_position


@pytest.mark.parametrize(
    ("ours", "line"), [("a||b|a", 2), ("|a|b|a", 1), ("\ufeff|a|b|a", 1), ("a|b| |a", 3), ("a\r|\r|b\r|a", 2)]
)
def test_an_empty_line_among_the_rows_is_refused(ours, line):
    assert f"p.txt, line {line} holds no row" in refusal(paired, ours, "b|b|a", **BARE)


def test_rows_of_separators_at_the_end_are_no_cases():
    assert paired("p;s|a;1|b;2|;|;", "y|a|b").rows.read == 2
    assert "has 4 rows" in refusal(paired, "p;s|a;1|;|b;2|;", "y|a|b")


def test_an_empty_line_inside_a_cell_is_no_gap():
    assert confusion(paired('p,note|a,"x||y"|b,', "y|a|b")) == {"aa": 1, "bb": 1}


def test_a_missing_value_keeps_its_place():
    ours = pd.Series(["a", None, "b", None]).to_csv(index=False, header=False)
    assert "p.txt, line 2 with t.txt, line 2" in refusal(paired, ours, "a|a|b|b", **BARE)
    reading = paired(ours, 'a|a|b|""', missing="exclude", **BARE)
    assert confusion(reading) == {"aa": 1, "bb": 1}
    assert reading.rows.excluded == {"missing_prediction": 1, "missing_actual": 1}


def test_a_header_in_one_file_only():
    assert "has 2 rows and t.txt has 3" in refusal(paired, "a|b", "y|a|b", **BARE)
    assert "'y' in 'column 2' (1 case) is not a class" in refusal(paired, "a|b|a", "y|a|b", **BARE)
    assert "t.txt, line 1 looks like data" in refusal(paired, "p|a|b", "a|b|a", actual={"position": 2})
    assert confusion(paired("a|b", "y|b|b", {"header": True}, **BARE)) == {"ba": 1, "bb": 1}


def test_where_comes_after_the_pairing():
    reading = paired("p,site|a,x|b,z|b,x", "y|a|a|b", where="site = 'x'")
    assert (confusion(reading), reading.rows.excluded) == ({"aa": 1, "bb": 1}, {"filtered": 1})


def test_several_files_have_no_order():
    for name in ("p2.txt", "p10.txt", "t.txt"):
        write(Path(name), "a\n")
    assert "p*.txt is 2 files" in refusal(read, path="p*.txt", join=BY_POSITION, **BARE)


def test_ids_in_another_order_are_noticed():
    def rows(name, ids):
        return "|".join([f"id,{name}", *(f"{at},a" for at in ids)])

    assert paired(rows("p", range(20)), rows("y", range(20))).rows.evaluated == 20
    message = refusal(paired, rows("p", range(20)), rows("y", [0, 2, 1, *range(3, 20)]))
    assert "p.txt, line 3 with t.txt, line 3: 'id' differs" in message


@pytest.mark.slow
@pytest.mark.parametrize("ours", ["p.csv", "p.parquet", "frame"])
def test_rows_keep_their_order_on_many_threads(ours, monkeypatch):
    connect = opening.connect

    @contextmanager
    def on_many_threads():
        with connect() as connection:
            connection.execute("SET threads = 16")
            yield connection

    monkeypatch.setattr(opening, "connect", on_many_threads)
    labels = np.random.default_rng(1).integers(0, 2, 700_000)
    frame = pd.DataFrame({"p": labels, "padding": "x" * 50})
    frame.to_csv("p.csv", index=False)
    frame.to_parquet("p.parquet", row_group_size=30_000)
    np.save("y.npy", labels)
    source = {"frame": frame} if ours == "frame" else {"path": ours}
    reading = read(**source, classes="01", join={"path": "y.npy", "by": "position"}, actual="value")
    assert confusion(reading) == {"aa": (labels == 0).sum(), "bb": labels.sum()}


@pytest.mark.parametrize(
    "keys",
    [
        {"actual": {"column": "label", "from": "join"}, "predicted": "label"},
        {"actual": "Label", "predicted": {"column": "label", "from": "path"}},
        {"actual": {"position": 1, "from": "join"}, "predicted": {"position": 2, "from": "path"}},
    ],
)
def test_one_name_in_two_files(tmp_path, keys):
    slices = [{"column": "g", "from": "path"}, {"column": "g", "from": "join"}]
    reading = read_csv(tmp_path, "id,label,g|1,a,u|2,a,u", "label,id,g|b,2,v|a,1,v", slices=slices, **keys)
    assert confusion(reading) == {"aa": 1, "ba": 1}
    assert reading.source.columns == {"actual": "label (t.csv)", "predicted": "label (d.csv)", "key": "id"}
    assert groups(reading, "g (join)") == [("v", 2)]


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"join": {"path": "t.txt"}}, "needs either key"),
        ({"join": BY_POSITION | {"key": "id"}}, "needs either key"),
        ({"actual": {"column": "y", "from": "join"}}, "chooses between the files of a join"),
        ({"spark": "local", "header": False}, "is for local files"),
    ],
)
def test_keys_that_do_not_fit(keys, says):
    assert says in refusal(read, path="p.txt", **keys)


def test_a_row_that_equals_the_header_of_an_unnamed_series_is_a_case(tmp_path):
    (tmp_path / "p.csv").write_text("0\n1\n0\n0\n")
    (tmp_path / "y.csv").write_text("y\n1\n0\n1\n")
    join = {"path": str(tmp_path / "y.csv"), "by": "position"}
    dataset = {"path": str(tmp_path / "p.csv"), "join": join, "actual": "y", "predicted": "0"}
    built = reportgen.build({"classes": [0, 1], "positive": 1, "datasets": {"d": dataset}}, formats=())
    assert built.lead.confusion == {"0": {"0": 1}, "1": {"0": 1, "1": 1}}
