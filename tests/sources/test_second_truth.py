"""A join is checked by the truth that both files hold."""

import pytest
from support.tally import confusion, read, read_csv, refusal

pytestmark = pytest.mark.slow

OURS = "id,y,p|1,a,a|2,b,b|3,b,a"
KEYS = {"actual": {"column": "y", "from": "path"}, "challengers": {"old": {"predicted": "q"}}}
AGREED = {"aa": 1, "bb": 1, "ba": 1}


@pytest.mark.parametrize("side", ["path", "join"])
def test_truths_that_differ_stop_the_run(tmp_path, side):
    keys = KEYS | {"actual": {"column": "y", "from": side}}
    message = refusal(read_csv, tmp_path, OURS, "id,Y,q|1,a,a|2,a,a|3,a,a", **keys)
    assert "(2 cases in all), so their rows are not the same cases" in message
    assert "line 3" in message and "d.csv" in message and "t.csv" in message


def test_the_line_that_is_named_has_truths_that_differ(tmp_path):
    ours, theirs = "id,y,p|1,a,a|2,b,a|3,a,a|4,b,a", "id,y,q|1,a,a|2,b,a|3,b,a|4,a,a"
    message = refusal(read_csv, tmp_path, ours, theirs, **KEYS)
    assert "line 4" in message or "line 5" in message


def test_other_spellings_and_empty_cells_do_not_differ(tmp_path):
    assert confusion(read_csv(tmp_path, OURS, "id,y,q|3, B,a|2,,a|1,A,a", **KEYS)) == AGREED


def test_the_other_truth_does_not_fill_a_gap(tmp_path):
    theirs = "id,y,q|1,a,a|2,b,a|3,b,a|4,b,a"
    reading = read_csv(tmp_path, OURS + "|4,,a", theirs, missing="exclude", **KEYS)
    assert (confusion(reading), reading.rows.excluded) == (AGREED, {"missing_actual": 1})


def test_rows_that_are_filtered_out_may_differ(tmp_path):
    theirs = "id,y,q|1,a,a|2,b,a|3,a,a"
    assert confusion(read_csv(tmp_path, OURS, theirs, where="id < 3", **KEYS)) == {"aa": 1, "bb": 1}


def test_a_namesake_with_another_role_is_no_truth(tmp_path):
    keys = {"actual": {"column": "y", "from": "join"}, "predicted": {"column": "y", "from": "path"}}
    assert confusion(read_csv(tmp_path, "id,y|1,a|2,b|3,a", "id,y|1,a|2,b|3,b", **keys)) == AGREED


def test_a_truth_that_is_given_by_its_position_stands_alone(tmp_path):
    keys = KEYS | {"actual": {"position": 2, "from": "path"}}
    assert confusion(read_csv(tmp_path, OURS, "id,y,q|1,b,a|2,a,a|3,a,a", **keys)) == AGREED


def test_files_that_are_paired_by_position_are_checked_too(tmp_path):
    (tmp_path / "d.csv").write_text("y,p\na,a\nb,b\n")
    (tmp_path / "t.csv").write_text("y,q\nb,b\na,a\n")
    join = {"path": str(tmp_path / "t.csv"), "by": "position"}
    assert "not the same cases" in refusal(read, path=str(tmp_path / "d.csv"), join=join, **KEYS)
