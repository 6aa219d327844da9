"""Someone who knows every score cannot read a truth out of report.json. All the data is synthetic."""

import json

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, softmax
from sklearn import metrics as sk
from support.evidence import built, checked
from support.pages import render_html

pytestmark = pytest.mark.slow


def patients(size, seed=0, digits=12):
    random = np.random.default_rng(seed)
    risk = expit(random.normal(-0.8, 1.4, size)).round(digits)
    return {"y": (random.random(size) < risk).astype(int), "s": risk}


def report_on(frame, *requirements, top=None, **keys):
    keys = {"predicted": None, "probability": "s", "threshold": 0.5} | keys
    return built(frame, *requirements, top=top, **keys)


def stored(report):
    return json.loads(report.to_json())["datasets"]["d"]


def events_above(report, frame):
    """Reads all that the JSON tells: by the number of the riskiest cases, how many of them are events."""
    dataset, truth, risk = stored(report), frame["y"], frame["s"]
    scores, events, others = dataset["scores"], truth.sum(), (1 - truth).sum()
    curves, known = scores["curves"]["1"], {0: 0, len(truth): events}
    for false_alarms, recall in curves["roc"]:
        known[round(recall * events) + round(false_alarms * others)] = round(recall * events)
    for recall, precision in curves["precision_recall"][1::2]:
        found = round(recall * events)
        if found < 70:  # beyond that, four decimals do not fix the number of cases
            known[round(found / precision)] = found
    bars = curves["histogram"]
    tables = [
        [(yes + no, yes) for yes, no in zip(bars["positives"], bars["negatives"], strict=True)][::-1],
        [(band["cases"], band["events"]) for band in curves.get("reliability", [])][::-1],
        [(tenth["cases"], tenth["events"]) for tenth in scores.get("gains", [])],
        [(grade["cases"], grade["events"]) for grade in dataset.get("grades", {}).values()][::-1],
    ]
    if scores.get("falling"):
        tables[0].reverse()
    for table in filter(None, tables):
        known |= dict(np.cumsum(table, axis=0).tolist())
    known |= {row["tp"] + row["fp"]: row["tp"] for row in scores["thresholds"]}
    for point in dataset.get("decision_curve", []):
        cases, odds = int((risk >= point["threshold"]).sum()), point["threshold"] / (1 - point["threshold"])
        known[cases] = round((point["model"]["value"] * len(truth) + cases * odds) / (1 + odds))
    in_order = np.append(0, truth[np.argsort(-risk, kind="stable")].cumsum())
    assert {cases: in_order[cases] for cases in known} == known  # so the reading, and the report, are right
    return known


def smallest_step(known):
    return np.diff(sorted(known)).min()


def test_with_a_minimum_of_one_the_reading_does_single_cases_out():
    frame = patients(150)
    known = events_above(report_on(frame, top={"min_group": 1}), frame)
    assert (np.diff(sorted(known)) == 1).sum() > 30


@pytest.mark.parametrize(
    ("size", "digits", "least"),
    [(45, 12, 10), (150, 12, 10), (400, 2, 10), (1000, 12, 10), (1000, 1, 10), (1000, 12, 50), (4000, 3, 10)],
)
@pytest.mark.parametrize("seed", range(3))
def test_all_the_figures_together_single_out_no_one(size, digits, least, seed):
    frame = patients(size, seed, digits)
    top = {"min_group": least, "costs": {"fn": 3, "fp": 1}}
    if size > 100:
        top["decision_thresholds"] = [0.15, 0.5]
    report = report_on(frame, top=top)
    if (frame["s"] >= 0.5).sum() >= least:  # else the confusion matrix has so few
        assert smallest_step(events_above(report, frame)) >= least
    assert report.lead.metrics["auc"].value == approx(sk.roc_auc_score(frame["y"], frame["s"]))
    exact = sk.average_precision_score(frame["y"], frame["s"])
    assert report.lead.metrics["average_precision"].value == approx(exact)


def test_the_curves_stay_close_to_the_exact_ones():
    frame = patients(1000)
    lead = report_on(frame).lead
    assert len(lead.scores.curves["1"].roc) > 40
    assert sk.auc(*np.transpose(lead.scores.curves["1"].roc)) == approx(lead.metrics["auc"].value, abs=0.002)
    assert [tenth.cases for tenth in lead.scores.gains] == approx([100] * 10, abs=18)


def test_a_calibration_band_moves_its_edge_onto_a_near_threshold():
    frame = patients(1000)
    threshold = float(np.sort(frame["s"][frame["s"] >= 0.3])[3])
    bands = report_on(frame, threshold=threshold).lead.scores.curves["1"].reliability
    assert len(bands) == len(report_on(frame, top={"min_group": 1}).lead.scores.curves["1"].reliability)
    assert (frame["s"] >= threshold).sum() in [(frame["s"] >= band.start).sum() for band in bands]


def test_falling_scores_single_out_no_one():
    frame = patients(500)
    points = frame | {"points": (700 - 300 * frame["s"]).round()}
    report = report_on(points, probability=None, score={"column": "points", "higher": 0}, threshold=600)
    assert smallest_step(events_above(report, frame | {"s": -points["points"]})) >= 10


def test_logits_that_saturate_single_out_no_one():
    frame = patients(500)
    frame["s"] = 40 * np.log(frame["s"] / (1 - frame["s"]))
    assert smallest_step(events_above(report_on(frame, probability=None, logits="s"), frame)) >= 10


def test_a_top_grade_of_one_case_shows_neither_its_score_nor_its_truth():
    frame = patients(600)
    frame["s"] = np.append(frame["s"][1:] / 2, 0.987654321)
    frame["g"] = np.array(list("ABCD"))[np.searchsorted([0.113, 0.291, 0.9], frame["s"])]
    report = checked(frame, predicted=None, probability="s", threshold=0.2, grades="g")
    assert smallest_step(events_above(report, frame)) >= 10
    numbers = []
    json.loads(report.to_json(), parse_float=lambda text: numbers.append(float(text)))
    assert not np.isin(frame["s"], numbers).any()
    assert "A wide bar’s share" in render_html(report)
    for tenth in report.lead.scores.gains:
        assert ((frame["s"] >= tenth.scores[0]) & (frame["s"] <= tenth.scores[1])).sum() == tenth.cases


def test_the_cut_of_a_requirement_is_kept_apart_too():
    frame = patients(700)
    rule = {"metric": "recall", "min": 0.1, "at": {"flagged": 0.105}}
    report = report_on(frame, rule)
    found = round(report.requirements[0].observed.value * frame["y"].sum())
    cases = np.flatnonzero(frame["y"][np.argsort(-frame["s"])].cumsum() == found)[0] + 1
    assert smallest_step({*events_above(report, frame), cases}) >= 10


@pytest.mark.parametrize("seed", range(8))
def test_a_chosen_threshold_is_the_best_of_those_that_are_apart(seed):
    frame = patients(120, seed)
    current, _, balanced = report_on(frame, threshold=0.3).lead.scores.thresholds
    truth = frame["y"][np.argsort(-frame["s"])]
    cases, found = np.arange(121), np.append(0, truth.cumsum())
    merit = (found / truth.sum() + 1 - (cases - found) / (1 - truth).sum()) / 2
    apart = np.abs(cases[:, None] - [0, current.tp + current.fp, 120]).min(axis=1)
    assert balanced.metrics["balanced_accuracy"] == approx(merit[(apart == 0) | (apart >= 10)].max())
    assert (frame["s"] >= balanced.threshold).sum() == balanced.tp + balanced.fp


def test_a_heavy_case_counts_as_one():
    frame = patients(400)
    frame["w"] = np.where(frame["s"] > 0.8, 500.0, 1.0)
    scores = report_on(frame, weight="w").lead.scores
    order = np.argsort(-frame["s"])
    weight_above = np.append(0, frame["w"][order].cumsum())
    bars = scores.curves["1"].histogram
    totals = [
        *np.cumsum([tenth.cases for tenth in scores.gains]),
        *np.add(bars.positives, bars.negatives)[::-1].cumsum(),
        *np.cumsum([band.cases for band in scores.curves["1"].reliability[::-1]]),
    ]
    assert smallest_step({0, *(np.abs(weight_above - total).argmin() for total in totals)}) >= 10


def test_each_of_several_classes_has_steps_of_ten_cases():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=300)
    risks = softmax(random.normal(np.eye(3)[truth] * 1.5), axis=1)
    frame = {"y": truth} | {f"p{at}": risks[:, at] for at in range(3)}
    columns = {at: f"p{at}" for at in range(3)}
    report = built(frame, predicted=None, probabilities=columns, top={"classes": [0, 1, 2]})
    for at, curves in enumerate(report.lead.scores.curves.values()):
        sizes = (truth != at).sum(), (truth == at).sum()
        bars = np.add(curves.histogram.positives, curves.histogram.negatives)[::-1].cumsum()
        assert smallest_step({*(np.array(curves.roc) * sizes).round().sum(axis=1), *bars}) >= 10


def test_too_few_cases_have_their_auc_and_no_curve():
    frame = {"y": np.arange(14) // 7, "s": np.linspace(0.1, 0.9, 14)}
    lead = checked(frame, predicted=None, probability="s", threshold=0.5).lead
    assert (lead.metrics["auc"].value, lead.scores.curves["1"].roc) == (1, [])
