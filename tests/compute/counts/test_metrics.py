import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as sk
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import proportion_confint
from support.count_tables import (
    assert_sound,
    binary,
    cells_from,
    evaluated,
    figures,
    metrics_in,
    random_tables,
    settings_of,
)

from reportgen.compute.counts.evaluate import cells_of, evaluate
from reportgen.compute.tally import Cells


def value_or_nan(metric):
    return np.nan if metric.value is None else metric.value


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
def test_estimates_agree_with_scikit_learn():
    for matrix in random_tables(120):
        cells, result = cells_from(matrix), evaluated(matrix)
        labels = np.repeat(cells.actual, cells.count), np.repeat(cells.predicted, cells.count)
        present, metrics = np.flatnonzero(matrix.sum(1)), result.metrics
        assert metrics["accuracy"].value == approx(sk.accuracy_score(*labels))
        assert metrics["balanced_accuracy"].value == approx(sk.balanced_accuracy_score(*labels))
        assert value_or_nan(metrics["kappa"]) == approx(sk.cohen_kappa_score(*labels), nan_ok=True)
        if len(present) > 1 and np.count_nonzero(matrix.sum(0)) > 1:
            assert metrics["mcc"].value == approx(sk.matthews_corrcoef(*labels))
        else:
            assert metrics["mcc"].value is None
        *rates, support = sk.precision_recall_fscore_support(
            *labels, labels=range(len(matrix)), zero_division=np.nan
        )
        for name, expected in zip(("precision", "recall", "f1"), rates, strict=True):
            ours = [value_or_nan(getattr(each, name)) for each in result.per_class.values()]
            assert ours == approx(expected.tolist(), nan_ok=True)
            for average, weights in (("macro", None), ("weighted", support[present])):
                mean = np.average(expected[present], weights=weights)
                assert value_or_nan(metrics[f"{name}_{average}"]) == approx(mean, nan_ok=True)
        against_rest = sk.multilabel_confusion_matrix(*labels, labels=range(len(matrix)))
        for each, ((tn, fp), (fn, _)) in zip(result.per_class.values(), against_rest, strict=True):
            assert value_or_nan(each.specificity) == approx(tn / (tn + fp), nan_ok=True)
            assert value_or_nan(each.npv) == approx(tn / (tn + fn), nan_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize(("interval", "method"), [("wilson", "wilson"), ("exact", "beta")])
def test_proportions_agree_with_statsmodels(interval, method):
    for matrix in random_tables(40, classes=(2, 3), most=5_000):
        plain = [m for m in metrics_in(evaluated(matrix, interval=interval)) if m.total]
        assert plain
        for metric in plain:
            limits = proportion_confint(metric.count, metric.total, method=method)
            assert figures(metric) == approx((metric.count / metric.total, *limits), abs=1e-12)


@pytest.mark.slow
def test_two_class_intervals_follow_their_definitions():
    for tp, fp, fn, tn in np.random.default_rng(0).integers(1, 200, (30, 4)).tolist():
        metrics = evaluated(binary(tp, fp, fn, tn)).metrics
        for name, table in (("lr_pos", [[tp, fn], [fp, tn]]), ("lr_neg", [[fn, tp], [tn, fp]])):
            reference = Table2x2(table)
            assert figures(metrics[name]) == approx((reference.riskratio, *reference.riskratio_confint()))
        jaccard = np.array(proportion_confint(tp, tp + fp + fn, method="wilson"))
        assert figures(metrics["f1"])[1:] == approx(2 * jaccard / (1 + jaccard))
        rates = np.array([figures(metrics[name]) for name in ("recall", "specificity")])
        _, below, above = np.hypot(*(rates - rates[:, :1])) / 2
        mean = rates[:, 0].mean()
        assert figures(metrics["balanced_accuracy"]) == approx((mean, mean - below, mean + above))


@pytest.mark.slow
@pytest.mark.parametrize("interval", ["wilson", "exact"])
@pytest.mark.parametrize("most", [4, 10**4, 2**46])
@pytest.mark.filterwarnings("error")
def test_every_result_is_sound(interval, most):
    for matrix in random_tables(80, most=most, seed=1):
        result = evaluated(matrix, interval=interval)
        assert_sound(result)
        assert all(m.low is not None for m in metrics_in(result) if m.value is not None)


@pytest.mark.slow
@pytest.mark.parametrize("interval", ["wilson", "exact"])
@pytest.mark.filterwarnings("error")
def test_the_largest_counts(interval):
    for shape in np.ndindex(3, 3, 3, 3):
        assert_sound(evaluated(np.array([0, 1, 2**51])[list(shape)].reshape(2, 2), interval=interval))
    unit = 2**53 // 20
    metrics = evaluated(binary(9 * unit, unit, unit, 9 * unit), interval=interval).metrics
    for name in ("mcc", "kappa"):
        assert figures(metrics[name]) == approx((0.8, 0.8, 0.8), abs=1e-7)
        assert metrics[name].low < 0.8 < metrics[name].high


def test_a_rare_class_among_very_many_cases_keeps_its_uncertainty():
    near, far = (evaluated(binary(5, 5, 5, tn)).metrics["mcc"] for tn in (10**7, 2**52))
    assert figures(far) == approx(figures(near), abs=1e-4)
    assert far.high - far.low > 0.4


@pytest.mark.slow
def test_order_and_splitting_of_cells_change_nothing():
    random = np.random.default_rng(0)
    for matrix in random_tables(40):
        cells, settings = cells_from(matrix), settings_of(len(matrix))
        part = random.binomial(cells.count, 0.5)
        split = Cells(np.tile(cells.actual, 2), np.tile(cells.predicted, 2), np.r_[part, cells.count - part])
        result = evaluate(cells, settings)
        assert evaluate(split.take(random.permutation(len(split.count))), settings) == result
        assert evaluate(cells_of(result.confusion, settings), settings) == result


@pytest.mark.parametrize("classes", [2, 5])
def test_an_empty_table(classes):
    settings = settings_of(classes)
    result = evaluate(cells_of({}, settings), settings)
    assert {metric.reason for metric in metrics_in(result)} == {"no_cases"}
    assert result.metrics.keys() == evaluated(np.ones((classes, classes))).metrics.keys()
    assert (result.rows.evaluated, result.baseline.class_, result.verdict.skill) == (
        0,
        None,
        "not_assessable",
    )


@pytest.mark.parametrize(
    ("counts", "reasons"),
    [
        ((0, 0, 9, 91), {"precision": "never_predicted", "mcc": "constant", "lr_pos": "never_predicted"}),
        ((9, 91, 0, 0), {"npv": "always_predicted", "lr_neg": "always_predicted"}),
        ((0, 0, 0, 3), {"recall": "class_absent", "f1": "class_absent", "kappa": "one_class"}),
        ((3, 0, 1, 0), {"specificity": "no_other_class", "mcc": "one_class", "lr_pos": "no_other_class"}),
        ((5, 0, 1, 9), {"lr_pos": "no_false_alarms"}),
        ((5, 9, 1, 0), {"lr_neg": "no_true_negatives"}),
    ],
)
def test_undefined_says_why(counts, reasons):
    metrics = evaluated(binary(*counts)).metrics
    assert {name: metrics[name].reason for name in reasons} == reasons


def test_macro_precision_names_the_classes_never_predicted():
    metric = evaluated([[2, 0, 0], [1, 0, 0], [1, 0, 0]]).metrics["precision_macro"]
    assert (metric.value, metric.reason, metric.classes) == (None, "classes_never_predicted", ("1", "2"))


@pytest.mark.parametrize("classes", [2, 3, 4, 50])
def test_a_perfect_score_on_few_cases_is_not_certain(classes):
    metrics = evaluated(np.eye(classes) * 3).metrics
    for name in ("balanced_accuracy", "mcc", "kappa", "f1_macro", "precision_weighted"):
        assert metrics[name].value == 1
        assert metrics[name].low < 1 - 1 / (3 * classes)


def test_a_likelihood_ratio_of_zero_has_an_upper_limit():
    metric = evaluated(binary(20, 10, 0, 90)).metrics["lr_neg"]
    assert figures(metric) == approx((0, 0, 0.1611 / 0.9), abs=0.002)  # Wilson's limit for 0 of 20


@pytest.mark.slow
def test_five_thousand_classes():
    random = np.random.default_rng(0)
    actual = np.repeat(np.arange(4_999), 8)
    predicted = np.where(random.random(len(actual)) < 0.7, actual, random.integers(0, 4_999, len(actual)))
    cells, settings = Cells(actual, predicted, np.ones_like(actual)), settings_of(5_000)
    result = evaluate(cells, settings)
    assert result.metrics["f1_macro"].value == approx(sk.f1_score(actual, predicted, average="macro"))
    assert result.metrics["balanced_accuracy"].low < 0.7 < result.metrics["balanced_accuracy"].high
    assert len(result.per_class) == 4_999
    assert len(evaluate(cells, settings, all_classes=True).per_class) == 5_000
