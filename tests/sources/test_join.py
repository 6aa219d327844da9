import duckdb
import pytest
from support.tally import confusion, groups, read, read_csv, refusal

from reportgen.counting.local import LocalTallier


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("1", "2"), ("1.0", " 2")),
        (("01\t", "\u00a002"), ("1", "2")),
        (("007", "R1"), ("7", "r1")),
        (("ab", "aB"), ("ab", "aB")),
        (("1", "01"), ("1", "01")),
    ],
)
def test_rows_are_matched_on_the_key(tmp_path, ours, theirs):
    reading = read_csv(tmp_path, "id,p|{},a|{},b".format(*ours), "ID,y|{1},b|{0},a".format(*theirs))
    assert confusion(reading) == {"aa": 1, "bb": 1}
    assert [file.name for file in reading.source.files] == ["d.csv", "t.csv"]


def test_keys_that_only_case_or_zeros_tell_apart_leave_the_others_loose(tmp_path):
    ours, theirs = "id,p|001,a|xA,a|xa,b|Z,b|07,a|7,b", "id,y|7,b|z,b|xa,b|xA,a|1,a|07,a"
    assert confusion(read_csv(tmp_path, ours, theirs)) == {"aa": 3, "bb": 3}
    both = read_csv(tmp_path, "u,v,p|01,x,a|01,X,b|02,X,b", "u,v,y|2,x,b|01,X,b|01,x,a", key=["u", "v"])
    assert confusion(both) == {"aa": 1, "bb": 2}
    assert "t.csv, line 4" in refusal(read_csv, tmp_path, ours, theirs.replace("xa,b", "xa,zz"))


def test_a_key_that_could_be_either_of_two_is_matched_as_written(tmp_path):
    reading = read_csv(tmp_path, "id,p|01,a|001,b|02,b", "id,y|1,a|2,b", missing="exclude")
    assert confusion(reading) == {"bb": 1}


def test_a_frame_with_typed_keys_joins_a_file(tmp_path):
    (tmp_path / "t.csv").write_text("id,y\n02,b\n1,a\n")
    reading = read({"id": [1.0, 2.0], "p": ["a", "b"]}, join={"path": str(tmp_path / "t.csv"), "key": "id"})
    assert confusion(reading) == {"aa": 1, "bb": 1}


def test_a_key_of_several_columns_can_be_sliced_on(tmp_path):
    reading = read_csv(tmp_path, "u,v,p|1,11,a|11,1,b", "v,u,y|1,11,b|11,1,a", key=["u", "v"], slices=["u"])
    assert confusion(reading) == {"aa": 1, "bb": 1}
    assert groups(reading, "u") == [("1", 1), ("11", 1)]


@pytest.mark.parametrize("keys", [{}, {"where": "p <> 'z'"}])
def test_duplicate_keys_are_named(tmp_path, keys):
    message = refusal(read_csv, tmp_path, "id,p|R1,a|R2,b", "id,y|R1,a|R2,b|R2 ,a", **keys)
    assert "t.csv has duplicate values of the key id: 'R2' (2 rows)" in message


def test_unmatched_rows_and_empty_keys_count_as_missing(tmp_path):
    files = "id,p|1,a|2,b|,a|,b|,", "id,y|1,a|3,b|,a"
    rows = read_csv(tmp_path, *files, missing="exclude").rows
    assert rows.excluded == {"blank": 1, "no_matching_truth": 3, "no_matching_prediction": 2}
    assert "d.csv, line 3: id '2' is not in t.csv, so 'y' is missing (3 cases" in refusal(
        read_csv, tmp_path, *files
    )


def test_a_column_in_both_files_is_not_guessed(tmp_path):
    files = "id,p,y|1,a,a", "id,y|1,b"
    assert "both d.csv and t.csv have a column 'y'" in refusal(read_csv, tmp_path, *files)
    assert confusion(read_csv(tmp_path, *files, actual={"position": 5})) == {"ba": 1}


def test_where_does_not_hide_a_truth_with_no_prediction(tmp_path):
    files = "id,p,model|1,b,old|1,a,new", "id,y,age|1,a,30|2,b,30|3,b,5"
    reading = read_csv(tmp_path, *files, where="model = 'new' AND age > 18", missing="exclude")
    assert confusion(reading) == {"aa": 1}
    assert reading.rows.excluded == {"filtered": 2, "no_matching_prediction": 1}


def test_a_key_may_recur_outside_the_window(tmp_path):
    rows = "id,p,t|1,b,2026-02-01|1,a,2026-03-01|2,a,2026-02-01"
    reading = read_csv(tmp_path, rows, "id,y|1,a", date="t", window="previous month")
    assert confusion(reading) == {"aa": 1}
    assert reading.rows.excluded == {"outside_window": 2}


def test_a_count_that_needs_more_than_the_limit_on_memory_gets_it(tmp_path, monkeypatch):
    attempts, fill = [], LocalTallier._fill_tally

    def starved_at_first(tallier):
        attempts.append(tallier._connection.sql("SELECT current_setting('memory_limit')").fetchall())
        filled = fill(tallier)
        if not attempts[1:]:
            raise duckdb.OutOfMemoryException
        return filled

    monkeypatch.setattr(LocalTallier, "_fill_tally", starved_at_first)
    reading = read_csv(tmp_path, "id,p,s|1,a,0.1|2,b,0.9", "id,y|2,b|1,a", probability="s")
    assert confusion(reading) == {"aa": 1, "bb": 1}
    assert attempts[0] != attempts[1]


def test_a_bad_label_is_found_in_its_own_file(tmp_path):
    assert "t.csv, line 2" in refusal(read_csv, tmp_path, "id,p|1,a|2,a", "id,y|2,zz|1,a")


def test_both_paths_take_the_windows_dates(tmp_path):
    (tmp_path / "p-2026-03.csv").write_text("id,p,t\n1,a,2026-03-09\n")
    (tmp_path / "y-2026-03-31.csv").write_text("id,y\n1,b\n")
    join = {"path": f"{tmp_path}/y-{{to}}.csv", "key": "id"}
    reading = read(path=f"{tmp_path}/p-{{from:%Y-%m}}.csv", join=join, date="t", window="previous month")
    assert confusion(reading) == {"ba": 1}


def test_a_key_may_be_given_by_position(tmp_path):
    files = ",p,g|0,a,x|1,b,x", ",y|1,b|0,a"
    reading = read_csv(tmp_path, *files, key={"position": 1}, slices=[{"position": 3}, {"position": 4}])
    assert confusion(reading) == {"aa": 1, "bb": 1}
    assert groups(reading, "column 3") == [("x", 2)]
    assert groups(reading, "column 4") == [("0", 1), ("1", 1)]
    mixed = read_csv(tmp_path, "u,v,p|1,1,a|1,2,b", "w,y,v|1,b,2|1,a,1", key=[{"position": 1}, "v"])
    assert confusion(mixed) == {"aa": 1, "bb": 1}
    assert "column 1 '2' is not in t.csv" in refusal(
        read_csv, tmp_path, ",p|1,a|2,a", ",y|1,a", key={"position": 1}
    )


BARE = "r1,a|r2,b|r3,a"


@pytest.mark.parametrize(
    ("ours", "theirs", "key", "culprit"),
    [
        (BARE, BARE, "r1", "d.csv"),
        (BARE, BARE, {"position": 1}, "d.csv"),
        (f"id,p|{BARE}", BARE, {"position": 1}, "t.csv"),
    ],
)
def test_files_without_headers_are_refused(tmp_path, ours, theirs, key, culprit):
    keys = {"actual": {"position": 4}, "predicted": {"position": 2}, "missing": "exclude"}
    message = refusal(read_csv, tmp_path, ours, theirs, key=key, **keys)
    assert f"{culprit}, line 1 looks like data, not a header" in message
