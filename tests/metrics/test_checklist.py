"""What every declared metric must pass. A new one needs only its line in REFERENCES."""

from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import logit
from scipy.stats import ks_2samp
from sklearn import metrics as sk
from support.count_tables import assert_sound, evaluated, random_tables
from support.gallery import report_of

from reportgen.metrics import METRICS
from reportgen.report.record import Level


def averaged(function, average):
    return lambda y, p, s: function(y, p, labels=np.unique(y), average=average)


def of_scores(function):
    return lambda y, p, s: np.mean([function(y == k, s[:, k]) for k in range(s.shape[1] == 2, s.shape[1])])


# Each takes the truths, the answers and a column of probabilities for each class. Class 1 is the positive.
REFERENCES = {
    "accuracy": lambda y, p, s: sk.accuracy_score(y, p),
    "recall": lambda y, p, s: sk.recall_score(y, p),
    "precision": lambda y, p, s: sk.precision_score(y, p),
    "specificity": lambda y, p, s: sk.recall_score(y, p, pos_label=0),
    "npv": lambda y, p, s: sk.precision_score(y, p, pos_label=0),
    "balanced_accuracy": lambda y, p, s: sk.balanced_accuracy_score(y, p),
    "f1": lambda y, p, s: sk.f1_score(y, p),
    "mcc": lambda y, p, s: sk.matthews_corrcoef(y, p),
    "kappa": lambda y, p, s: sk.cohen_kappa_score(y, p),
    "within_one": lambda y, p, s: np.mean(np.abs(y - p) <= 1),
    "kappa_linear": lambda y, p, s: sk.cohen_kappa_score(y, p, weights="linear"),
    "kappa_quadratic": lambda y, p, s: sk.cohen_kappa_score(y, p, weights="quadratic"),
    "lr_pos": lambda y, p, s: sk.class_likelihood_ratios(y, p)[0],
    "lr_neg": lambda y, p, s: sk.class_likelihood_ratios(y, p)[1],
    "prevalence": lambda y, p, s: y.mean(),
    "precision_macro": averaged(sk.precision_score, "macro"),
    "recall_macro": averaged(sk.recall_score, "macro"),
    "f1_macro": averaged(sk.f1_score, "macro"),
    "precision_weighted": averaged(sk.precision_score, "weighted"),
    "recall_weighted": averaged(sk.recall_score, "weighted"),
    "f1_weighted": averaged(sk.f1_score, "weighted"),
    "auc": of_scores(sk.roc_auc_score),
    "average_precision": of_scores(sk.average_precision_score),
    "gini": lambda y, p, s: 2 * sk.roc_auc_score(y, s[:, 1]) - 1,
    "ks": lambda y, p, s: ks_2samp(s[y == 1, 1], s[y == 0, 1]).statistic,
    "observed_expected": lambda y, p, s: y.sum() / s[:, 1].sum(),
    "calibration_slope": lambda y, p, s: sm.Logit(y, sm.add_constant(logit(s[:, 1]))).fit(disp=0).params[1],
    "calibration_intercept": lambda y, p, s: (
        sm.Logit(y, y * 0 + 1, offset=logit(s[:, 1])).fit(disp=0).params[0]
    ),
    "brier": lambda y, p, s: sk.brier_score_loss(y, s),
    "brier_skill": lambda y, p, s: sk.d2_brier_score(y, s),
    "log_loss": lambda y, p, s: sk.log_loss(y, s),
}


def studied(y, s):
    classes, p = s.shape[1], s.argmax(axis=1)
    config = {"classes": range(classes), **({"positive": 1} if classes == 2 else {"ordered": True})}
    scores = {"probability": "1"} if classes == 2 else {"probabilities": {k: str(k) for k in range(classes)}}
    config["datasets"] = {"d": {"actual": "y", "predicted": "p", **scores}}
    return (y, p, s), report_of(config, d={"y": y, "p": p, **{str(k): s[:, k] for k in range(classes)}}).lead


@cache
def ordinary_studies():
    random, studies = np.random.default_rng(0), []
    for classes, cases in ((2, 150), (2, 3000), (3, 400), (9, 2000)):
        y = random.choice(classes, cases, p=random.dirichlet(np.full(classes, 9)))
        odds = np.exp(random.normal(size=(cases, classes)) + 1.5 * np.eye(classes)[y])
        studies.append(studied(y, odds / odds.sum(axis=1, keepdims=True)))
    return studies


@cache
def degenerate_results():
    odd = [
        ([0, 0, 0], [0.1, 0.2, 0.7]),
        ([1], [0.9]),
        ([0, 1], [0, 1]),
        ([0, 1], [1, 0]),
        ([0, 1], [0.4, 0.4]),
    ]
    scored = [studied(np.array(y), np.column_stack([1 - np.array(s), s]))[1] for y, s in odd]
    return [*scored, *(evaluated(each, ordered=len(each) > 2) for each in random_tables(80))]


@pytest.mark.parametrize("name", METRICS)
def test_it_agrees_with_its_reference_and_its_interval_holds_it(name):
    having = [(data, result.metrics[name]) for data, result in ordinary_studies() if name in result.metrics]
    assert len(having) >= 2
    for data, metric in having:
        assert metric.value == pytest.approx(REFERENCES[name](*data), rel=1e-9)
        assert METRICS[name].low <= metric.low < metric.value < metric.high <= METRICS[name].high


@pytest.mark.parametrize("name", METRICS)
def test_on_degenerate_data_it_is_in_range_or_says_why_it_is_undefined(name):
    metrics = [result.metrics[name] for result in degenerate_results() if name in result.metrics]
    assert metrics
    for metric in metrics:
        assert_sound(metric)
        numbers = [number for number in (metric.value, metric.low, metric.high) if number is not None]
        assert all(METRICS[name].low <= number <= METRICS[name].high for number in numbers)


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if not metric.from_scores])
@pytest.mark.parametrize("classes", [2, 9])
def test_its_interval_follows_the_confidence_level(name, classes):
    matrix = np.random.default_rng(1).integers(200, 400, (classes, classes)) + 900 * np.eye(
        classes, dtype=int
    )
    usual, lower = (
        evaluated(matrix, level=Level(level), ordered=classes > 2).metrics.get(name) for level in (0.95, 0.8)
    )
    if METRICS[name].needs == ("two_classes" if classes > 2 else "order"):
        assert usual is None
    else:
        assert (lower.high - lower.low) / (usual.high - usual.low) == pytest.approx(1.2816 / 1.96, rel=0.08)
