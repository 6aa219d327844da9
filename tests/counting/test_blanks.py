"""A row is blank only if all of it is empty."""

import json
from datetime import date

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.files import write, write_workbook
from support.tally import AS_OF, read, read_csv, refusal, scores

from reportgen.config import load_config
from reportgen.counting.count import count_dataset
from reportgen.counting.roles import plan_of

COLUMNS = {
    "y": ["a", None, None, " ", None, "b", None],
    "p": ["a", None, None, "", None, "b", None],
    "id": [1, 2, None, None, None, 6, None],
    "note": [None, None, None, "\t", "late", None, ""],
}
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]
ACCOUNT = {"blank": 3, "missing_actual": 2}
WRITERS = {
    "csv": lambda file: pd.DataFrame(COLUMNS).to_csv(file, index=False),
    "json": lambda file: write(file, json.dumps(RECORDS)),
    "jsonl": lambda file: write(file, "\n".join(map(json.dumps, RECORDS))),
    "parquet": lambda file: pq.write_table(pa.table(COLUMNS), file),
    "xlsx": lambda file: write_workbook(
        file, s=[list(COLUMNS), *(list(row.values()) for row in RECORDS[:5]), [], list(RECORDS[5].values())]
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", WRITERS)
def test_in_a_file(tmp_path, suffix):
    WRITERS[suffix](file := tmp_path / f"d.{suffix}")
    assert read(path=str(file), missing="exclude").rows.excluded == ACCOUNT
    assert "a value of 'y' is missing (2 cases in all). Some rows hold data" in refusal(read, path=str(file))


@pytest.mark.slow
@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_in_a_frame(kind):
    assert read(kind(COLUMNS), missing="exclude").rows.excluded == ACCOUNT


def test_in_a_frame_whose_other_columns_hold_any_object():
    odd = [*range(5_001), {"k": [1]}, "text", object(), None, *range(50_000)]
    labels = ["a"] * 5_001 + [None] * 4 + ["a"] * 50_000
    frame = pd.DataFrame({"y": labels, "p": labels, "odd": pd.Series(odd, dtype=object)})
    assert read(frame, missing="exclude").rows.excluded == {"blank": 1, "missing_actual": 3}


def test_on_an_engine(store):
    source = store(pa.table(COLUMNS | {"s": [0.25, None, None, None, None, 0.75, None]}))
    reading = read(**source, probability="s", missing="exclude")
    assert reading.rows.excluded == ACCOUNT
    assert scores(reading) == [(0, 0.25), (1, 0.75)]
    assert "is missing (2 cases" in refusal(read, **source)
    assert read(**source, probability="s", weight="id", missing="exclude").rows.excluded == ACCOUNT


@pytest.mark.slow
def test_keys_that_are_renamed_far_into_a_feed(tmp_path):
    lines = ['{"y": "a", "p": "a"}'] * 60_000 + ['{"label": "b", "answer": "a"}'] * 9 + ["{}", "null"]
    file = str(write(tmp_path / "d.jsonl", "\n".join(lines)))
    assert read(path=file, missing="exclude").rows.excluded == {"blank": 2, "missing_actual": 9}
    assert "is a key renamed" in refusal(read, path=file)


def test_the_message_points_past_blank_rows(tmp_path):
    assert "line 4: a value of 'y' is missing (1 case" in refusal(read_csv, tmp_path, "id,y,p|1,a,a|,,|2,,")


def test_scores_stay_with_their_rows(tmp_path):
    reading = read_csv(tmp_path, "id,y,p,s|,,,|1,a,a,1|2,,,|,,,|3,b,b,2", score="s", missing="exclude")
    assert scores(reading) == [(0, 1), (1, 2)]


def test_in_either_file_of_a_join(tmp_path):
    files = "id,p,note|1,a,|2,,|,,|,,late|3,,", "id,y,by|1,a,|2,,|,,| ,,|,,Jo"
    excluded = read_csv(tmp_path, *files, missing="exclude").rows.excluded
    assert excluded == {"blank": 3, "missing_actual": 2, "no_matching_truth": 2}


def test_a_row_without_labels_needs_no_count_or_date(tmp_path):
    rows = "t,y,p,n|2026-03-01,a,a,4|Source: the lab,,,|2026-03-02,,,7|2026-01-01,,,2"
    reading = read_csv(tmp_path, rows, date="t", count="n", window="previous month", missing="exclude")
    assert reading.rows.excluded == {"missing_date": 1, "missing_actual": 7, "outside_window": 2}


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        ["id,y,p,site|1,a,a,x|2,a,a,|3,,,|4,a,a,z|,,,"],
        ["id,p,site|1,a,x|2,a,|3,,|4,a,z|,,", "id,y|1,a|2,a|3,|4,a"],
        ["id,p|1,a|2,a|3,|4,a", "id,y,site|1,a,x|2,a,|3,,|4,a,z|,,"],
    ],
)
def test_a_filter_on_an_empty_cell_is_undecided(tmp_path, files):
    excluded = read_csv(tmp_path, *files, where="site = 'x'").rows.excluded
    assert excluded == {"filter_undecided": 2, "filtered": 1, "blank": 1}


def test_empty_text_in_json_leaves_a_filter_undecided(tmp_path):
    lines = [json.dumps({"y": "a", "p": "a", "site": site}) for site in ("x", "", None)]
    file = str(write(tmp_path / "d.jsonl", "\n".join(lines)))
    assert read(path=file, where="site = 'x'").rows.excluded == {"filter_undecided": 2}


def test_undecided_rows_of_other_months_are_outside_the_window(tmp_path):
    rows = "y,p,t,site|a,a,2026-03-01,x|a,a,2026-03-02,|a,a,2025-01-01,|a,a,junk,"
    reading = read_csv(tmp_path, rows, date="t", window="previous month", where="site = 'x'")
    assert reading.rows.excluded == {"filter_undecided": 2, "outside_window": 1}


@pytest.mark.slow
def test_blank_rows_do_not_stop_a_random_sample(tmp_path):
    for _ in range(5):
        rows = read_csv(tmp_path, "y,p" + "|a,a|," * 500, where="random() < 0.5").rows
        assert set(rows.excluded) == {"filtered", "blank"}


def test_where_still_compares_objects_by_their_kind():
    objects = {"age": [9, 40, None, float("nan")], "day": [date(2026, 1, day) for day in (9, 10, 11, 12)]}
    frame = pd.DataFrame({"y": ["a"] * 4, "p": ["a"] * 4} | objects, dtype=object)
    rows = read(frame, where="age > 18 AND day > DATE '2026-01-01'").rows
    assert rows.excluded == {"filtered": 1, "filter_undecided": 2}


def lone_scores(**source):
    """The account of a dataset that has scores and no truth yet."""
    past = {"actual": "y", "probability": "s"}
    datasets = {"past": past, "now": source | {"probability": "s", "missing": "exclude"}}
    config = load_config({"classes": ["a", "b"], "positive": "b", "datasets": datasets})
    return count_dataset(plan_of(config, "now", AS_OF, None)).rows


@pytest.mark.parametrize("cell", ['""', "NA"])
def test_an_empty_cell_of_a_lone_column_is_a_case(tmp_path, cell):
    rows = lone_scores(path=str(write(tmp_path / "d.csv", f"s\n0.25\n{cell}\n0.75\n")))
    assert (rows.read, rows.excluded) == (3, {"missing_prediction": 1})


def test_an_empty_cell_of_a_lone_column_is_a_case_on_an_engine(store):
    rows = lone_scores(**store(pa.table({"s": [0.25, None, 0.75]})))
    assert (rows.read, rows.excluded) == (3, {"missing_prediction": 1})
