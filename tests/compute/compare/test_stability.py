"""The population stability index, against its formula. All rows are synthetic."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support.evidence import findings
from support.gallery import report_of
from support.pages import render_html

from reportgen.errors import ConfigError
from reportgen.verify.against_counts import check_figures


def psi(before, after):
    a, b = (pd.Series(each).value_counts(normalize=True) for each in (before, after))
    return float(((b - a) * np.log(b / a)).sum())


def sample(cases, seed, shift=0.0, sites=(0.5, 0.5)):
    random = np.random.default_rng(seed)
    s = 1 / (1 + np.exp(-random.normal(shift - 2, 1, cases)))
    return {
        "y": (random.random(cases) < s).astype(int),
        "s": s,
        "g": random.choice(["a", "b"], cases, p=sites),
    }


def compared(old, new, *goals, both=None, own=None, **top):
    keys = {"probability": "s"} | (both or {})
    datasets = {"old": keys | {"actual": "y"}, "new": keys | (own or {})}
    config = {"classes": [0, 1], "positive": 1, "datasets": datasets, "requirements": goals} | top
    report = report_of(config, old=old, new=new)
    assert [each.text for each in check_figures(report) if each.outcome == "differs"] == []
    render_html(report)
    return report


def test_scores_go_by_the_tenths_of_the_reference_and_slices_by_their_groups():
    old, new = sample(5000, 0), sample(3000, 1, 0.7, (0.2, 0.8))
    goals = [
        {"metric": "psi", "max": 0.6, "dataset": "new"},
        {"metric": "psi", "max": 0.2, "dataset": "new", "slice": "g"},
    ]
    report = compared(old, new, *goals, both={"slices": ["g"]})
    edges = np.sort(old["s"])[500::500]
    scores, sites = report.datasets["new"].stability
    assert scores.psi.value == approx(psi(*(edges.searchsorted(each["s"], "right") for each in (old, new))))
    assert sites.psi.value == approx(psi(old["g"], new["g"])) == sum(one.psi for one in sites.bins)
    assert scores.noise == approx(9 * (1 / 5000 + 1 / 3000))
    assert [result.status for result in report.requirements] == ["met", "not_met"]
    assert findings(report)["population_shifted"].severity == "alert"


def test_a_dataset_with_no_truth_has_stability_alone_and_raises_nothing():
    report = compared(sample(5000, 0), sample(3000, 1))
    new = report.datasets["new"]
    assert (list(new.metrics), new.confusion, new.scores, new.rows.evaluated) == (["psi"], {}, None, 3000)
    assert not report.needs_attention
    assert not [finding for finding in report.findings if finding.dataset == "new"]


def test_what_sampling_explains_is_never_flagged():
    reports = [compared(sample(120, seed), sample(40, 100 + seed)) for seed in range(5)]
    assert max(report.datasets["new"].metrics["psi"].value for report in reports) > 0.25
    assert not any("population_shifted" in findings(report) for report in reports)


def test_an_empty_bin_is_finite_and_small_groups_count_but_are_not_named():
    old = sample(1000, 0) | {"g": ["a"] * 500 + ["b"] * 495 + ["secret"] * 5}
    new = sample(1000, 1) | {"g": ["A"] * 500 + ["b"] * 200 + ["secret"] * 200 + ["fresh"] * 100}
    _, sites = compared(old, new, both={"slices": ["g"]}).datasets["new"].stability
    terms = [(0.495, 0.2), (0.005, 0.2), (0.0005, 0.1)]
    assert sites.psi.value == approx(sum((b - a) * np.log(b / a) for a, b in terms))
    assert [one.name for one in sites.bins] == ["a", "fresh", None]


def test_the_reference_may_come_later_and_each_period_is_set_against_it():
    first, second = sample(2000, 0), sample(2000, 1, 0.8)
    old = {key: np.append(first[key], second[key]) for key in first}
    old["day"] = ["2026-01-15"] * 2000 + ["2026-02-15"] * 2000
    datasets = {
        "live": {"actual": "y", "probability": "s", "date": "day", "period": "month"},
        "development": {"probability": "s"},
    }
    config = {"classes": [0, 1], "positive": 1, "datasets": datasets, "reference": "development"}
    report = report_of(config, live=old, development=sample(5000, 2))
    periods = report.lead.stability[0].periods
    assert list(report.datasets) == ["live", "development"]
    assert periods["2026-01"].high < 0.1 < 0.25 < periods["2026-02"].low


def test_copies_of_a_row_in_one_cluster_are_worth_one_row():
    old, new = sample(2000, 0), sample(300, 1)
    copied = {key: np.repeat(column, 8) for key, column in (new | {"c": np.arange(300)}).items()}
    alone, clustered = (
        compared(old, rows, own=keys).datasets["new"].stability[0]
        for rows, keys in ((new, {}), (copied, {"cluster": "c"}))
    )
    assert (clustered.psi.value, clustered.noise) == approx((alone.psi.value, alone.noise), rel=0.01)


def test_weights_move_the_shares():
    old, new = sample(2000, 0), sample(2000, 1)
    weighted = new | {"w": np.where(new["g"] == "a", 3.0, 1.0)}
    _, sites = compared(old, weighted, both={"slices": ["g"]}, own={"weight": "w"}).datasets["new"].stability
    assert sites.psi.value == approx(psi(old["g"], new["g"].repeat(weighted["w"].astype(int))))


def test_a_pass_is_withheld_when_many_recent_scores_are_missing():
    new = sample(3000, 1)
    gaps = {"s": [None if at % 4 == 0 else s for at, s in enumerate(new["s"])], "g": new["g"]}
    goal = {"metric": "psi", "max": 0.1, "dataset": "new"}
    (result,) = compared(sample(5000, 0), gaps, goal, own={"missing": "exclude"}).requirements
    assert (result.status, result.withheld) == ("inconclusive", "missing")
    assert result.worst_case.gaps == {"score": 750}
    assert result.observed.high < 0.1 < result.worst_case.observed.value


def test_a_reference_with_large_gaps_decides_nothing():
    old = sample(5000, 0)
    gaps = old | {"s": [None if at % 4 == 0 else s for at, s in enumerate(old["s"])]}
    goal = {"metric": "psi", "max": 0.1, "dataset": "new"}
    (result,) = compared(gaps, sample(3000, 1), goal, both={"missing": "exclude"}).requirements
    assert (result.status, result.withheld) == ("inconclusive", "missing")
    assert result.observed.high < 0.1 < result.worst_case.observed.value


@pytest.mark.parametrize(
    ("scores", "moved"), [((0.03, 0.6), True), ((0.15, 0.2), True), ((0.031, 0.21), False)]
)
def test_a_move_away_from_a_common_score_is_seen(scores, moved):
    old = {"y": [0, 1] * 500, "s": [0.03] * 700 + [0.2] * 300}
    new = {"s": [scores[0]] * 700 + [scores[1]] * 300}
    assert ("population_shifted" in findings(compared(old, new))) == moved


def test_an_enriched_reference_is_weighted_to_the_prevalence_in_use():
    whole = sample(20_000, 0)
    kept = (whole["y"] == 1) | (np.arange(20_000) % 6 == 0)
    enriched, new = {key: column[kept] for key, column in whole.items()}, sample(5000, 1)
    as_drawn, in_use = (
        compared(enriched, new, **top).datasets["new"].metrics["psi"].value
        for top in ({}, {"prevalence": float(whole["y"].mean())})
    )
    assert in_use < 0.015 < 0.05 < as_drawn


def test_no_one_pays_for_it_unasked():
    report = compared(sample(500, 0), sample(500, 1, 1.0), own={"actual": "y"})
    assert not report.datasets["new"].stability


@pytest.mark.parametrize(
    ("goal", "keys", "message"),
    [
        ({"metric": "psi", "max": 0.1}, {}, "is the reference"),
        ({"metric": "auc", "min": 0.6, "dataset": "new"}, {}, "has no truth"),
        ({"metric": "auc", "beats": "new"}, {}, "is not a rival"),
        ({"metric": "auc", "min": 0.6}, {"reference": "olde"}, "is not a dataset"),
        ({"metric": "auc", "min": 0.6}, {"own": {"probability": None, "score": "s"}}, "needs actual"),
        ({"metric": "auc", "min": 0.6}, {"decision_thresholds": [10]}, "for 10%, write 0.1"),
        ({"metric": "precision", "at": {"specificity": 0.9}, "min": 0.6}, {}, "goes with metric: recall"),
        ({"metric": "recall", "at": 0.9, "min": 0.6}, {}, "takes one of"),
        ({"metric": "net_benefit", "min": 0}, {}, "at: {threshold"),
        ({"metric": "jeffreys_p", "min": 0.05}, {}, "needs grades"),
    ],
)
def test_a_config_that_cannot_work_says_why(goal, keys, message):
    with pytest.raises(ConfigError, match=message):
        compared(sample(50, 0), sample(50, 1), goal, **keys)


def test_a_dataset_that_cannot_be_compared_is_not_called_stable():
    old = sample(20_000, 0) | {"t": np.repeat(["2026-01-15", "2026-02-15"], 10_000)}
    datasets = {
        "old": {"actual": "y", "probability": "s", "date": "t", "period": "month"},
        "new": {"actual": "y", "score": "s"},
    }
    config = {"classes": [0, 1], "positive": 1, "datasets": datasets, "reference": "old"}
    page = render_html(report_of(config, old=old, new=sample(2000, 1, shift=2)))
    assert "are of another kind, and are not compared" in page
    assert "is stable" not in page
