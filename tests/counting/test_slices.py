import numpy as np
from support.tally import groups, read, read_csv, refusal


def sliced(values, slices=("g",), **columns):
    size = len(values)
    return read({"y": ["a"] * size, "p": ["a"] * size, "g": values} | columns, slices=list(slices))


def test_spellings_of_one_value_are_one_group_named_by_the_commonest():
    values = ["Paris", "paris ", "Paris", "", None, " ", "NA", "site 10", "site 2"]
    assert groups(sliced(values), "g") == [("NA", 1), ("Paris", 3), ("site 2", 1), ("site 10", 1), ("", 3)]


def test_numbers_are_in_order_and_versions_and_codes_stay_apart():
    values = ["1", "1.0", "1", "1.1", "1.10", "01", "-2", "10"]
    assert groups(sliced(values), "g") == [("-2", 1), ("01", 1), ("1", 3), ("1.1", 1), ("1.10", 1), ("10", 1)]


def test_whole_floats_are_named_as_whole_numbers():
    assert groups(sliced(np.array([2.0, 1.0, np.nan])), "g") == [("1", 1), ("2", 1), ("", 1)]


def test_crossed_groups_have_distinct_names():
    reading = sliced(["a × b", "a", "a"], [["g", "h"], "h"], h=["c", "b × c", ""])
    assert groups(reading, "g × h") == [('a × "b × c"', 1), ("a × ", 1), ('"a × b" × c', 1)]
    assert reading.tally.slices["g × h"].columns == ("g", "h")


def test_an_edge_starts_a_group(tmp_path):
    rows = "y;p;age|a;a;65|a;a;39,9|a;a;40|a;a;64.9|a;a;"
    reading = read_csv(tmp_path, rows, slices=[{"column": "age", "edges": [40, 65]}])
    assert groups(reading, "age") == [("< 40", 1), ("40–<65", 2), ("≥ 65", 1), ("", 1)]


def test_a_32_bit_value_reaches_its_edge():
    reading = sliced(np.array([0.7], dtype=np.float32), [{"column": "g", "edges": [0.7]}])
    assert groups(reading, "g") == [("≥ 0.7", 1)]


def test_text_cannot_be_cut_at_edges(tmp_path):
    message = refusal(read_csv, tmp_path, "y,p,age|a,a,3|a,a,old", slices=[{"column": "age", "edges": [40]}])
    assert "line 3: 'old' in 'age' is not a number" in message


def test_ids_and_too_many_groups_are_refused():
    assert "100 groups for 100 cases" in refusal(sliced, np.arange(100))
    assert "more than 20,000 different values" in refusal(sliced, np.arange(50_000))
    many = np.arange(10_000)
    assert "2,500 groups; a report takes up to 2,000" in refusal(
        sliced, many % 50, [["g", "h"]], h=many // 200
    )
