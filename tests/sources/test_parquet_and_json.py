import gzip
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.files import cells, opened, refusal, where_is, write

from reportgen.config import load_config
from reportgen.counting.count import count_dataset
from reportgen.counting.roles import plan_of

ROWS = [("a", "b"), ("c", "d")]


def parquet(file, **columns):
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), file)
    return file


@pytest.mark.parametrize("name", ["d.parquet", "d.pq", "part-0"])
def test_parquet_is_known_by_its_content(tmp_path, name):
    file = parquet(tmp_path / name, y=["a", "c"], P=pa.array(["b", "d"]).dictionary_encode())
    assert cells(file) == ROWS
    assert where_is(file, "c") == f"{name}, row 2"


def test_parquet_types_become_kinds(tmp_path):
    columns = {
        "text": [b"a"],
        "integer": pa.array([1], pa.uint8()),
        "float": [Decimal("0.5")],
        "boolean": [True],
        "date": [date(2026, 1, 2)],
        "timestamp": pa.array([datetime(2026, 1, 2)], pa.timestamp("ns")),
        "timestamptz": pa.array([datetime(2026, 1, 2, tzinfo=UTC)], pa.timestamp("ns", "Europe/Paris")),
    }
    with opened(parquet(tmp_path / "d.pq", **columns)) as (_, table):
        assert [column.kind for column in table.columns] == list(columns)


def test_parquet_names_that_differ_only_by_case_are_told_apart(tmp_path):
    file = parquet(tmp_path / "d.pq", y=["a"], Y=["b"], p=["c"], p_1=["d"])
    assert cells(file, ("y", "Y", "p_1")) == [("a", "b", "d")]


def test_nan_is_empty(tmp_path):
    assert cells(parquet(tmp_path / "d.pq", y=[float("nan")], p=[0.5])) == [(None, 0.5)]


def test_parts_are_not_rounded_to_the_first_one_s_type(tmp_path):
    parquet(tmp_path / "1.pq", y=["a"], p=[1])
    parquet(tmp_path / "2.pq", p=[0.4], y=[7])
    assert sorted(cells("*.pq", folder=tmp_path)) == [("7", 0.4), ("a", 1.0)]


@pytest.mark.slow
@pytest.mark.parametrize("order", ["12", "21"])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ((Decimal("0.9"), pa.decimal128(3, 2)), (Decimal("0.496"), pa.decimal128(6, 5))),
        ((Decimal("0.9"), pa.decimal128(3, 2)), (Decimal("123.5"), pa.decimal128(6, 2))),
        ((0.7, pa.float32()), (0.49999999, pa.float64())),
        ((0.7, pa.float32()), (Decimal("0.496"), pa.decimal128(6, 5))),
        ((0.7, pa.float32()), (2**24 + 1, pa.int32())),
        ((-1, pa.int8()), (2**64 - 1, pa.uint64())),
        ((1, pa.int8()), (2**60 + 1, pa.int64())),
        (
            (datetime(2400, 1, 1), pa.timestamp("ms")),
            (datetime(2026, 1, 31, 23, 59, 59, 999_999), pa.timestamp("ns")),
        ),
    ],
)
def test_each_part_keeps_its_own_precision(tmp_path, order, one, other):
    for name, (value, type_) in zip(order, (one, other), strict=True):
        parquet(tmp_path / f"{name}.pq", y=[name], p=pa.array([value], type_))
    expected = [float(value) if isinstance(value, Decimal) else value for value, _ in (one, other)]
    assert dict(cells("*.pq", folder=tmp_path)) == dict(zip(order, expected, strict=True))


@pytest.mark.parametrize("types", [("f4", "f8"), ("f8", "f4"), ("f4", "f4")])
def test_a_32_bit_score_reaches_its_threshold_in_any_company(tmp_path, types):
    for number, type_ in enumerate(types):
        parquet(tmp_path / f"{number}.pq", y=["ill", "well"], p=pa.array([0.7, 0.69 - number / 10], type_))
    dataset = {"path": tmp_path / "*.pq", "actual": "y", "probability": "p", "threshold": 0.7}
    config = load_config({"classes": ["well", "ill"], "positive": "ill", "datasets": {"d": dataset}})
    found = count_dataset(plan_of(config, "d", date(2026, 1, 1))).tally.cells
    assert (list(found.actual), list(found.predicted), list(found.count)) == ([0, 1], [0, 1], [2, 2])


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_the_last_nanosecond_of_a_month_stays_in_it(tmp_path, zone):
    last = int(datetime(2026, 2, 1, tzinfo=UTC).timestamp()) * 10**9 - 1
    file = parquet(tmp_path / "d.pq", y=["a"], p=pa.array([last], pa.timestamp("ns", zone)))
    with opened(file) as (connection, table):
        days = connection.execute(f"SELECT CAST(p AS DATE) FROM {table.relation}").fetchall()
    assert days == [(date(2026, 1, 31),)]


def test_partition_values_stay_as_written(tmp_path):
    table = pa.table({"y": ["01", "1", "a/b é", None], "p": [1, 2, 3, 4]})
    pq.write_to_dataset(table, tmp_path / "out", partition_cols=["y"])
    write(tmp_path / "out" / "_SUCCESS", "")
    assert set(cells("out", folder=tmp_path)) == {("01", 1), ("1", 2), ("a/b é", 3), (None, 4)}


def test_a_folder_above_the_data_is_not_a_partition(tmp_path):
    assert cells(parquet(tmp_path / "y=z" / "d.pq", y=["a", "c"], p=["b", "d"])) == ROWS


def test_truncated_parquet_is_refused(tmp_path):
    file = parquet(tmp_path / "d.pq", y=["a"], p=["b"])
    assert "d.pq is not a whole Parquet file" in refusal(write(file, file.read_bytes()[:-10]))


SAME_JSON = {
    "lines": '{"y":"a","p":"b"}\n{"p":"d","y":"c"}\n',
    "lines from Windows": '\ufeff{"y":"a","p":"b"}\r\n\r\n  \r\n{"y":"c","p":"d"}',
    "lines that end in CR": '{"y":"a","p":"b"}\r{"y":"c","p":"d"}\r',
    "array": '[{"y":"a","p":"b"},{"y":"c","p":"d"}]',
    "indented array": json.dumps([{" Y": "a", "P": "b", "n": {"k": [1]}}, {" Y": "c", "P": "d"}], indent=2),
    "keys that differ by case": '{"y":"a","Y":0,"p":"b","":1}\n{"y":"c","Y":1,"p":"d"}\n',
}


@pytest.mark.slow
@pytest.mark.parametrize("content", SAME_JSON.values(), ids=SAME_JSON)
def test_json_reads_the_same_however_it_was_saved(tmp_path, content):
    assert cells(write(tmp_path / "d.json", content)) == ROWS
    assert cells(write(tmp_path / "d.json.gz", gzip.compress(content.encode()))) == ROWS


def test_json_values_are_text(tmp_path):
    file = write(tmp_path / "d.jsonl", '{"y":"3","p":3}\n{"y":true,"p":0.30000000000000004}\n{"y":null}\n')
    assert cells(file) == [("3", "3"), ("true", "0.30000000000000004"), (None, None)]


def test_a_key_that_first_appears_late_is_not_lost(tmp_path):
    file = write(tmp_path / "d.jsonl", '{"y":"a"}\n' * 30_000 + '\n{"y":"c","p":"d"}\n')
    assert cells(file)[-2:] == [("a", None), ("c", "d")]
    assert where_is(file, "c") == "d.jsonl, line 30002"


def test_json_parts_keep_their_own_keys_and_faults(tmp_path):
    write(tmp_path / "1.json", '{"y":"a","p":"b"}\n')
    write(tmp_path / "2.json", '{"Y":"c"}\n{"P":"d","file_index":7}\n')
    write(tmp_path / "3.json", '[{"p":"f","y":"e"}]')
    write(tmp_path / "4.json", '{"y":"g","p":"h"}\n' * 20_000)
    assert set(cells("*.json", folder=tmp_path)) == {
        ("a", "b"),
        ("c", None),
        (None, "d"),
        ("e", "f"),
        ("g", "h"),
    }
    write(tmp_path / "5.json", '{"y":"a","q":"b"}\n')
    assert "5.json has no column 'p'" in refusal("*.json", folder=tmp_path)
    write(tmp_path / "5.json", '{"y":"a","p":"b"}\n{"y"')
    assert "5.json, line 2 is truncated" in refusal("*.json", folder=tmp_path)


@pytest.mark.slow
def test_an_array_may_be_one_line_of_any_length(tmp_path):
    assert len(cells(write(tmp_path / "d.json", json.dumps([{"y": "a", "p": "b"}] * 150_000)))) == 150_000


ROW = '{"y":1,"p":2}'
JSON_FAULTS = {
    "array cut at a comma": (f"[{ROW},\n{ROW},\n", "line 2 is truncated"),
    "array cut after an inner one": (f'[{ROW},\n{{"y":[1]', "line 2 is truncated"),
    "lines cut": (f'{ROW}\n\n{{"y":1,"p', "line 3 is truncated"),
    "lines cut far down": (f"{ROW}\n" * 30_000 + '{"y"', "line 30001 is truncated"),
    "a line that is no object": (f"{ROW}\n[1,2]\n", "line 2 is not an object"),
    "a key twice": (f'{ROW}\n{{"y":1,"y":2}}\n', "line 2 has the same key twice"),
    "pandas' default": ('{"y":{"0":1},"p":{"0":1}}', 'orient="records"'),
    "an indented object": ('{\n"y": 1,\n"p": 1\n}', 'orient="records"'),
    "arrays for lines": ("[1,2]\n[3,4]", "not JSON"),
    "no rows": ("[]", "no rows"),
    "windows-1252": (f'{ROW}\n{{"y":"é"}}\n'.encode("cp1252"), "line 2 is not UTF-8"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("content", "says"), JSON_FAULTS.values(), ids=JSON_FAULTS)
def test_faulty_json_is_refused(tmp_path, content, says):
    message = refusal(write(tmp_path / "d.json", content))
    assert message.startswith("d.json")
    assert says in message
