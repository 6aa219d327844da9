"""A risk model's figures, against statsmodels, SciPy, scikit-learn and pandas. All rows are synthetic."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import beta, ks_2samp
from sklearn.metrics import roc_curve
from support import risks
from support.evidence import built, checked


def scored(cases=3000, seed=0, size=1):
    random = np.random.default_rng(seed)
    y, s, cluster = risks.population(cases, random, size)
    return {"y": y, "s": s, "c": cluster, "w": random.lognormal(0, 0.7, cases)}


def report_on(rows, *goals, top=None, **keys):
    return built(rows, *goals, top=top, **{"predicted": None, "probability": "s"} | keys)


def fits(rows, weights=None, **options):
    x, family = logit(rows["s"]), sm.families.Binomial()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that robust errors with weights are not fully supported
        return (
            sm.GLM(rows["y"], sm.add_constant(x), family, var_weights=weights).fit(**options),
            sm.GLM(rows["y"], np.ones_like(x), family, offset=x, var_weights=weights).fit(**options),
        )


def fitted(metrics):
    return metrics["calibration_slope"], metrics["calibration_intercept"]


@pytest.mark.parametrize("cases", [400, 60_000])
def test_slope_and_intercept_take_the_wider_of_the_usual_and_the_robust_interval(cases):
    rows = scored(cases)
    for ours, usual, robust in zip(
        fitted(report_on(rows).lead.metrics), fits(rows), fits(rows, cov_type="HC0"), strict=True
    ):
        assert ours.value == approx(usual.params[-1], abs=1e-5)
        assert ours.low == approx(min(usual.conf_int()[-1, 0], robust.conf_int()[-1, 0]), abs=1e-5)


def test_with_weights_they_are_the_weighted_fit_and_no_narrower_than_its_sandwich():
    rows = scored()
    metrics = report_on(rows, weight="w").lead.metrics
    for ours, theirs in zip(fitted(metrics), fits(rows, rows["w"], cov_type="HC0"), strict=True):
        assert ours.value == approx(theirs.params[-1], abs=1e-6)
        assert 0.97 < (ours.high - ours.low) / np.ptp(theirs.conf_int()[-1]) < 1.25
    false_alarms, found, _ = roc_curve(rows["y"], rows["s"], sample_weight=rows["w"])
    assert metrics["ks"].value == approx((found - false_alarms).max(), abs=1e-6)
    assert metrics["observed_expected"].value == approx(rows["w"] @ rows["y"] / (rows["w"] @ rows["s"]))


def test_with_clusters_they_are_no_narrower_than_the_clustered_sandwich():
    rows = scored(size=10)
    theirs = fits(rows, cov_type="cluster", cov_kwds={"groups": rows["c"]})
    for ours, fit in zip(fitted(report_on(rows, cluster="c").lead.metrics), theirs, strict=True):
        assert 0.98 < (ours.high - ours.low) / np.ptp(fit.conf_int()[-1]) < 1.25


def test_probabilities_of_0_and_1_are_left_out_of_the_fit_and_counted():
    rows = scored()
    rounded = rows | {"s": np.where(rows["s"] < 0.02, 0, np.where(rows["s"] > 0.8, 1, rows["s"]))}
    inside, lead = rounded["s"] % 1 > 0, report_on(rounded).lead
    assert lead.scores.calibration.certain == (~inside).sum() > 0
    slope, _ = fits({key: column[inside] for key, column in rows.items()})
    assert lead.metrics["calibration_slope"].value == approx(slope.params[1])


@pytest.mark.parametrize("s", [[0.3] * 40, [0.1] * 20 + [0.9] * 20, [0.0] * 20 + [1.0] * 20])
def test_with_no_overlap_or_no_spread_there_is_no_slope(s):
    report = checked({"y": [0] * 20 + [1] * 20, "s": s}, predicted=None, probability="s")
    assert report.lead.metrics["calibration_slope"].reason == "no_fit"


def test_wildly_wrong_probabilities_still_get_their_fit():
    rows = scored()
    wild = rows | {"s": expit(20 * logit(rows["s"]) - 150)}
    slope, _ = fits(rows)
    assert report_on(wild).lead.metrics["calibration_slope"].value == approx(slope.params[1] / 20)


def test_the_smooth_curve_follows_a_bend_that_no_line_would():
    random = np.random.default_rng(0)
    x = random.normal(-3, 1.3, 200_000)

    def true(x):
        return expit(x + 0.12 * (x + 3) ** 2)

    rows = {"y": (random.random(len(x)) < true(x)).astype(int), "s": expit(x)}
    stated, share, low, high = np.array(report_on(rows).lead.scores.calibration.curve).T
    assert logit(share) == approx(logit(true(logit(stated))), abs=0.25)
    assert (low < share).all() and (share < high).all()


def test_ks_allows_for_ties_and_a_reversed_score_has_none():
    rows = scored()
    tied = rows["s"].round(1)
    expected = ks_2samp(tied[rows["y"] == 1], tied[rows["y"] == 0]).statistic
    assert report_on(rows | {"s": tied}).lead.metrics["ks"].value == approx(expected)
    reversed_ = report_on(rows | {"s": 1 - tied}, {"metric": "ks", "min": 0.2})
    assert (reversed_.lead.metrics["ks"].value, reversed_.requirements[0].status) == (0, "not_met")


@pytest.mark.parametrize("decimals", [2, 9])
@pytest.mark.parametrize("weight", [None, "w"])
def test_a_fixed_cut_is_the_best_point_of_the_roc_curve_that_keeps_it(decimals, weight):
    rows = scored()
    rows["s"] = rows["s"].round(decimals)
    weights = rows["w"] if weight else np.ones(3000)
    false_alarms, found, _ = roc_curve(rows["y"], rows["s"], sample_weight=weights, drop_intermediate=False)
    prevalence = np.average(rows["y"], weights=weights)
    flagged = prevalence * found + (1 - prevalence) * false_alarms
    expected = {
        ("recall", "specificity", 0.9): found[false_alarms <= 0.1].max(),
        ("specificity", "sensitivity", 0.85): 1 - false_alarms[found >= 0.85].min(),
        ("recall", "flagged", 0.2): found[flagged <= 0.2 + 1e-12].max(),
    }
    goals = [{"metric": metric, "at": {held: share}, "min": 0.1} for metric, held, share in expected]
    results = report_on(rows, *goals, weight=weight).requirements
    assert [result.observed.value for result in results] == approx(list(expected.values()), abs=1e-6)
    assert all(result.observed.low < result.observed.value < result.observed.high for result in results)


def test_too_few_negatives_cannot_show_a_recall_at_a_high_specificity():
    rows = {"y": [0] * 50 + [1] * 500, "s": np.linspace(0, 1, 550)}
    (result,) = report_on(rows, {"metric": "recall", "at": {"specificity": 0.99}, "min": 0.5}).requirements
    assert (result.observed.value, result.status) == (1, "inconclusive")


def test_gains_are_the_deciles_of_pandas():
    rows = scored()
    expected = (
        pd.DataFrame(rows).groupby(pd.qcut(rows["s"], 10), observed=True)["y"].agg(["size", "sum"])[::-1]
    )
    gains = report_on(rows).lead.scores.gains
    assert [(tenth.cases, tenth.events) for tenth in gains] == list(
        expected.itertuples(index=False, name=None)
    )
    assert [tenth.found for tenth in gains] == approx(expected["sum"].cumsum() / rows["y"].sum())
    assert gains[0].lift == approx(gains[0].rate.value / rows["y"].mean())


def test_gains_never_split_a_tie_and_keep_the_users_own_scale():
    rows = {"y": [1, 0] * 3, "s": [500, 500, 600, 600, 700, 700], "n": [20, 30, 15, 85, 10, 840]}
    gains = report_on(rows, probability=None, score={"column": "s", "higher": 0}).lead.scores.gains
    assert [(tenth.scores, tenth.cases, tenth.events) for tenth in gains] == [
        ((500, 500), 50, 20),
        ((600, 600), 100, 15),
        ((700, 700), 850, 10),
    ]


def graded(table, **keys):
    rows = [
        (name, y, s, n) for name, (s, *cases) in table.items() for y, n in zip((1, 0), cases, strict=True)
    ]
    frame = dict(zip("gysn", map(list, zip(*rows, strict=True)), strict=True))
    return checked(frame, predicted=None, probability="s", grades="g", **keys).lead


def test_grades_go_by_risk_and_have_jeffreys_test():
    table = {"B": (0.2, 190, 810), "AA": (0.001, 9, 1991), "A": (0.02, 0, 1000)}
    lead = graded(table)
    assert list(lead.grades) == ["AA", "A", "B"]
    for name, (stated, events, others) in table.items():
        assert lead.grades[name].p == approx(beta.cdf(stated, events + 0.5, others + 0.5))
    assert lead.all_grades.p == approx(beta.cdf(222 / 4000, 199.5, 3801.5))
    assert [name for name, grade in lead.grades.items() if grade.underestimated] == ["AA"]
    assert lead.metrics["concentration"].value == approx(0.25 + 2 / 16)
    assert not lead.slices


def test_a_tiny_grade_is_not_shown():
    lead = graded({"A": (0.01, 10, 990), "B": (0.1, 20, 180), "Zed": (0.5, 1, 2)})
    assert list(lead.grades) == ["A", "B"] and lead.grades["B"].pooled.cases == 3
    lead = graded({"AAA": (0.001, 2, 1), "A": (0.02, 8, 392), "B": (0.1, 30, 270), "C": (0.3, 30, 70)})
    assert [grade.cases for grade in lead.grades.values()] == [403, 300, 100]
    assert [tenth.cases for tenth in lead.scores.gains] == [100, 300, 403]  # so no subtraction gives it away


def test_blank_grades_are_no_grade():
    lead = graded({"A": (0.01, 5, 495), "": (0.1, 50, 450)})
    assert lead.metrics["concentration"].value == 1
    assert lead.metrics["jeffreys_p"].value == approx(beta.cdf(0.01, 5.5, 495.5))
    lead = graded({"": (0.1, 50, 450)})
    assert {lead.metrics[name].reason for name in ("concentration", "jeffreys_p")} == {"ungraded"}


def test_two_clusters_cannot_pass_the_test_of_the_grades():
    rows = {"y": [1, 0, 1, 0], "s": [0.05] * 4, "g": ["B"] * 4, "c": [1, 1, 2, 2], "n": [60, 300, 61, 296]}
    report = report_on(rows, {"metric": "jeffreys_p", "min": 0.01}, grades="g", cluster="c")
    assert report.requirements[0].status == "inconclusive"


def test_the_fit_cannot_pass_by_leaving_out_its_worst_errors():
    rows, goal = scored(), {"metric": "calibration_slope", "min": 0.3}
    wrong = {"y": np.append(rows["y"], [1] * 60), "s": np.append(rows["s"], [0] * 60)}
    assert [report_on(each, goal).requirements[0].withheld for each in (rows, wrong)] == [
        None,
        "sure_and_wrong",
    ]


def test_grades_that_are_right_in_use_pass_on_an_enriched_sample():
    table = {"A": (0.01, 100, 990), "B": (0.1, 1000, 900)}  # one negative in ten was kept
    assert graded(table).grades["A"].underestimated
    lead = graded(table, top={"prevalence": 0.055})
    assert [grade.observed.value for grade in lead.grades.values()] == approx([0.01, 0.1])
    assert lead.metrics["concentration"].value == approx(0.5)
    assert all(0.4 < grade.p < 0.6 for grade in lead.grades.values())


@pytest.mark.parametrize("prevalence", [None, 0.03])
@pytest.mark.parametrize("weight", [None, "w"])
def test_net_benefit_is_vickers_formula_in_the_order_declared(prevalence, weight):
    rows, thresholds = scored(), [0.3, 0.05]
    rows["s"] = rows["s"].round(2)  # some lie on a threshold
    top = {"decision_thresholds": thresholds} | ({"prevalence": prevalence} if prevalence else {})
    goal = {"metric": "net_benefit", "at": {"threshold": 0.3}, "min": 0}
    report = report_on(rows, goal, top=top, weight=weight)
    weights, events = rows["w"] if weight else np.ones(3000), rows["y"] == 1
    share = prevalence or np.average(events, weights=weights)
    for point, threshold in zip(report.lead.net_benefit, thresholds, strict=True):
        found, alarms = (
            np.average(rows["s"][side] >= threshold, weights=weights[side]) for side in (events, ~events)
        )
        odds = threshold / (1 - threshold)
        assert point.model.value == approx(share * found - (1 - share) * alarms * odds, abs=1e-7)
        assert point.all == approx(share - (1 - share) * odds, abs=1e-7)
        assert point.gain.value == approx(point.model.value - max(point.all, 0))
    assert report.requirements[0].observed.value == approx(report.lead.net_benefit[0].model.value)
    assert [point.threshold for point in report.lead.decision_curve] == [at / 100 for at in range(5, 31)]


def test_a_test_with_no_probability_has_the_net_benefit_of_its_answers():
    rows = {"y": [1, 0, 1, 0], "p": [1, 1, 0, 0], "n": [80, 90, 20, 810]}
    (point,) = checked(rows, top={"decision_thresholds": 0.1}).lead.net_benefit
    assert point.model.value == approx(0.08 - 0.09 / 9)


@pytest.mark.slow
@pytest.mark.parametrize("design", ["300 cases", "1 negative in 10 kept"])
def test_the_intervals_hold_the_truth(design):
    shares = risks.coverage(design, 100, risks.true_values(300_000))
    assert {name: share for name, share in shares.items() if share < 0.88} == {}
