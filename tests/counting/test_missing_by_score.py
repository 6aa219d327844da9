"""With no cut-off, truths that are missing by score withhold a pass. All rows are synthetic."""

import numpy as np
import pyarrow as pa
import pytest
from support import risks
from support.evidence import checked, findings
from support.gallery import report_of

GOAL = {"metric": "auc", "min": 0.6}


def with_gaps(chance, scale=lambda s: s):
    random = np.random.default_rng(0)
    y, s, _ = risks.population(8000, random)
    lost = random.random(len(y)) < chance(s)
    return {
        "y": [None if gone else int(own) for own, gone in zip(y, lost, strict=True)],
        "s": scale(s).tolist(),
    }


@pytest.mark.parametrize(
    ("key", "scale"),
    [("probability", lambda s: s), ("score", lambda s: 600 + 40 * np.log(s)), ("score", np.log)],
)
def test_gaps_among_the_riskiest_withhold_a_pass_and_random_ones_do_not(key, scale):
    uneven, even = (
        checked(with_gaps(chance, scale), GOAL, predicted=None, **{key: "s"})
        for chance in (lambda s: 0.5 * (s > 0.4), lambda s: 0.06)
    )
    assert [report.requirements[0].withheld for report in (uneven, even)] == ["by_score", None]
    assert ["truth_missing_unevenly" in findings(report) for report in (uneven, even)] == [True, False]


def test_every_engine_sees_it(store):
    rows = with_gaps(lambda s: 0.5 * (s > 0.4), np.log)
    rows["s"][:2] = 0.0, None
    dataset = store(pa.table(rows)) | {"actual": "y", "score": "s", "missing": "exclude"}
    report = report_of({"classes": [0, 1], "positive": 1, "datasets": {"d": dataset}})
    assert report.lead.source.truth_follows_score


def test_grades_of_a_score_have_a_concentration():
    rows = {"y": [0, 1] * 100, "s": list(range(200)), "g": ["A"] * 150 + ["B"] * 50}
    lead = checked(rows, predicted=None, score="s", grades="g").lead
    assert (lead.metrics["concentration"].value, lead.all_grades.p) == (0.75**2 + 0.25**2, None)
