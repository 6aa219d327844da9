"""Truths that are missing by score contradict `missing_truth: random`. All rows are synthetic."""

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score
from support import risks
from support.evidence import checked, findings
from support.gallery import report_of

Y, S, _ = risks.population(8000, np.random.default_rng(0))
TRUE_AUC = roc_auc_score(Y, S)
UNCLEAR = 0.8 * ((S > 0.03) & (S < 0.3))  # to check mostly the clear cases flatters the AUC


def with_gaps(chance, scale):
    lost = np.random.default_rng(1).random(len(Y)) < chance
    return {"y": np.where(lost, None, Y).tolist(), "s": scale(S).tolist()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "scale"),
    [("probability", lambda s: s), ("score", lambda s: 600 + 40 * np.log(s)), ("score", np.log)],
)
def test_gaps_by_score_withdraw_the_assumption_and_random_ones_do_not(key, scale):
    uneven, even = (
        checked(
            with_gaps(chance, scale),
            {"metric": "auc", "min": least},
            predicted=None,
            missing_truth="random",
            **{key: "s"},
        )
        for chance, least in ((UNCLEAR, TRUE_AUC), (0.5, TRUE_AUC - 0.05))
    )
    assert uneven.lead.metrics["auc"].low > TRUE_AUC
    results = [report.requirements[0] for report in (uneven, even)]
    assert [(each.status, each.withdrawn) for each in results] == [("inconclusive", "s"), ("met", None)]
    assert ["truth_missing_unevenly" in findings(report) for report in (uneven, even)] == [True, False]


@pytest.mark.slow
def test_every_engine_sees_it(store):
    rows = with_gaps(UNCLEAR, np.log)
    rows["s"][:2] = 0.0, None
    dataset = store(pa.table(rows)) | {"actual": "y", "score": "s", "missing": "exclude"}
    uneven = report_of({"classes": [0, 1], "positive": 1, "datasets": {"d": dataset}}).lead.uneven_truth
    assert (uneven.column, uneven.kind) == ("s", "score")
    assert uneven.corrected["auc"].low < TRUE_AUC < uneven.corrected["auc"].high


def test_grades_of_a_score_have_a_concentration():
    rows = {"y": [0, 1] * 100, "s": list(range(200)), "g": ["A"] * 150 + ["B"] * 50}
    lead = checked(rows, predicted=None, score="s", grades="g").lead
    assert (lead.metrics["concentration"].value, lead.all_grades.p) == (0.75**2 + 0.25**2, None)
