import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from support.count_tables import (
    assert_sound,
    binary,
    cells_from,
    evaluated,
    figures,
    random_tables,
    settings_of,
)

from reportgen.compute.counts.costs import at_prevalence, expected_costs
from reportgen.compute.counts.count_table import tabulate
from reportgen.compute.counts.strategies import break_even, imbalance, strategies


def test_imbalance():
    result = imbalance(tabulate(cells_from(np.diag([10, 0, 85, 5])), settings_of(4)), "2")
    assert result.shares == {"0": 0.1, "1": 0, "2": 0.85, "3": 0.05}
    assert (result.commonest, result.rarest, result.ratio, result.accuracy_without_rarest) == (
        "2",
        "3",
        17,
        0.95,
    )
    assert result.entropy == approx(stats.entropy([10, 85, 5], base=3))
    assert imbalance(tabulate(cells_from(binary(0, 1, 0, 3)), settings_of(2)), "0").entropy is None


@pytest.mark.slow
def test_each_strategy_scores_what_its_expected_table_scores():
    for matrix in random_tables(25, classes=(2, 2, 4)):
        result, support = evaluated(matrix), matrix.sum(1)
        rules = strategies(result, settings_of(len(matrix)))
        assert rules[0].class_ == result.baseline.class_
        assert [rule.kind for rule in rules] == ["constant"] * len(matrix) + ["prevalence", "uniform"]
        for rule in rules:
            odds = {"prevalence": support, "uniform": np.ones(len(matrix))}.get(rule.kind)
            odds = np.eye(len(matrix))[int(rule.class_)] if odds is None else odds
            expected = evaluated(np.outer(support, odds)).metrics
            assert rule.metrics == approx({name: expected[name].value for name in rule.metrics})


def test_the_model_saves_exactly_within_the_break_even_range():
    for matrix in random_tables(60, classes=(2,)):
        within = break_even(evaluated(matrix), settings_of(2))
        for miss in (0.013, 0.31, 1.07, 3.3, 41.7):
            costs = expected_costs(cells_from(matrix), settings_of(2, costs=(miss, 1.0)))
            assert_sound(costs)
            assert costs.model.value == approx((miss * matrix[1, 0] + matrix[0, 1]) / matrix.sum())
            cheaper = min(costs.always_negative, costs.always_positive)
            assert costs.saving.value == approx(cheaper - costs.model.value)
            inside = within is not None and within.low < miss < (within.high or np.inf)
            assert inside == (costs.saving.value > 0)


def test_break_even_of_a_useful_model_below_the_baseline():
    result = break_even(evaluated(binary(40, 246, 9, 726)), settings_of(2))
    assert (result.low, result.high) == approx((246 / 40, 726 / 9))
    assert break_even(evaluated(np.eye(3)), settings_of(3)) is None


def test_cost_intervals_agree_with_resampling_on_a_large_table():
    counts = np.array([4_000, 9_000, 2_000, 15_000])
    costs = expected_costs(cells_from(binary(*counts)), settings_of(2, costs=(3.0, 1.0)))
    _, fp, fn, tn = np.random.default_rng(0).multinomial(30_000, counts / 30_000, 100_000).T / 30_000
    tp = 1 - fp - fn - tn
    for metric, draws in ((costs.model, 3 * fn + fp), (costs.saving, 3 * tp - fp)):
        assert (metric.low, metric.high) == approx(np.quantile(draws, [0.025, 0.975]), abs=3e-4)


def test_another_prevalence_has_the_logit_interval():
    recall, specificity, share = 0.8, 0.9, 0.01
    result = at_prevalence(evaluated(binary(80, 30, 20, 270)), settings_of(2, prevalence=share))
    precision = recall * share / (recall * share + (1 - specificity) * (1 - share))
    npv = specificity * (1 - share) / (specificity * (1 - share) + (1 - recall) * share)
    for metric, value, variance in (
        (result.precision, precision, (1 - recall) / recall / 100 + specificity / (1 - specificity) / 300),
        (result.npv, npv, recall / (1 - recall) / 100 + (1 - specificity) / specificity / 300),
    ):
        limits = special.expit(special.logit(value) + np.array([0, -1, 1]) * 1.959964 * variance**0.5)
        assert figures(metric) == approx(limits)
    assert result.false_alarms_per_detection.value == approx((1 - precision) / precision)


def test_no_false_alarm_in_the_sample_does_not_promise_none_in_use():
    result = at_prevalence(evaluated(binary(50, 0, 0, 50)), settings_of(2, prevalence=0.01))
    assert figures(result.precision) == approx((1, 0.124, 1), abs=0.002)  # the rate may be 7.1%
    assert figures(result.false_alarms_per_detection) == approx((0, 0, 7.08), abs=0.05)


def test_no_detection_leaves_false_alarms_per_detection_undefined():
    result = at_prevalence(evaluated(binary(0, 5, 9, 50)), settings_of(2, prevalence=0.01))
    assert (result.precision.value, result.false_alarms_per_detection.reason) == (0, "no_detections")


@pytest.mark.slow
@pytest.mark.parametrize("interval", ["wilson", "exact"])
@pytest.mark.filterwarnings("error")
def test_degenerate_and_huge_tables_give_sound_results(interval):
    settings = settings_of(2, costs=(20.0, 1.0), prevalence=0.02, interval=interval)
    for shape in list(np.ndindex(3, 3, 3, 3))[1:]:
        matrix = np.array([0, 2, 2**51])[list(shape)].reshape(2, 2)
        result = evaluated(matrix, interval=interval)
        costs, elsewhere = expected_costs(cells_from(matrix), settings), at_prevalence(result, settings)
        sizes = imbalance(tabulate(cells_from(matrix), settings), result.baseline.class_)
        for record in (costs, elsewhere, sizes, *strategies(result, settings)):
            assert_sound(record)


def test_nothing_is_computed_that_was_not_asked_for():
    assert expected_costs(cells_from(np.eye(2)), settings_of(2)) is None
    assert at_prevalence(evaluated(np.eye(2)), settings_of(2)) is None
