"""A window is checked by the cases of each day. All rows are synthetic."""

from datetime import date, timedelta

import numpy as np
import pytest
from support.tally import read

from reportgen.counting.window_coverage import thin_stretch

pytestmark = pytest.mark.slow


def march(day):
    """Days under 1 and over 31 are in the months around it."""
    return date(2026, 3, 1) + timedelta(day - 1)


def on_days(days, cases=100):
    return dict.fromkeys(days, cases)


def without(first, last):
    return on_days(day for day in range(1, 32) if not first <= day <= last)


def source_of(cases_by_day, window="previous month", truth="a", **keys):
    size = len(cases_by_day)
    frame = {"t": list(map(march, cases_by_day)), "n": list(cases_by_day.values()), "p": ["a"] * size}
    frame["y"] = [truth] * size if isinstance(truth, str) else truth
    return read(frame, date="t", count="n", window=window, **keys).source


@pytest.mark.parametrize("first", [1, 12, 27], ids=["start", "middle", "end"])
def test_daily_data_may_pause_for_four_days_but_not_for_five(first):
    assert source_of(without(first, first + 3)).uncovered is None
    source = source_of(without(first, first + 4))
    assert (source.uncovered, source.uncovered_cases) == ((march(first), march(first + 4)), 0)
    assert source.arrives == "daily"


def test_a_stretch_is_thin_under_a_tenth_of_the_usual_rate():
    assert source_of(without(20, 31) | on_days(range(20, 32), 11)).uncovered is None
    source = source_of(without(20, 31) | on_days(range(20, 32), 1))
    assert (source.uncovered, source.uncovered_cases) == ((march(20), march(31)), 12)


def test_a_gap_among_few_cases_may_be_chance():
    days = (2, 9, 16, 23, 30)
    assert source_of(on_days(days, 1)).uncovered is None
    assert source_of(on_days(days, 100)).uncovered is not None


@pytest.mark.parametrize("daily_rate", [0.2, 1, 5])
def test_an_even_flow_is_flagged_in_at_most_one_window_of_a_hundred(daily_rate):
    windows = np.random.default_rng(0).poisson(daily_rate, (500, 31))
    assert np.mean([thin_stretch(daily, "daily") is not None for daily in windows if daily.any()]) <= 0.01


def test_cases_with_no_truth_have_arrived_and_filtered_ones_have_not():
    truth = ["a"] * 20 + [None] * 11
    assert source_of(on_days(range(1, 32)), truth=truth, missing="exclude").uncovered is None
    assert source_of(on_days(range(1, 32)), where="day(t) <= 20").uncovered == (march(21), march(31))


@pytest.mark.parametrize(("arrives", "longest"), [("weekly", 10), ("monthly", 34), ("quarterly", 95)])
def test_arrives_sets_the_longest_pause(arrives, longest):
    def uncovered(pause):
        days = [1, 2 + longest, 3 + longest + pause, 4 + 2 * longest + pause]
        window = {"from": march(1), "to": march(days[-1])}
        return source_of(on_days(days, 1000), window, arrives=arrives).uncovered

    assert uncovered(longest) is None
    assert uncovered(longest + 1) == (march(3 + longest), march(3 + 2 * longest))


def test_one_batch_covers_its_month_only_if_batches_are_monthly():
    assert source_of({1: 1000}).uncovered == (march(2), march(31))
    assert source_of({1: 1000}, arrives="monthly").uncovered is None


def test_the_dates_outside_the_window_show_the_rhythm():
    mondays = range(-26, 32, 7)
    source = source_of(on_days(mondays))
    assert (source.arrives, source.uncovered) == ("weekly", None)
    assert source_of(on_days(day for day in mondays if day != 16)).uncovered == (march(10), march(22))
    assert source_of(on_days([*range(-27, 1), 2, 9, 16, 23, 30])).arrives == "daily"


def test_cases_on_most_days_contradict_a_slower_rhythm():
    source = source_of(without(21, 31), arrives="monthly")
    assert (source.arrives, source.uncovered) == ("daily", (march(21), march(31)))


def test_closed_days_are_skipped_and_recorded_unless_they_are_busy():
    closed = [{"from": march(22), "to": march(40)}, march(5), march(-9)]
    source = source_of(without(20, 31), closed=closed)
    assert (source.uncovered, source.closed) == (None, [(march(22), march(31))])


def test_open_days_on_both_sides_of_a_closure_make_one_stretch():
    source = source_of(without(10, 20), closed={"from": march(13), "to": march(17)})
    assert source.uncovered == (march(10), march(20))


def test_a_window_with_cases_only_on_its_closed_days_is_not_covered():
    source = source_of(on_days(range(1, 11)), closed={"from": march(1), "to": march(10)})
    assert source.uncovered == (march(11), march(31))
