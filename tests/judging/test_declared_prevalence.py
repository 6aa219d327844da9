"""Figures that move with the class mix are judged at the declared prevalence. All the data is synthetic."""

import pytest
from pytest import approx
from support.evidence import SCORED, judged, table
from support.gallery import counted


@pytest.mark.parametrize(
    ("requirement", "status", "value"),
    [
        ({"metric": "precision", "min": 0.8}, "not_met", 0.0045 / (0.0045 + 0.0995)),
        ({"metric": "npv", "class": "benign", "min": 0.8}, "not_met", 0.0045 / (0.0045 + 0.0995)),
        ({"metric": "npv", "min": 0.99}, "met", 0.8955 / 0.896),
        ({"metric": "f1", "min": 0.8}, "not_met", 0.009 / (0.009 + 0.0005 + 0.0995)),
        ({"beats": "baseline"}, "not_met", 0.9 - 0.995),
    ],
)
def test_figures_that_depend_on_prevalence_are_judged_at_the_declared_one(requirement, status, value):
    result = counted(180, 20, 20, 180, prevalence=0.005, requirements=[requirement]).requirements[0]
    assert (result.status, result.prevalence, result.observed.value) == (status, 0.005, approx(value))


def test_the_others_are_not():
    report = counted(180, 20, 20, 180, prevalence=0.005, requirements=[{"metric": "recall", "min": 0.8}])
    assert report.requirements[0].prevalence is None
    assert report.requirements[0].observed == report.lead.metrics["recall"]


def test_a_groups_prevalence_moves_in_proportion():
    rows = [*table(270, 10, 30, 90, "a"), *table(90, 30, 10, 270, "b")]
    requirement = {"metric": "precision", "min": 0.5, "each": "g"}
    result = judged(rows, requirement, "y p n g", slices=["g"], top={"prevalence": 0.1})
    assert (result.group, result.observed.value) == ("b", approx(90 / (90 + 30 * 9)))


def test_declaring_the_samples_own_prevalence_loses_no_pass():
    rows = [(1, 0.9, 200), (1, 0.8, 20), (0, 0.1, 200), (0, 0.2, 20)]
    assert (
        judged(rows, {"metric": "log_loss", "max": 0.2}, "y s n", top={"prevalence": 0.5}, **SCORED).status
        == "met"
    )
