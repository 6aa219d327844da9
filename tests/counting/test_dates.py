from datetime import UTC, date, datetime

import pyarrow as pa
import pytest
from support.gallery import report_of
from support.tally import periods, read, read_csv, refusal


def dated(values, period="day", **keys):
    frame = pa.table({"y": ["a"] * len(values), "p": ["a"] * len(values), "t": values})
    return read(frame, date="t", period=period, **keys)


@pytest.mark.slow
@pytest.mark.parametrize(
    "value",
    [
        *("2026-03-25", " 2026-03-25 ", "2026-03-25 23:59:59", "2026-03-25T23:59:59.123", "2026-03-25 23:59"),
        *("2026/3/25", "20260325", "20260325235959", "25/03/2026", "3/25/2026 11:59 PM", "25.03.26"),
        *("25 Mar 2026", "25-Mar-26", "March 25th, 2026", "mercredi 25 mars 2026", "25MAR2026:23:59:59"),
        *("46106", "46106.99", 46106, 46106.99, 20260325),
        *(date(2026, 3, 25), datetime(2026, 3, 25, 23, 59)),
        # Moments that are on the 24th in UTC, or on the 26th where they were written.
        *(
            "2026-03-24T23:30:00Z",
            "2026-03-24 23:30:00.5+00",
            "2026-03-24 23:30:00 UTC",
            "2026-03-26T01:00:00+0900",
        ),
        *("2026-03-24T23:30Z", "Tue, 24 Mar 2026 23:30:00 GMT", "24/03/2026 6:30 pm -05:00"),
        *("1774395000", 1774395000123, 1774395000.5, datetime(2026, 3, 24, 23, 30, tzinfo=UTC)),
    ],
    ids=repr,
)
def test_usual_spellings_give_the_day_in_the_time_zone(value):
    assert periods(dated([value], timezone="Europe/Paris")) == {"2026-03-25": 1}


def test_the_whole_column_settles_day_and_month():
    assert periods(dated(["03/04/2025", "25/04/2025"], "month")) == {"2025-04-01": 2}
    assert periods(dated(["03/04/2025", "03/25/2025"], "month")) == {"2025-03-01": 2}
    assert periods(dated(["04/04/2025"])) == {"2025-04-04": 1}


def test_an_ambiguous_column_asks_for_its_format():
    message = refusal(dated, ["04/04/2025", "03/04/2025"])
    assert "row 2: '03/04/2025' in 't' could be 2025-04-03 or 2025-03-04" in message
    assert "date_format: '%d/%m/%Y'" in message
    assert "date_format" in refusal(dated, ["25-03-24"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("date_format", "value"),
    [
        ("%m/%d/%Y", "03/04/2025"),
        ("%m/%d/%Y", "03/04/2025 10:00"),
        ("%m/%d/%Y %I:%M:%S %p", "03/04/2025 10:00:00 PM"),
        ("%d/%m/%Y %H:%M %z", "03/03/2025 23:30 -0100"),
        ("%Y-%d-%m", "2025-04-03"),
        ("%Y-%m-%dT%H:%M:%S%z", "2025-03-03T23:30:00-01:00"),
        ("%y%m%d", "250304"),
        ("%d/%m/%Y", date(2025, 3, 4)),
    ],
)
def test_a_declared_format_is_followed(date_format, value):
    assert periods(dated([value], date_format=date_format)) == {"2025-03-04": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    "bad", ["soon", "2026-02-30", "2026-02-30T10:00:00Z", "03/26/2026", "12", "1 Mar 2026 9:00 EST"]
)
def test_an_unreadable_date_stops_the_run(tmp_path, bad):
    rows = f"y,p,t|a,a,25/03/2026|a,a,26/03/2026|a,a,{bad}"
    assert f"line 4: '{bad}' in 't' is not a date" in refusal(
        read_csv, tmp_path, rows, date="t", missing="exclude"
    )


@pytest.mark.parametrize(
    ("unit", "start"),
    [("week", "2026-05-11"), ("month", "2026-05-01"), ("quarter", "2026-04-01"), ("year", "2026-01-01")],
)
def test_periods_start_on_their_first_day(unit, start):
    assert periods(dated(["2026-05-17", "2026-05-11"], unit)) == {start: 2}


def test_a_window_includes_both_of_its_days():
    days = ["2026-02-28 23:59:59", "2026-03-01 00:00:00", "2026-03-30 23:59:59", "2026-04-01 00:00:00"]
    reading = dated(days, "month", window="previous month")
    assert reading.rows.excluded == {"outside_window": 2}
    assert reading.source.dates == (date(2026, 3, 1), date(2026, 3, 30))
    assert reading.tally.timeline.last == date(2026, 3, 31)


def test_an_empty_window_names_its_dates_and_those_of_the_data():
    message = refusal(dated, ["2025-11-30", "2025-12-02", None], window="previous month")
    assert "window 2026-03-01 to 2026-03-31. Its dates run from 2025-11-30 to 2025-12-02" in message


def test_a_stray_date_cannot_ask_for_endless_periods():
    frame = {"y": [0, 1], "p": [0, 1], "t": ["2026-01-01", "9999-12-31"]}
    dataset = {"actual": "y", "predicted": "p", "date": "t", "period": "day"}
    config = {"classes": [0, 1], "positive": 1, "datasets": {"d": dataset}}
    assert "at most 5,000" in refusal(report_of, config, d=frame)


@pytest.mark.slow
@pytest.mark.parametrize("mark", "/.")
def test_dates_that_are_closer_together_year_first_ask_for_their_format(mark):
    values = [mark.join(("26", "03", day)) for day in ("15", "16", "17")]
    assert f"'%d{mark}%m{mark}%y' or '%y{mark}%m{mark}%d'" in refusal(dated, values)
    assert periods(dated(values, "month", date_format=f"%y{mark}%m{mark}%d")) == {"2026-03-01": 3}


@pytest.mark.slow
@pytest.mark.parametrize(
    "values", [["15/03/24", "17/03/24"], ["15/01/24", "15/03/24"], ["03/15/24", "03/17/24"], ["15/03/24"]]
)
def test_otherwise_a_year_of_two_digits_comes_last(values):
    assert periods(dated(values, "year")) == {"2024-01-01": len(values)}


def test_year_first_is_never_assumed():
    assert "date_format" in refusal(dated, ["26/03/15", "99/03/15"])
