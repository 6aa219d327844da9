"""A difference has the same interval in the comparison and in a requirement. All the data is synthetic."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax
from support.evidence import built, frame_of

pytestmark = pytest.mark.slow
Z = 1.959963984540054
SCORED = {"predicted": None, "score": "s", "challengers": {"old": {"score": "t"}}}


def limits(figure):
    return figure.value, figure.low, figure.high


def ahead_on(cases, negatives=40):
    """The model ranks so many positives above some negatives, and the challenger ranks them below."""
    rows = [
        (1, 9, 9, 72 - cases),
        (1, 6, 4, cases),
        (1, 2, 2, 8),
        (0, 5, 5, negatives),
        (0, 1, 1, 200 - negatives),
    ]
    return frame_of("y s t n", rows)


@pytest.mark.parametrize(
    ("cases", "status"), [(12, "met"), (10, "met"), (9, "inconclusive"), (0, "inconclusive")]
)
def test_a_superior_auc_is_not_inferior(cases, status):
    goals = [{"beats": "old", "metric": "auc"} | margin for margin in ({}, {"margin": 0.01})]
    report = built(ahead_on(cases), *goals, {"beats": "old", "metric": "gini", "margin": 0.02}, **SCORED)
    superior, not_inferior, gini = report.requirements
    comparison = report.lead.challengers["old"].comparison
    assert superior.observed == not_inferior.observed == comparison.differences["auc"]
    assert limits(gini.observed) == approx(2 * np.array(limits(superior.observed)))
    assert superior.status == not_inferior.status == gini.status == status
    assert (comparison.p_auc <= 0.05) == superior.observed.excludes_zero


@pytest.mark.parametrize(("cases", "negatives", "size"), [(0, 40, 80), (9, 40, 80), (30, 5, 200)])
def test_few_differing_cases_allow_for_unseen_ones_of_their_class(cases, negatives, size):
    gain = built(ahead_on(cases, negatives), **SCORED).lead.challengers["old"].comparison.differences["auc"]
    assert gain.value - gain.low == approx(Z**2 / (size + Z**2))


def test_a_few_clusters_that_differ_are_few_however_large():
    frame = ahead_on(12)
    rows = {key: np.repeat(frame[key], frame["n"]) for key in "yst"}
    rows["c"] = np.where(rows["s"] == 6, np.arange(280) % 6, 10 + np.arange(280))
    gain = built(rows, cluster="c", **SCORED).lead.challengers["old"].comparison.differences["auc"]
    assert gain.value - gain.low == approx(Z**2 / (74 + Z**2))


@pytest.mark.parametrize("keys", [{}, {"weight": "w"}, {"cluster": "c"}])
@pytest.mark.parametrize("seed", range(3))
def test_every_compared_figure_has_one_interval(seed, keys):
    random = np.random.default_rng(seed)
    truth, shared = (random.random(300) < 0.3).astype(int), random.normal(size=300)
    s, t = (skill * truth + shared + random.normal(0, 0.3, 300) for skill in (2, 1.5))
    frame = {"y": truth, "s": s, "t": t, "p": (s > 1).astype(int), "q": (t > 1).astype(int)}
    frame |= {"w": random.lognormal(0, 0.5, 300), "c": random.integers(150, size=300)}
    names = {name: name for name in ("accuracy", "recall", "specificity", "auc")} | {
        "recall_weighted": "accuracy"
    }
    goals = [{"beats": "old", "metric": name} | margin for name in names for margin in ({}, {"margin": 1e-6})]
    report = built(frame, *goals, score="s", challengers={"old": {"predicted": "q", "score": "t"}}, **keys)
    shown = report.lead.challengers["old"].comparison.differences
    for superior, not_inferior in zip(report.requirements[::2], report.requirements[1::2], strict=True):
        assert superior.observed == not_inferior.observed == shown[names[superior.metric]]
        assert not_inferior.status == "met" or superior.status != "met"


@pytest.mark.parametrize("keys", [{}, {"weight": "w"}])
def test_few_differing_cases_are_counted_under_a_macro_average(keys):
    random, names = np.random.default_rng(0), ["a", "b", "c"]
    truth = np.arange(3).repeat([300, 200, 100])
    scores = softmax(2 * np.eye(3)[truth] + random.normal(size=(600, 3)), axis=1)
    theirs = scores.copy()
    theirs[-1] = 0.97 * scores[-1] + 0.03 * scores[0]
    frame = {"y": np.array(names)[truth], "w": 1.0 + truth}
    for key, columns in (("s", scores), ("t", theirs)):
        frame |= {key + name: column for name, column in zip(names, columns.T.copy(), strict=True)}
    own, rival = ({"probabilities": {name: key + name for name in names}} for key in "st")
    report = built(frame, top={"classes": names}, predicted=None, challengers={"old": rival}, **own, **keys)
    gain = report.lead.challengers["old"].comparison.differences["auc"]
    assert gain.value != 0
    assert gain.value - gain.low == approx(Z**2 / (2 * 100 + Z**2))
