"""Markers, round-off, infinities and confidences, alike in a frame and on every engine."""

import json
import re

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score
from support.tally import configure, confusion, groups, read, read_csv, refusal, scores

import reportgen
from reportgen.counting import remote as counter

INF, NAN = float("inf"), float("nan")
CUT = {"predicted": None, "threshold": 0.5}


def both(store, columns, **keys):
    table = pa.table(columns)
    remote, local = read(**store(table), **keys), read(table, **keys)
    assert (remote.rows, remote.source.tally_sha256) == (local.rows, local.source.tally_sha256)
    assert remote.source.rounded_probabilities == local.source.rounded_probabilities
    return remote


@pytest.mark.slow
@pytest.mark.parametrize("key", ["probability", "score"])
@pytest.mark.parametrize(
    "cells",
    [
        ["0.25", "NaN", " nan", "n/A", "it's \\?", "-99.5"],
        [0.25, NAN, -NAN, None, -99.5, -99.5],
        pa.array([0.25, NAN, NAN, None, -99.5, -99.5], pa.float32()),
    ],
    ids=["text", "double", "single"],
)
def test_markers_are_missing_scores(store, key, cells):
    keys = {key: "s", "missing_values": ["IT'S \\?", "-99.50"], "missing": "exclude", **CUT}
    reading = both(store, {"y": ["a"] * 6, "s": cells}, **keys)
    assert reading.rows.excluded == {"missing_prediction": 5}
    assert scores(reading) == [(0, 0.25)]


def test_a_marker_is_found_in_32_bits():
    frame = {"y": ["a", "a"], "s": np.array([1, -99.9], dtype=np.float32)}
    assert scores(read(frame, score="s", missing_values=["-99.9"], missing="exclude", **CUT)) == [(0, 1)]


@pytest.mark.slow
def test_markers_are_missing_dates_and_numbers_to_slice_on(store):
    columns = {
        "y": ["a"] * 8,
        "p": ["a"] * 8,
        "age": ["30", "NaN", "?", "-9.0", "inf", "1", "1", "1"],
        "t": ["2026-03-01"] * 5 + ["nan", "?", "9999-12-31"],
    }
    keys = {"slices": [{"column": "age", "edges": [40]}], "date": "t", "missing": "exclude"}
    reading = both(store, columns, missing_values=["?", "-9", "9999-12-31"], **keys)
    assert (reading.rows.excluded, reading.rows.lacking) == ({}, {"date": 3})
    assert groups(reading, "age") == [("< 40", 4), ("≥ 40", 1), ("", 3)]


def test_a_label_for_no_answer_does_not_take_a_probability_with_it(tmp_path):
    keys = {"probability": "s", "missing_values": ["0"], "missing": "exclude"}
    reading = read_csv(tmp_path, "y,p,s|a,a,0|b,0.0,0.5", **keys)
    assert (scores(reading), reading.rows.excluded) == ([(0, 0), (1, 0.5)], {"missing_prediction": 1})


@pytest.mark.slow
@pytest.mark.parametrize("most_exact", [counter.MAX_EXACT, 0])
def test_round_off_is_clipped_and_counted(store, most_exact, monkeypatch):
    monkeypatch.setattr(counter, "MAX_EXACT", most_exact)
    columns = {"y": ["b", "a", "a", None], "s": [1.0000001, -1e-8, 1.0, 1.0000001], "n": [2, 3, 5, 7]}
    reading = both(store, columns, probability="s", count="n", missing="exclude", **CUT)
    assert set(scores(reading)) == {(0, 0), (0, 1), (1, 1)}
    assert reading.source.rounded_probabilities == 12


def test_round_off_among_many_probabilities(tmp_path):
    keys = {"classes": "abc", "predicted": None, "probabilities": {name: name for name in "abc"}}
    reading = read_csv(tmp_path, "y,a,b,c|a,1.0000001,-1e-9,0|b,0,1,0", **keys)
    assert (scores(reading, 0), reading.source.rounded_probabilities) == ([(0, 1), (1, 0)], 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "cells", [[INF, 3.0, -INF, 1.0], ["Inf", "3", "-Infinity", "1"]], ids=["typed", "text"]
)
@pytest.mark.parametrize("most_exact", [counter.MAX_EXACT, 0])
def test_an_infinite_score_ranks(store, cells, most_exact, monkeypatch):
    monkeypatch.setattr(counter, "MAX_EXACT", most_exact)
    columns, keys = {"y": list("bbaa"), "s": cells}, {"score": "s", "predicted": None, "threshold": 5}
    reading = both(store, columns, **keys)
    assert confusion(reading) == {"bb": 1, "ba": 1, "aa": 2}
    assert scores(reading) == [(0, 0.8), (0, 1), (1, 3), (1, 5.2)]


@pytest.mark.slow
@pytest.mark.parametrize("finite", [0, 1, 40])
def test_no_infinity_reaches_a_report(tmp_path, finite):
    score = np.r_[[INF] * 30, [-INF] * 30, np.linspace(-3, 3, finite)]
    truth = np.r_[[1] * 27, [0] * 31, [1] * 2, np.arange(finite) % 2]
    dataset = {"actual": "y", "score": "s", "threshold": 0}
    config = {"classes": [0, 1], "positive": 1, "datasets": {"d": dataset}}
    folder = reportgen.build(config, data={"d": {"y": truth, "s": score}}, out=tmp_path).folder
    written = (folder / "report.json").read_text()
    auc = json.loads(written)["datasets"]["d"]["metrics"]["auc"]["value"]
    assert auc == pytest.approx(roc_auc_score(truth, score.clip(-9, 9)))
    assert not re.search(r"\b(inf|infinity|nan)\b|e\+?2\d\d\b", written, re.IGNORECASE)
    assert not re.search(r"\b(inf|nan)\b", (folder / "report.html").read_text())


def confident(share, size=400):
    """A model that answers b for about `share` of the cases, with the probability of its answer."""
    random = np.random.default_rng(0)
    positive = random.random(size) < share
    confidence = random.uniform(0.5, 1, size).round(3)
    probability = np.where(positive, confidence, 1 - confidence).round(3)
    return {
        "y": np.where(random.random(size) < probability, "b", "a"),
        "p": np.where(positive, "B", "a"),
        "c": confidence,
        "s": probability,
    }


@pytest.mark.slow
@pytest.mark.parametrize("most_exact", [counter.MAX_EXACT, 0])
def test_a_confidence_reads_as_the_probability_of_the_positive_class(store, most_exact, monkeypatch):
    monkeypatch.setattr(counter, "MAX_EXACT", most_exact)
    columns = confident(0.4)
    assert scores(both(store, columns, confidence="c")) == scores(read(columns, probability="s"))


def test_a_challenger_has_a_confidence_in_its_own_answer():
    columns = {"y": ["a", "b"], "p": ["a", "b"], "q": ["b", "a"], "c": [0.9, 0.7]}
    reading = read(columns, confidence="c", challengers={"old": {"predicted": "q", "confidence": "c"}})
    assert scores(reading) == [(0, 0.1), (1, 0.7)]
    assert scores(reading, challenger="old") == [(0, 0.9), (1, 0.3)]


@pytest.mark.slow
@pytest.mark.parametrize("most_exact", [counter.MAX_EXACT, 0])
def test_a_confidence_given_as_a_probability_stops_the_run(store, most_exact, monkeypatch):
    monkeypatch.setattr(counter, "MAX_EXACT", most_exact)
    message = refusal(read, **store(pa.table(confident(0.4))), probability="c")
    assert "datasets.d.probability: 'c'" in message
    assert "Write confidence" in message


@pytest.mark.parametrize("share", [0.02, 0.5, 0.98])
def test_even_a_challenger_s_with_a_rare_answer(share):
    challengers = {"old": {"predicted": "p", "probability": "c"}}
    assert "challengers.old.probability" in refusal(read, confident(share), challengers=challengers)


def test_high_probabilities_are_not_taken_for_confidences():
    columns = confident(0.4)
    cut = np.where(columns["c"] >= 0.8, "b", "a")
    cut[:15] = "b"  # a few overrides
    for changed, keys in (({"p": cut}, {}), ({"p": np.full(400, "b")}, {}), ({}, {"threshold": 0.8})):
        assert read(columns | changed, probability="c", **keys).rows.evaluated == 400


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"classes": "abc"}, "confidence: is for two classes"),
        (CUT, "confidence: needs predicted"),
        ({"probability": "s"}, "has both probability and confidence"),
    ],
)
def test_a_confidence_needs_an_answer_among_two_classes(keys, said):
    assert said in refusal(configure, confidence="c", **keys)
