"""Ordinary files and settings that could give a wrong number without a word."""

import pytest
from support.gallery import report_of
from support.pages import render_html
from support.tally import confusion, groups, read, read_csv, refusal


def test_a_filter_does_not_carry_off_missing_predictions(tmp_path):
    text, where = "y,p|b,b|a,a|b,|b,|b,error", "p <> 'error'"
    for missing in ("refuse", "exclude"):
        rows = read_csv(tmp_path, text, where=where, missing=missing).rows
        assert rows.excluded == {"filtered": 1, "missing_prediction": 2}


def test_rows_that_a_filter_cannot_judge_are_counted_apart(tmp_path):
    rows = read_csv(tmp_path, "y,p,site|a,a,x|b,b,|a,b,test|,,", where="site <> 'test'").rows
    assert (rows.evaluated, rows.excluded) == (1, {"filtered": 1, "blank": 1, "filter_undecided": 1})


@pytest.mark.slow
@pytest.mark.parametrize(
    "where",
    [
        "n >= '18'",
        "n BETWEEN low AND 200",
        "coalesce(n, low) > low",
        "low < n AND length(code) < 3",
        "t >= '2026-03-31 12:00:00'",
        "strptime(day, '%d/%m/%Y') >= '2026-03-01'",
        "half > 2",
    ],
)
def test_text_is_ordered_as_the_numbers_and_dates_it_holds(tmp_path, where):
    text = (
        "y;p;n;low;code;t;day;half|a;a;9;10;01;2026-03-31T10:00:00;25/01/2026;1,250"
        "|b;b;100;20;02;2026-03-31T13:00:00;15/03/2026;2,5"
    )
    assert confusion(read_csv(tmp_path, text, where=where)) == {"bb": 1}


@pytest.mark.parametrize(
    ("values", "where", "said"),
    [
        (("950", "1,250"), "x >= 1000", "decimals or thousands"),
        (("pending", "12"), "x >= 10", "its first value in d.csv is 'pending'"),
        (("15/03/2026", "25/01/2026"), "x >= '2026-03-01'", "wrong order"),
        (("15/03/26", "25/01/26"), "x < DATE '2026-03-01'", "wrong order"),
    ],
)
def test_a_filter_on_values_that_cannot_be_put_in_order_is_refused(tmp_path, values, where, said):
    assert said in refusal(read_csv, tmp_path, "y;p;x|a;a;{}|b;b;{}".format(*values), where=where)


def test_a_point_among_decimal_commas_is_refused(tmp_path):
    slices = [{"column": "x", "edges": [1000]}]
    assert "may part thousands" in refusal(read_csv, tmp_path, "y;p;x|a;a;12,5|b;b;1.250", slices=slices)


def test_the_truth_cannot_be_its_own_prediction(tmp_path):
    assert "both the truth and" in refusal(read_csv, tmp_path, "y,p|a,b|b,a", predicted="Y")


def test_declared_missing_values_are_empty_cells(tmp_path):
    text = "y,p|a,a|b,NA|b, na |b,b"
    assert "missing_values" in refusal(read_csv, tmp_path, text)
    assert "is missing" in refusal(read_csv, tmp_path, text, missing_values="NA")
    assert read_csv(tmp_path, text, missing_values="NA", missing="exclude").rows.excluded == {
        "missing_prediction": 2
    }


def test_a_challengers_gaps_are_not_blamed_on_the_model():
    frame = {"y": [0, 1] * 5, "p": [0, 1] * 5, "q": [0, 1, 0, 1] + [None] * 6}
    dataset = {
        "actual": "y",
        "predicted": "p",
        "missing": "exclude",
        "challengers": {"q": {"predicted": "q"}},
    }
    report = report_of({"classes": [0, 1], "positive": 1, "datasets": {"d": dataset}}, d=frame)
    assert (report.lead.rows.evaluated, report.lead.rows.lacking) == (10, {"challenger": 6})
    assert report.lead.accuracy_if_missing_wrong is None
    assert "6 without a challenger’s answer or score" in render_html(report)


def test_a_repeat_outside_the_window_does_not_change_how_keys_match(tmp_path):
    text = "id,p,t|007,a,2026-03-05|124,b,2026-03-06|124,a,2026-02-01"
    reading = read_csv(tmp_path, text, "id,y|7,b|124,b", date="t", window="previous month")
    assert confusion(reading) == {"ba": 1, "bb": 1}


def test_an_unmatched_truth_needs_no_count(tmp_path):
    reading = read_csv(tmp_path, "id,p,n|1,a,5", "id,y|1,a|2,b", count="n", missing="exclude")
    assert (reading.rows.evaluated, reading.rows.excluded) == (5, {"no_matching_prediction": 1})


def test_dates_half_converted_by_a_spreadsheet_are_refused(tmp_path):
    text = "y,p,t|a,a,2026-05-03|a,b,2026-11-03|b,b,15/03/2026|b,b,28/03/2026"
    assert "swapped day and month" in refusal(read_csv, tmp_path, text, date="t")


@pytest.mark.parametrize("pattern", ["%d/%m", "%Y-W%W", "dd/mm/yyyy"])
def test_a_date_format_that_leaves_the_month_or_year_open_is_refused(pattern):
    assert "fixes the year and month" in refusal(read, date="t", date_format=pattern)


def test_a_named_zone_in_a_date_format_is_honoured(tmp_path):
    keys = {"date": "t", "date_format": "%d/%m/%Y %H:%M %Z", "timezone": "Europe/Paris"}
    assert str(read_csv(tmp_path, "y,p,t|a,a,31/03/2026 23:30 UTC", **keys).source.dates[0]) == "2026-04-01"


def test_booleans_and_apostrophes_as_spreadsheets_write_them(tmp_path):
    text = "y;p;g|VRAI;1;St Mary's|FAUX;0;St Mary’s|WAHR;0;St Mary's"
    reading = read_csv(tmp_path, text, classes=("0", "1"), slices=["g"])
    assert confusion(reading, "01") == {"11": 1, "00": 1, "10": 1}
    assert groups(reading, "g") == [("St Mary's", 3)]


def test_intervals_are_in_their_own_order():
    frame = {"y": ["a"] * 3, "p": ["a"] * 3, "g": ["(5, 12]", "(12, 60]", "(-1, 5]"]}
    assert [name for name, _ in groups(read(frame, slices=["g"]), "g")] == ["(-1, 5]", "(5, 12]", "(12, 60]"]
