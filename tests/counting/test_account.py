import pytest
from support.tally import confusion, read, read_csv, refusal

from reportgen.compute.tally import UNKNOWN

MESSY = "y,p,t,c,keep|a,a,2026-03-01,1,1|zz,zz,junk,1,0|a,a,2026-02-28,1,1|,,note,,1|,a,2026-03-01,1,1|"
MESSY += "b, ,2026-03-01,1,1|b,b,,1,1|b,b,2026-03-31, ,1|,,,,"
KEYS = {"date": "t", "cluster": "c", "where": "keep = 1", "window": "previous month"}


@pytest.mark.slow
def test_every_row_is_evaluated_or_left_out_for_one_reason(tmp_path):
    rows = read_csv(tmp_path, MESSY, missing="exclude", **KEYS).rows
    reasons = "filtered outside_window blank missing_prediction missing_actual"
    assert rows.excluded == dict.fromkeys(reasons.split(), 1) | {"missing_date": 2}
    assert (rows.read, rows.evaluated) == (9, 2)
    assert rows.lacking == {"cluster": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "column"),
    [(",a,2026-03-01,1", "y"), ("a,,2026-03-01,1", "p"), ("a,a,NA,1", "t"), ("a,a,2026-03-01,", "c")],
)
def test_a_partly_empty_row_stops_the_run(tmp_path, row, column):
    rows = f"y,p,t,c|a,a,2026-03-01,1|,,,|a,,2025-01-01,|{row}"
    message = refusal(read_csv, tmp_path, rows, date="t", cluster="c", window="previous month")
    assert f"line 5: a value of '{column}' is missing (1 case in all)" in message
    assert "missing: exclude" in message


def test_a_case_that_a_challenger_lacks_is_still_evaluated(tmp_path):
    reading = read_csv(
        tmp_path, "y,p,q|a,a,b|b,b,|b,a,b", missing="exclude", challengers={"old": {"predicted": "q"}}
    )
    assert confusion(reading) == {"aa": 1, "ba": 1, "bb": 1}
    assert reading.tally.challengers["old"].predicted.tolist() == [1, 1, UNKNOWN]
    assert (reading.rows.excluded, reading.rows.lacking) == ({}, {"challenger": 1})


def test_counts_are_cases(tmp_path):
    rows = "y,p,n|a,a,90.0|b,a,8|b,a,8|a,b,0|zz,,0|b,,3|,,|b,b,4000000000000001"
    reading = read_csv(tmp_path, rows, count="n", missing="exclude")
    assert confusion(reading) == {"aa": 90, "ba": 16, "bb": 4_000_000_000_000_001}
    assert reading.rows.excluded == {"missing_prediction": 3, "blank": 1}


@pytest.mark.slow
@pytest.mark.parametrize("count", ["-1", "2.5", "many", "", '"1,000"', "1.000", "1e30"])
def test_a_count_must_be_a_plain_whole_number(tmp_path, count):
    message = refusal(read_csv, tmp_path, f"y,p,n|a,a,1|a,a,{count}", count="n", missing="exclude")
    assert "line 3" in message
    assert "is not a count" in message


def test_counts_that_would_overflow_are_refused(tmp_path):
    assert "add up to more than" in refusal(read_csv, tmp_path, "y,p,n" + "|a,a,9e15" * 2000, count="n")


def test_nothing_to_evaluate_gives_the_account(tmp_path):
    message = refusal(read_csv, tmp_path, "y,p|a,|,b", missing="exclude")
    assert "nothing to evaluate. Of 2 cases read: 1 missing actual, 1 missing prediction" in message


PEOPLE = (
    "y,p,age,Site,date,version,low,flag|a,a,9, A,2026-01-05,1.10,10,TRUE|b,b,40,B,2026-02-05,1.1,9,false|"
)
PEOPLE += "b,a,NA,A,2026-03-05,1.1,1,TRUE"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("age >= 18", ["bb"]),
        ("age BETWEEN 1 AND 10 AND site = 'A'", ["aa"]),
        ("age > low", ["bb"]),
        ("age NOT IN (9) AND version <> 1", ["bb"]),
        ("age * 2 = 80 -- doubled", ["bb"]),
        ("site IN ('A') AND \"Site\" LIKE 'A%'", ["aa", "ba"]),
        ("version = '1.10'", ["aa"]),
        ("date >= DATE '2026-02-01'", ["bb", "ba"]),
        ("date >= '2026-03-01'", ["ba"]),
        ("month(date) = 1", ["aa"]),
        ("flag", ["aa", "ba"]),
        ("site <> 'age'", ["aa", "bb", "ba"]),
    ],
)
def test_where_treats_text_as_it_is_used(tmp_path, where, kept):
    reading = read_csv(tmp_path, PEOPLE, where=where)
    assert confusion(reading) == dict.fromkeys(kept, 1)
    assert reading.rows.read == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "said"),
    [
        ("agee > 1", "Did you mean 'age'?"),
        ("age >", "is not a SQL condition"),
        ("1 = 1); DROP TABLE t; --", "is not a SQL condition"),
        ("nothing(age)", "nothing"),
        ("site = 1", "where"),
    ],
)
def test_a_where_that_cannot_run_is_explained(tmp_path, where, said):
    assert said in refusal(read_csv, tmp_path, PEOPLE, where=where)


def test_a_misfit_in_a_numeric_condition_is_not_filtered_away(tmp_path):
    assert "old" in refusal(read_csv, tmp_path, "y,p,age|a,a,30|a,a,old", where="age > 18")


def test_clusters_are_told_apart_by_id_not_by_spelling():
    ids = ["7", " 7", "7.0", "07", "x"]
    cells = read({"y": ["a"] * 5, "p": ["a"] * 5, "c": ids}, cluster="c").tally.cells
    assert sorted(cells.count) == [1, 1, 3]
    assert len(set(cells.cluster)) == 3
