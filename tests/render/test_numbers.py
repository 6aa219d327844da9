from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.render.metric_display import MetricDisplay
from reportgen.render.numbers import Numbers
from reportgen.render.words import Words
from reportgen.report.record import Metric

EN, FR = Numbers("en"), Numbers("fr")
seeded = settings(derandomize=True, max_examples=300, deadline=None)


def read(text):
    return float(text.replace(",", "").replace("−", "-").removesuffix("%"))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (EN.percent(0.91, trim=True), "91%"),
        (EN.percent(0.0625), "6.3%"),
        (EN.percent(0.99996), "99.996%"),
        (EN.percent(1e-9), "0.0000001%"),
        (EN.percent(1), "100.0%"),
        (EN.decimal(0.99996), "0.99996"),
        (EN.decimal(-0.25), "−0.250"),
        (EN.significant(246 / 40), "6.2"),
        (EN.significant(726 / 9), "81"),
        (EN.integer(2**53), "9,007,199,254,740,992"),
        (EN.exact(0.055, 100), "5.5"),
        (EN.signed(0.00002), "+0.002"),
        (EN.p_value(0.02504), "=\u00a00.02504"),
        (EN.p_value(0.9999), ">\u00a00.99"),
        (FR.percent(0.91, trim=True), "91\u00a0%"),
        (FR.decimal(0.91, 2), "0,91"),
        (FR.integer(12345), "12\u202f345"),
        (Words("fr").day(date(2026, 3, 1)), "1er\u00a0mars 2026"),
    ],
)
def test_how_numbers_are_written(text, wanted):
    assert text.replace("\u202f%", "\u00a0%") == wanted


@pytest.mark.slow
@seeded
@given(st.integers(2, 10**12), st.integers(1, 1000), st.booleans())
def test_a_rate_is_never_rounded_to_all_or_nothing(total, few, from_top):
    count = min(few, total - 1)
    value = (total - count if from_top else count) / total
    assert 0 < read(EN.percent(value)) < 100


@pytest.mark.slow
@seeded
@given(st.integers(10, 10**10), st.floats(0.1, 0.9), st.integers(1, 5))
def test_a_higher_figure_never_looks_equal_to_its_baseline(total, share, lead):
    right = int(total * share)
    figure = MetricDisplay(Words("en")).metric(
        "accuracy", Metric(min(total, right + lead) / total), right / total
    )
    assert read(figure.value) > read(figure.beside)


@pytest.mark.slow
@seeded
@given(st.floats(0.01, 0.99), st.floats(-7, -2.1))
def test_a_printed_value_lies_in_its_printed_interval(value, exponent):
    half = 10**exponent
    figure = MetricDisplay(Words("en")).metric("recall", Metric(value, value - half, value + half))
    low, high = map(read, figure.interval.split("–"))
    assert low <= read(figure.value) <= high


def test_a_limit_just_short_of_a_requirement_does_not_look_met():
    figure = MetricDisplay(Words("en")).metric("recall", Metric(0.85, 0.79996, 0.9), bounds=[0.8])
    assert figure.interval == "79.996–90.0"
