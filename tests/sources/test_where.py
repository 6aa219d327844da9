"""`where` on files, frames and DuckDB files: what it may read, and long ids."""

import json
from decimal import Decimal

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.tally import confusion, read, read_csv, refusal

ROWS = pa.table({"y": ["a", "b"], "p": ["a", "b"], "version": [1, 2]})
ID = 900719925474099301


@pytest.fixture(params=["file", "frame", "duckdb"])
def source(request, tmp_path, in_duckdb):
    pq.write_table(ROWS, tmp_path / "d.parquet")
    sources = {"file": {"path": f"{tmp_path}/d.parquet"}, "frame": {"frame": ROWS}}
    return sources.get(request.param) or in_duckdb(ROWS)


@pytest.mark.slow
def test_nothing_else_is_read(source, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("v\nconfidential\n")
    for where in (
        f"y NOT IN (SELECT v FROM read_csv('{other}'))",
        f"y NOT IN (FROM '{other}')",
        f"(SELECT CAST(content AS INT) FROM read_text('{other}')) = 1",
        f"EXISTS (SELECT 1 FROM (VALUES (1)) JOIN '{other}' ON TRUE)",
        f"EXISTS (WITH t AS (FROM '{other}') SELECT 1)",
        f"EXISTS (DESCRIBE '{other}')",
        f"json_serialize_plan('FROM ''{other}''') IS NULL",
        "y IN (SELECT name FROM duckdb_settings())",
        "y = current_setting('temp_directory')",
        "y = 'temp_directory'.CURRENT_SETTING()",
        "y = getenv('HOME')",
        "y = pg_get_viewdef(1)",
        "COLUMNS('y|p') = 'a'",
    ):
        message = refusal(read, where=where, **source)
        assert "where may read only" in message, where
        assert "confidential" not in message
        assert str(tmp_path) not in message


@pytest.mark.slow
@pytest.mark.parametrize(
    "where",
    [
        "y IN (VALUES ('b'), ('c'))",
        "y IN (SELECT unnest(['b']))",
        "source.version > 1 AND y.upper() = 'B';",
        "nullif(y, 'a') IS NOT NULL AND current_date > DATE '2020-01-01'",
        "y NOT LIKE '%read_csv(''x'')%' AND y SIMILAR TO 'b' AND y COLLATE nocase = 'B'",
    ],
)
def test_what_stays_in_the_table_is_allowed(source, where):
    assert confusion(read(where=where, **source)) == {"bb": 1}


@pytest.mark.parametrize("where", ["y = 'a' LIMIT 1", "y = 'a' UNION SELECT 1", "y = 'a'; SELECT 1", "y, p"])
def test_only_a_condition_is_taken(where):
    assert "is not a SQL condition" in refusal(read, ROWS, where=where)


@pytest.mark.slow
def test_in_a_duckdb_file_subqueries_and_macros_keep_to_the_table(in_duckdb, tmp_path):
    source = in_duckdb(ROWS, "t")
    with duckdb.connect(tmp_path / "d.duckdb") as connection:
        connection.execute(
            "CREATE TABLE other AS SELECT 'b' AS v; CREATE MACRO recent(v) AS v > 1; "
            "CREATE MACRO listed(x) AS x IN (FROM other); CREATE MACRO wrapped(x) AS listed(x)"
        )
    for where in (
        "version = (SELECT max(version) FROM t)",
        "version = max(version) OVER ()",
        "recent(version)",
    ):
        assert confusion(read(where=where, **source)) == {"bb": 1}
    for where in ("y IN (FROM other)", "wrapped(y)"):
        assert "where may read only" in refusal(read, where=where, **source)


def test_a_condition_cannot_multiply_the_rows_of_a_duckdb_file(in_duckdb):
    assert "UNNEST" in refusal(read, where="unnest([y, p]) = 'b'", **in_duckdb(ROWS))


def test_a_file_named_in_a_query_is_recorded_without_its_folder(in_duckdb, tmp_path):
    pq.write_table(ROWS, tmp_path / "d.parquet")
    source = in_duckdb(ROWS) | {"table": None, "query": f"FROM '{tmp_path}/d.parquet'"}
    assert "FROM 'd.parquet'" in read(**source).source.query


def saved(folder, suffix, ids):
    rows, path = (
        [{"y": y, "p": y, "id": id_} for y, id_ in zip("ab", ids, strict=True)],
        folder / f"d.{suffix}",
    )
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    if suffix == "csv":
        path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    elif suffix == "jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif suffix == "json":
        path.write_text(json.dumps(rows))
    elif suffix == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    else:
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append(line)
        book.save(path)
    return str(path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suffix", "type_", "first"),
    [
        ("csv", int, ID),
        ("csv", int, -ID),
        ("csv", "{}.0".format, ID),
        ("csv", int, ID * 10**12),
        ("csv", int, ID * 10**30),
        ("jsonl", int, ID),
        ("jsonl", int, ID * 10**12),
        ("json", int, ID),
        ("json", int, ID * 10**12),
        ("parquet", int, ID),
        ("parquet", str, ID),
        ("parquet", Decimal, ID * 10**12),
        ("xlsx", str, ID),
    ],
)
def test_long_ids_keep_every_digit(tmp_path, suffix, type_, first):
    path, second = saved(tmp_path, suffix, [type_(first), type_(first + 1)]), first + 1
    for where in (
        f"id <> {first}",
        f"{second} = id AND y <> ''",
        f"id IN (5, {second})",
        f"id BETWEEN {second} AND {second + 1}",
        f"id > '{first}'",
        f"CASE id WHEN {second} THEN TRUE ELSE FALSE END",
    ):
        assert confusion(read(path=path, where=where)) == {"bb": 1}, where


@pytest.mark.slow
@pytest.mark.parametrize(
    "where", ["id % 2 = 0", f"id > {ID}.5", "id > other", f"id IN [{ID + 1}]", f"id + 1 > {ID + 1}"]
)
def test_long_ids_are_exact_below_short_ones_and_in_arithmetic(tmp_path, where):
    text = f"y,p,id,other|a,a,5,5.5|a,a,{ID},{ID}|b,b,{ID + 1},{ID}"
    assert confusion(read_csv(tmp_path, text, where=where)) == {"bb": 1}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_ids_that_were_saved_as_floats_are_refused(tmp_path, suffix):
    path = saved(tmp_path, suffix, [5.0, float(ID)])
    assert "'id' holds long numbers as floats" in refusal(read, path=path, where=f"id <> {ID}")
    assert confusion(read(path=path, where="id > 9e17")) == {"bb": 1}


def test_a_random_where_on_joined_files_gives_one_account(tmp_path):
    answers, truths = (f"id,{name}|" + "|".join(f"{at},a" for at in range(2000)) for name in "py")
    rows = read_csv(tmp_path, answers, truths, where="random() < 0.5").rows
    assert 800 < rows.evaluated < 1200
    assert rows.excluded == {"filtered": 2000 - rows.evaluated}
    assert "duplicate" in refusal(read_csv, tmp_path, answers + "|7,a", truths, where="random() < 0.5")
