"""A stated assumption earns a pass, unless the data contradict it. All the data is synthetic."""

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as reference
from support.evidence import RECALL, checked, findings, frame_of, judged, table

from reportgen.render.mail import render_mail

RANDOM = {"missing_truth": "random"}
BY_ANSWER = {"missing_truth": {"depends_on": ["p"]}}
MOSTLY_ALARMS = [*table(400, 100, 20, 480), (None, 0, 4500)]
REFERENCES = {
    "auc": reference.roc_auc_score,
    "average_precision": reference.average_precision_score,
    "brier": reference.brier_score_loss,
    "log_loss": reference.log_loss,
    **{
        name: lambda y, s, function=function, **weights: function(y, s >= 0.5, **weights)
        for name, function in {
            "accuracy": reference.accuracy_score,
            "recall": reference.recall_score,
            "precision": reference.precision_score,
            "f1": reference.f1_score,
            "mcc": reference.matthews_corrcoef,
            "kappa": reference.cohen_kappa_score,
        }.items()
    },
}


def test_a_random_sample_of_truths_passes_once_the_config_says_so():
    frame = frame_of("y p n", [*table(490, 10, 10, 490), (None, 0, 4480), (None, 1, 4530)])
    [result] = checked(frame, RECALL).requirements
    assert (result.status, result.worst_case.to_assume) == ("inconclusive", ["missing_truth: random"])
    report = checked(frame, RECALL, **RANDOM)
    assert (report.requirements[0].status, report.requirements[0].assumptions) == ("met", ["random"])
    assert not report.needs_attention


def test_data_that_contradict_an_assumption_withdraw_it():
    report = checked(frame_of("y p n", MOSTLY_ALARMS), RECALL, **RANDOM)
    [result] = report.requirements
    assert (result.status, result.withdrawn, result.assumptions) == ("inconclusive", "p", [])
    assert result.worst_case.to_assume == ["missing_truth: {depends_on: [p]}"]
    assert findings(report)["truth_missing_unevenly"].severity == "alert"


def test_with_depends_on_the_report_has_one_sensitivity():
    report = checked(frame_of("y p n", MOSTLY_ALARMS), RECALL, **BY_ANSWER)
    assert report.requirements[0].status == "not_met"
    assert report.requirements[0].observed == report.lead.metrics["recall"]
    assert report.lead.metrics["recall"].value == approx(400 / 600)  # Begg and Greenes


def test_uneven_checking_also_takes_back_a_false_failure():
    requirement = {"metric": "specificity", "min": 0.9}
    assert judged(MOSTLY_ALARMS, requirement).status == "inconclusive"
    result = judged(MOSTLY_ALARMS, requirement, **BY_ANSWER)
    assert (result.status, result.observed.value) == ("met", approx(4800 / 4900))


def test_no_miss_among_few_checked_cases_is_little_evidence():
    result = judged([*table(400, 100, 0, 100), (None, 0, 4900)], **BY_ANSWER)
    assert (result.status, result.observed.value) == ("inconclusive", 1)
    assert result.observed.low == approx(400 / (400 + 50 * 1.96**2), abs=0.04)


@pytest.mark.parametrize("keys", [{}, RANDOM, BY_ANSWER])
def test_an_answer_that_was_never_checked_withholds_only_what_needs_it(keys):
    rows = [(1, 1, 400), (0, 1, 100), (None, 0, 5000)]
    report = checked(frame_of("y p n", rows), RECALL, {"metric": "precision", "min": 0.7}, **keys)
    assert [result.status for result in report.requirements] == ["inconclusive", "met"]
    assert "No case answered “0” was checked" in render_mail(report).text
    assert "class_mostly_missed" not in findings(report)


@pytest.mark.slow
@pytest.mark.parametrize("cluster", [None, "c"])
@pytest.mark.parametrize("prevalence", [None, 0.03])
def test_weighted_up_figures_are_scikit_learns_with_weights(prevalence, cluster):
    random = np.random.default_rng(0)
    actual = (random.random(3000) < 0.4).astype(int)
    score = 1 / (1 + np.exp(1.5 - 2.5 * actual - random.normal(size=3000)))
    alarm = score >= 0.5
    known = alarm | (random.random(3000) < 0.2)
    frame = {
        "y": [y if has else None for y, has in zip(actual.tolist(), known, strict=True)],
        "p": alarm.astype(int),
        "s": score,
        "c": random.integers(500, size=3000),
    }
    requirements = [{"metric": name, "min": 0} for name in REFERENCES]
    top = {"prevalence": prevalence} if prevalence else {}
    report = checked(frame, *requirements, top=top, cluster=cluster, probability="s", **BY_ANSWER)
    weights = np.where(alarm, 1, (~alarm).sum() / (~alarm & known).sum())[known]
    y, s = actual[known], score[known]
    if prevalence:
        weights *= np.array([1 - prevalence, prevalence])[y] / np.bincount(y, weights)[y]
    for result in report.requirements:
        figure = result.observed
        assert figure.value == approx(REFERENCES[result.metric](y, s, sample_weight=weights), rel=1e-6)
        assert figure.low < figure.value < figure.high


@pytest.mark.slow
def test_cases_with_no_group_are_shared_out_once_the_config_says_so():
    rows = [*table(4900, 10, 100, 490, "a"), *table(98, 2, 2, 98, "b"), *table(1470, 3, 30, 150, None)]
    keys = {"columns": "y p n g", "slices": ["g"], "requirement": RECALL | {"each": "g"}}
    assert judged(rows, **keys).worst_case.to_assume == ["missing_group: random"]
    result = judged(rows, missing_group="random", **keys)
    assert (result.status, result.assumptions) == ("met", ["random_group"])


def test_selection_rates_count_the_applicants_with_no_outcome():
    rows = [(1, 1, 800, "a"), (None, 0, 200, "a"), (1, 1, 400, "b"), (None, 0, 600, "b")]
    requirement = {"metric": "impact_ratio", "min": 0.8, "each": "g"}
    result = judged(rows, requirement, "y p n g", slices=["g"], top={"favourable": 1})
    assert (result.status, result.observed.value) == ("not_met", 0.5)


def test_findings_that_uneven_checking_distorts_are_left_out():
    rows = [*table(400, 100, 20, 180), (None, 0, 4800)]
    report = checked(frame_of("y p n", rows), top={"prevalence": 0.1})
    assert report.lead.at_prevalence.precision.value < 0.5
    assert findings(report).keys() == {"cases_left_out", "truth_missing_unevenly"}
