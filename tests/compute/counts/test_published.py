"""Figures that others have published, to the digits that they printed."""

import pytest
from pytest import approx
from support.count_tables import binary, evaluated, figures


def test_the_caret_book():
    """The caret Package, "Measuring Performance"."""
    result = evaluated(binary(183, 141, 13, 663), interval="exact")
    assert figures(result.metrics["accuracy"]) == approx((0.8460, 0.8221, 0.8678), abs=5e-5)
    assert result.baseline.accuracy == approx(0.804)
    assert result.baseline.p_binomial == approx(0.0003424, abs=5e-8)
    printed = {"kappa": 0.6081, "recall": 0.9337, "specificity": 0.8246, "precision": 0.5648, "npv": 0.9808}
    printed |= {"prevalence": 0.196, "balanced_accuracy": 0.8792, "f1": 0.7038}
    assert {name: result.metrics[name].value for name in printed} == approx(printed, abs=5e-5)


def test_carets_three_class_snapshot():
    result = evaluated([[5, 1, 1], [1, 4, 1], [0, 1, 6]], interval="exact")
    assert figures(result.metrics["accuracy"]) == approx((0.75, 0.5090, 0.9134), abs=5e-5)
    assert result.baseline.p_binomial == approx(0.0003106, abs=5e-8)
    assert result.metrics["kappa"].value == approx(0.6241, abs=5e-5)
    specificities = [each.specificity.value for each in result.per_class.values()]
    assert specificities == approx([0.9231, 0.8571, 0.8462], abs=5e-5)


@pytest.mark.parametrize(("hits", "cases", "limits"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))])
def test_newcombes_score_intervals(hits, cases, limits):
    """Newcombe 1998, Statistics in Medicine 17:857-872."""
    accuracy = evaluated(binary(hits, 0, cases - hits, 0)).metrics["accuracy"]
    assert (accuracy.low, accuracy.high) == approx(limits, abs=5e-5)


def test_the_fda_guidance():
    """FDA 2007, statistical guidance on studies evaluating diagnostic tests, table 2."""
    metrics = evaluated(binary(44, 1, 7, 168)).metrics
    assert figures(metrics["recall"]) == approx((0.863, 0.743, 0.932), abs=5e-4)
    assert figures(metrics["specificity"]) == approx((0.994, 0.967, 0.999), abs=5e-4)


def test_epir_on_the_fda_table():
    """The output of epi.tests in R's epiR."""
    metrics = evaluated(binary(44, 1, 7, 168), interval="exact").metrics
    assert figures(metrics["recall"])[1:] == approx((0.7374485, 0.9429882), abs=5e-8)
    assert figures(metrics["lr_pos"]) == approx((145.80, 20.59, 1032.24), abs=5e-3)
    assert figures(metrics["lr_neg"]) == approx((0.14, 0.07, 0.27), abs=5e-3)


def test_the_pycm_readme():
    metrics = evaluated([[3, 0, 0], [0, 1, 2], [2, 1, 3]]).metrics
    printed = {"kappa": 0.35484, "f1_macro": 0.56515, "precision_macro": 0.56667, "recall_macro": 0.61111}
    assert {name: metrics[name].value for name in printed} == approx(printed, abs=5e-6)
