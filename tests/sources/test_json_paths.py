"""Values nested in JSON, and rows that lie under a key. All rows are synthetic."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.files import cells, refusal, where_is, write
from support.tally import confusion, read

PATH = "response.choices[0].message.content"
ROWS = [
    {"y": y, "response": {"choices": [{"message": {"content": answer}} for answer in answers]}}
    for y, answers in [("a", ["é", "x"]), ("b", ["b"]), ("a", [])]
]
EXPECTED = [("a", "é"), ("b", "b"), ("a", None)]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def parquet(folder):
    pq.write_table(pa.Table.from_pylist(ROWS), folder / "d.parquet")
    return folder / "d.parquet"


AS_TEXT = pd.DataFrame(ROWS).assign(response=[json.dumps(row["response"]) for row in ROWS])
SOURCES = {
    "JSON Lines": lambda folder: write(folder / "d.jsonl", lines(ROWS)),
    "an array": lambda folder: write(folder / "d.json", json.dumps(ROWS, indent=1)),
    "under a key": lambda folder: write(folder / "d.json", json.dumps({"run": {"rows": ROWS}})),
    "lists": lambda folder: write(folder / "d.json", json.dumps(pd.DataFrame(ROWS).to_dict("list"))),
    "CSV": lambda folder: write(folder / "d.csv", AS_TEXT.to_csv()),
    "Parquet": parquet,
    "pandas": lambda _: pd.DataFrame(ROWS),
    "Polars": lambda _: pl.DataFrame(ROWS),
}


@pytest.mark.parametrize("make", SOURCES.values(), ids=SOURCES)
def test_a_path_reaches_into_a_column(make, tmp_path):
    source = make(tmp_path)
    assert cells(source, ["y", PATH]) == EXPECTED
    assert cells(source, [PATH.replace("0", "-1")]) == [("x",), ("b",), (None,)]
    assert "no row of 'response' has a value at that path" in refusal(source, ["y", "response.choice[0]"])


def test_a_column_of_that_very_name_wins(tmp_path):
    file = write(tmp_path / "d.jsonl", lines([{"a": {"b": 1}, "a.b": 2, "c.d": {"e": 3}}] * 2))
    assert cells(file, ["a.b", "c.d.e"]) == [("2", "3")] * 2


def test_a_string_that_holds_json_is_entered(tmp_path):
    file = write(tmp_path / "d.jsonl", lines({"r": {"text": text}} for text in ('{"label": "a"}', "Sorry")))
    assert cells(file, ["r.text.label"]) == [("a",), (None,)]


def test_a_path_may_be_absent_from_some_files_and_blank_rows_stay_blank(tmp_path):
    write(tmp_path / "1.jsonl", lines([{"y": "a", "r": None}, {}]))
    write(tmp_path / "2.jsonl", lines([{"y": "a", "r": {"p": "b"}}] * 2))
    reading = read(path=str(tmp_path / "*.jsonl"), predicted="r.p", missing="exclude")
    assert (confusion(reading), reading.rows.excluded) == ({"ab": 2}, {"blank": 1, "missing_prediction": 1})


def test_a_path_in_a_joined_file(tmp_path):
    write(tmp_path / "y.csv", "id,y\n1,a\n2,b\n")
    write(tmp_path / "p.jsonl", lines({"meta": {"id": at}, "id": at, "r": {"p": "b"}} for at in (2, 1)))
    join = {"path": str(tmp_path / "p.jsonl"), "key": "id"}
    assert confusion(read(path=str(tmp_path / "y.csv"), join=join, predicted="r.p")) == {"ab": 1, "bb": 1}


def test_a_32_bit_field_of_a_struct_reaches_its_threshold():
    frame = pl.DataFrame({"y": ["a", "b"], "s": np.float32([0.1, 0.7])}).select("y", out=pl.struct("s"))
    assert confusion(read(frame, predicted=None, probability="out.s", threshold=0.7)) == {"aa": 1, "bb": 1}


def test_a_damaged_line_is_named(tmp_path):
    file = write(tmp_path / "d.jsonl", lines(ROWS) + '{"y": "a", "resp')
    assert "line 4 is truncated" in refusal(file, ["y", PATH])


TABLE = [{"y": "a", "p": 1}, {"y": "b", "p": "2"}]


@pytest.mark.parametrize(
    "document",
    [
        {"note": "run 7", "outputs": TABLE},
        {"y": "the truth", "classes": list("abcd"), "log": [{"step": 1}] * 5, "outputs": TABLE},
        json.loads(pd.DataFrame(TABLE).to_json(orient="table")),
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_rows_under_one_key(document, indent, tmp_path):
    file = write(tmp_path / "d.json", json.dumps(document, indent=indent))
    assert cells(file) == [("a", "1"), ("b", "2")]
    assert where_is(file, "b") == "d.json, object 2"
    assert "Its columns: " in refusal(file, ["y", "q"])


def test_rows_under_two_keys_are_not_chosen_between(tmp_path):
    file = write(tmp_path / "d.json", json.dumps({"train": TABLE * 2, "test": TABLE}))
    assert "under both 'train' and 'test'" in refusal(file)
