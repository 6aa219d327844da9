"""Passes that a sample's make-up could fake: heavy cases it lacks, its class mix, cases in no group.

All rows are synthetic.
"""

import numpy as np
import pytest
from pytest import approx

import reportgen
from reportgen.verify.against_counts import check_figures


def built(rows, top, **keys):
    columns = dict(zip(rows[0], zip(*rows[1:], strict=True), strict=True))
    dataset = {"actual": "y", "predicted": "p", "count": "n"} | keys
    config = {"classes": ["no", "yes"], "positive": "yes", "datasets": {"d": dataset}} | top
    return reportgen.build(config, {name: list(values) for name, values in columns.items()}, formats=())


ONE_CLEARED_IN_50 = [
    ("y", "p", "old", "n", "w"),
    ("yes", "yes", "yes", 200, 1),
    ("no", "yes", "yes", 100, 1),
    ("no", "no", "no", 150, 50),
    ("no", "no", "yes", 10, 50),
]


@pytest.mark.parametrize(
    "goal", [{"metric": "cost", "max": 0.05}, {"beats": "old", "metric": "recall", "margin": 0.03}]
)
def test_misses_that_a_thin_sample_could_hide_leave_it_open(goal):
    top = {"costs": {"fn": 20, "fp": 1}, "requirements": [goal]}
    keys = {"challengers": {"old": {"predicted": "old"}}}
    census = [ONE_CLEARED_IN_50[0], *((*row[:3], row[3] * row[4], 1) for row in ONE_CLEARED_IN_50[1:])]
    assert built(census, top, **keys).requirements_met
    assert built(ONE_CLEARED_IN_50, top, weight="w", **keys).requirements[0].status == "inconclusive"


@pytest.mark.parametrize("sampled_on", ["p", "old"])
def test_cost_and_paired_gains_cover_the_truth_when_one_cleared_case_in_50_is_kept(sampled_on):
    kinds = [("yes", "yes", "yes"), ("yes", "no", "yes"), ("yes", "yes", "no"), ("yes", "no", "no")]
    kinds += [("no", "yes", "yes"), ("no", "no", "yes"), ("no", "yes", "no"), ("no", "no", "no")]
    cases = np.array([170, 30, 10, 5, 80, 100, 20, 8000])
    weights = np.array([50 if kind[1 + (sampled_on == "old")] == "no" else 1 for kind in kinds])
    truth = {"cost": (20 * 35 + 100) / cases.sum(), "recall": -20 / 215, "specificity": 80 / 8200}
    random, held = np.random.default_rng(0), []
    for _ in range(60):
        kept = random.poisson(cases / weights)
        rows = [(*kind, int(n), int(w)) for kind, n, w in zip(kinds, kept, weights, strict=True) if n]
        top, rival = {"costs": {"fn": 20, "fp": 1}}, {"old": {"predicted": "old"}}
        lead = built([ONE_CLEARED_IN_50[0], *rows], top, weight="w", challengers=rival).lead
        found = {"cost": lead.costs.model} | lead.challengers["old"].comparison.differences
        held.append([found[name].low <= value <= found[name].high for name, value in truth.items()])
    assert np.mean(held, axis=0).min() >= 0.9


def test_selection_is_judged_at_the_prevalence_in_use():
    rows = [("g", "y", "p", "n")]
    for group, alarms in (("a", 10), ("b", 100)):
        rows += [(group, "yes", "yes", 900), (group, "yes", "no", 100)]
        rows += [(group, "no", "yes", alarms), (group, "no", "no", 1000 - alarms)]
    goals = [{"metric": "impact_ratio", "min": 0.8}, {"metric": "selection_rate", "min": 0.4}]
    top = {"favourable": "yes", "requirements": [goal | {"each": "g"} for goal in goals]}
    assert built(rows, top, slices=["g"]).requirements_met
    report = built(rows, top | {"prevalence": 0.01}, slices=["g"])
    a, b = (0.01 * 0.9 + 0.99 * alarms for alarms in (0.01, 0.1))
    assert [(each.status, each.group, each.observed.value) for each in report.requirements] == [
        ("not_met", "a", approx(a / b)),
        ("not_met", "a", approx(a)),
    ]
    assert "at 1% prevalence" in report.to_markdown()
    assert not [each.text for each in check_figures(report) if each.outcome == "differs"]


def test_coverage_is_judged_at_the_prevalence_in_use():
    rows = [("y", "p", "n"), ("yes", "yes", 1000), ("no", "no", 900), ("no", "unsure", 100)]
    top = {"requirements": [{"metric": "coverage", "min": 0.93}]}
    assert built(rows, top, no_answer=["unsure"]).requirements_met
    report = built(rows, top | {"prevalence": 0.01}, no_answer=["unsure"])
    assert (report.requirements[0].status, report.requirements[0].observed.value) == (
        "not_met",
        approx(0.901),
    )
    assert not [each.text for each in check_figures(report) if each.outcome == "differs"]


def test_a_declined_case_in_no_group_counts_against_the_coverage_of_each():
    rows = [("g", "y", "p", "n"), *((g, y, y, 200) for g in "ab" for y in ("yes", "no"))]
    top = {"requirements": [{"metric": "coverage", "min": 0.97, "each": "g"}]}
    keys = {"slices": ["g"], "no_answer": ["unsure"]}
    assert built([*rows, (None, "no", "unsure", 1)], top, **keys).requirements_met
    report = built([*rows, (None, "no", "unsure", 55)], top, **keys)
    (result,) = report.requirements
    assert (result.status, result.worst_case.observed.value) == ("inconclusive", approx(400 / 455))
    assert not [each.text for each in check_figures(report) if each.outcome == "differs"]


def test_a_cost_says_that_it_is_at_the_prevalence_in_use():
    top = {"costs": {"fn": 20, "fp": 1}, "prevalence": 0.01, "requirements": [{"metric": "cost", "max": 1}]}
    assert built(ONE_CLEARED_IN_50, top).requirements[0].prevalence == 0.01
