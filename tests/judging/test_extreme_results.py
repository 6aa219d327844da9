"""Few discordant cases and perfect results get limits that suit them. All the data is synthetic."""

import pytest
from scipy.stats import binomtest
from support.evidence import SCORED, judged


@pytest.mark.slow
@pytest.mark.parametrize(("wins", "status"), [(4, "inconclusive"), (5, "inconclusive"), (6, "met")])
def test_superiority_on_a_proportion_is_decided_by_the_exact_test(wins, status):
    rows = [(1, 1, 36, 1), (1, 1, wins, 0), (1, 0, 10, 0), (0, 0, 50, 0)]
    result = judged(
        rows, {"beats": "old", "metric": "recall"}, "y p n q", challengers={"old": {"predicted": "q"}}
    )
    assert result.status == status == ("met" if binomtest(wins, wins).pvalue <= 0.05 else "inconclusive")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("requirement", "status"),
    [
        ({"metric": "auc", "min": 0.92}, "met"),
        ({"metric": "auc", "min": 0.93}, "inconclusive"),
        ({"metric": "average_precision", "min": 0.8}, "met"),
        ({"metric": "brier", "max": 0.1}, "met"),
        ({"metric": "lr_pos", "min": 10}, "met"),
        ({"metric": "lr_pos", "min": 20}, "inconclusive"),
        ({"metric": "lr_pos", "min": 20, "basis": "estimate"}, "met"),
        ({"metric": "lr_pos", "max": 5}, "not_met"),
    ],
)
def test_a_perfect_result_can_pass(requirement, status):
    assert judged([(1, 1.0, 50), (0, 0.0, 50)], requirement, "y s n", **SCORED).status == status
