"""Curves, histograms, thresholds and calibration."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit, softmax
from sklearn import metrics as sk
from support.rows import analyse_rows

from reportgen.compute.scores.thresholds import shortest_decimal


def calibrated(size, prevalence, separation=2.0, seed=0):
    rng = np.random.default_rng(seed)
    actual = rng.random(size) < prevalence
    return actual, expit(logit(prevalence) + separation * (rng.normal(actual * separation) - separation / 2))


def distance_to_line(points, line):
    points, line = (np.array(each) @ [1, 1j] for each in (points, line))
    offsets, chords = points[:, None] - line[:-1], np.diff(line)
    along = np.clip((offsets * chords.conj()).real / np.maximum(np.abs(chords) ** 2, 1e-30), 0, 1)
    return np.abs(offsets - along * chords).min(axis=1).max()


@pytest.mark.parametrize(("size", "prevalence", "digits"), [(60, 0.4, 9), (5000, 0.1, 1), (200_000, 0.5, 9)])
def test_thinned_curves_follow_the_exact_ones(size, prevalence, digits):
    actual, score = calibrated(size, prevalence)
    score = score.round(digits)
    result = analyse_rows(actual, score >= 0.5, score=score)
    curves = result.scores.curves["1"]
    assert max(len(curves.roc), len(curves.precision_recall)) <= 100
    assert (curves.roc[0], curves.roc[-1]) == ((0, 0), (1, 1))
    sparse = slice(None, None, size // 5000 or 1)
    assert distance_to_line(np.transpose(sk.roc_curve(actual, score)[:2])[sparse], curves.roc) < 0.003
    for name, line in (("auc", curves.roc), ("average_precision", curves.precision_recall)):
        assert sk.auc(*np.transpose(line)) == approx(result.metrics[name].value, abs=0.001)


def test_only_the_twelve_worst_classes_are_drawn():
    rng = np.random.default_rng(0)
    actual = rng.integers(20, size=2000)
    score = softmax(rng.normal(np.eye(20)[actual] * np.where(np.arange(20) < 8, 4, 1)), axis=1)
    assert list(analyse_rows(actual, actual, score=score, classes=20).scores.curves) == [
        *map(str, range(8, 20))
    ]


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 0), (1e-300, 0), (1e307, 0), (1, 1e15), (0, 0), (0, 1), (0, -1e300), (80, 600)]
)
def test_histograms_count_every_case_on_any_scale(scale, offset):
    rng = np.random.default_rng(0)
    actual = rng.random(500) < 0.3
    score = (rng.normal(actual * 1.0) * scale).round(1 if scale == 1 else 305 * (0 < scale < 1)) + offset
    histogram = analyse_rows(actual, actual, score=score, kind="score").scores.curves["1"].histogram
    assert (10 if scale else 1) <= len(histogram.positives) <= 25
    assert histogram.positives == np.histogram(score[actual], histogram.edges)[0].tolist()
    assert sum(histogram.positives) + sum(histogram.negatives) == 500


def test_an_outlier_does_not_flatten_the_histogram():
    score = np.append(np.linspace(0, 10, 99), 1e9)
    actual = np.arange(100) > 90
    histogram = analyse_rows(actual, actual, score=score, kind="score").scores.curves["1"].histogram
    assert (histogram.edges[-1], histogram.open_below, histogram.open_above) == (10, False, True)
    assert sum(histogram.positives) == 9


@pytest.mark.parametrize("seed", range(12))
def test_chosen_thresholds_are_the_best_and_reproduce_their_counts(seed):
    actual, score = calibrated(150, 0.3, seed=seed)
    score = (logit(score) * 10.0 ** (seed - 4)).round(4 + 9 * (seed % 2) - seed)
    result = analyse_rows(actual, score >= 0, score=score, kind="score", threshold=0.0, costs=(5, 1))
    rows = {row.basis: row for row in result.scores.thresholds}
    for row in rows.values():
        counts = sk.confusion_matrix(actual, score >= row.threshold).ravel().tolist()
        assert [row.tn, row.fp, row.fn, row.tp] == counts
    answers = score >= np.unique(score)[:, None]
    tp, fp = (answers & actual).sum(axis=1), (answers & ~actual).sum(axis=1)
    fn, tn = actual.sum() - tp, (~actual).sum() - fp
    assert rows["f1"].metrics["f1"] == approx(max(2 * tp / (2 * tp + fp + fn)))
    balanced = max(tp / (tp + fn) + tn / (tn + fp)) / 2
    assert rows["balanced_accuracy"].metrics["balanced_accuracy"] == approx(balanced)
    assert rows["cost"].cost == approx(min(5 * fn + fp) / 150)


@pytest.mark.parametrize(
    ("above", "up_to", "expected"),
    [
        (0.2871, 0.3149, 0.3),
        (0.3, 0.3149, 0.31),
        (-2, 5, 0),
        (-0.27, -0.212, -0.22),
        (0.3, 0.1 + 0.2, 0.1 + 0.2),
    ],
)
def test_shortest_decimal(above, up_to, expected):
    assert shortest_decimal(above, up_to) == expected


def test_flagging_nothing_can_be_cheapest():
    row = analyse_rows([0, 1, 0], [1, 0, 0], score=[0.9, 0.4, 0.1], costs=(1, 9)).scores.thresholds[-1]
    assert (row.basis, row.threshold, row.tp, row.fp) == ("cost", None, 0, 0)


@pytest.mark.parametrize(
    ("separation", "threshold", "costs", "better"),
    [
        (2, 0.9, None, "f1"),
        (2, 0.001, None, "f1"),
        (2, 0.12, None, None),  # between the best for F1 and for balanced accuracy
        (0.5, 0.9, None, None),  # the ranking is at fault
        (2, 0.3, (50, 1), "cost"),
        (2, 0.9, (1, 9), None),
    ],
)
def test_poor_threshold(separation, threshold, costs, better):
    actual, score = calibrated(20_000, 0.05, separation)
    scores = analyse_rows(actual, score >= threshold, score=score, costs=costs).scores
    assert (scores.poor_threshold, scores.better_threshold) == (better is not None, better)


def test_given_predictions_that_disagree_with_the_threshold():
    result = analyse_rows([1, 1, 0], [1, 0, 1], score=[0.5, 0.5, 0.2], threshold=0.5, count=[1, 10, 100])
    assert result.scores.disagreements == 110
    assert (result.scores.thresholds[0].threshold, result.scores.thresholds[0].fp) == (None, 100)


def test_reliability_is_informative_at_one_percent():
    actual, score = calibrated(100_000, 0.01, 1.2)
    scores = analyse_rows(actual, score >= 0.5, score=score).scores
    bins = scores.curves["1"].reliability
    assert sum(each.predicted < 0.1 for each in bins) >= 5
    assert sum(each.observed.count for each in bins) == actual.sum()
    assert sum(each.predicted * each.observed.total for each in bins) == approx(score.sum())
    assert not scores.calibration.miscalibrated
    assert scores.calibration.observed_over_expected.value == approx(actual.sum() / score.sum())
    constant = np.full(len(actual), actual.mean())
    assert scores.calibration.brier_baseline == approx(sk.brier_score_loss(actual, constant))
    assert scores.calibration.log_loss_baseline == approx(sk.log_loss(actual, constant))


@pytest.mark.parametrize(
    ("size", "prevalence", "slope", "shift", "flagged"),
    [
        (50_000, 0.01, 1, 0.7, True),
        (5000, 0.5, 3, 0, True),  # overconfident, though right on average
        (500_000, 0.5, 1, 0.1, False),  # certain, but too slight to matter
    ],
)
def test_miscalibration_needs_a_test_and_a_margin(size, prevalence, slope, shift, flagged):
    actual, score = calibrated(size, prevalence)
    stated = expit(slope * logit(score) + shift)
    assert analyse_rows(actual, stated >= 0.5, score=stated).scores.calibration.miscalibrated is flagged


@pytest.mark.parametrize(("count", "flagged"), [([12, 28], False), ([120, 280], True)])
def test_the_same_gap_shows_only_with_enough_cases(count, flagged):
    result = analyse_rows([1, 0], [0, 0], score=[0.45, 0.45], count=count)
    assert result.scores.calibration.miscalibrated is flagged


def test_impossible_outcomes_are_clipped_and_counted():
    result = analyse_rows([1, 0, 1], [0, 1, 1], score=[0, 1, 0.5], count=[2, 3, 4])
    assert result.scores.calibration.clipped == 5
