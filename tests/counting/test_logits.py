"""Logits, columns of lists and percentages, against SciPy."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.special import expit, softmax
from support.tally import confusion, read, read_csv, refusal, scores

from reportgen.counting import remote

RANDOM = np.random.default_rng(5)
LOGITS = RANDOM.normal(0, 3, (40, 3))
TRUTH = RANDOM.choice(list("abc"), 40).tolist()
THREE = {"classes": "abc", "predicted": None}


def agrees(reading, probabilities, truth=TRUTH, classes="abc", rtol=1e-12):
    actual = list(map(classes.index, truth))
    for class_ in reading.tally.scores.columns:
        expected = sorted(zip(actual, probabilities[:, class_], strict=True))
        np.testing.assert_allclose(scores(reading, class_), expected, rtol=rtol, atol=1e-300)
    pairs = [y + classes[at] for y, at in zip(truth, probabilities.argmax(1), strict=True)]
    return confusion(reading, classes) == {pair: pairs.count(pair) for pair in pairs}


@pytest.mark.slow
def test_logits_by_class_on_every_engine(store):
    logits = np.vstack([LOGITS[:-3], [1000, 999, -1000], [-np.inf, 0, 1], [-900, -901, -905]])
    table = pa.table({"y": TRUTH, **dict(zip("uvw", logits.T, strict=True))})
    reading = read(**store(table), logits=dict(zip("abc", "uvw", strict=True)), **THREE)
    assert reading.tally.scores.kind == "probability"
    assert agrees(reading, softmax(logits, axis=1))


@pytest.mark.slow
def test_one_logit_is_binned_as_a_probability(store, monkeypatch):
    monkeypatch.setattr(remote, "MAX_EXACT", 0)
    table = pa.table({"y": ["a", "b", "b"], "z": ["-2", "0,5", "3"]})
    reading = read(**store(table), logits="z", predicted=None)
    np.testing.assert_allclose([value for _, value in scores(reading)], expit([-2, 0.5, 3]))


@pytest.mark.slow
@pytest.mark.parametrize(
    "frame",
    [
        lambda m: {"y": TRUTH, "z": m},
        lambda m: {"y": TRUTH, "z": m.tolist()},
        lambda m: {"y": TRUTH, "z": np.asfortranarray(m)},
        lambda m: pd.DataFrame({"z": list(m), "y": TRUTH}, index=range(40, 0, -1)),
        lambda m: pd.DataFrame({"y": TRUTH, "z": m.tolist()}),
        lambda m: pa.table({"y": TRUTH, "z": list(m)}).to_pandas(types_mapper=pd.ArrowDtype),
        lambda m: pl.DataFrame({"y": TRUTH, "z": m}),
        lambda m: pl.DataFrame({"y": TRUTH, "z": m.tolist()}),
        lambda m: pa.table({"y": TRUTH, "z": list(m)}),
    ],
)
def test_lists_in_a_frame(frame):
    probabilities = softmax(LOGITS, axis=1)
    assert agrees(read(frame(LOGITS), logits="z", **THREE), probabilities)
    assert agrees(read(frame(probabilities), probabilities="z", **THREE), probabilities)


@pytest.mark.slow
@pytest.mark.parametrize(
    "printed",
    [
        lambda row: json.dumps(row.tolist()),
        lambda row: json.dumps(list(map(str, row))),
        lambda row: np.array2string(row, max_line_width=20),
        lambda row: str(list(row)),
        lambda row: repr(row.astype(np.float32)),
        lambda row: str(tuple(row.tolist())),
        lambda row: str([row.tolist()]),
        lambda row: f"tensor({row.tolist()}, device='cuda:0', grad_fn=<AddmmBackward0>)",
        lambda row: "{" + ",".join(map(str, row)) + "}",
        lambda row: " ".join(map(str, row)),
    ],
)
def test_lists_as_they_are_printed(tmp_path, printed):
    pd.DataFrame({"y": TRUTH, "z": list(map(printed, LOGITS))}).to_csv(tmp_path / "d.csv")
    assert agrees(read(path=str(tmp_path / "d.csv"), logits="z", **THREE), softmax(LOGITS, axis=1), rtol=1e-5)


def test_lists_in_parquet_and_in_a_duckdb_file(tmp_path, in_duckdb):
    table = pa.table({"y": TRUTH, "z": list(LOGITS)})
    pq.write_table(table, tmp_path / "lists.parquet")
    for source in ({"path": str(tmp_path / "lists.parquet")}, in_duckdb(table)):
        assert agrees(read(**source, logits="z", where="y <> 'x'", **THREE), softmax(LOGITS, axis=1))


def test_a_server_is_not_asked_for_lists(in_sqlite):
    stored = in_sqlite(pa.table({"y": ["a"], "z": ["[1, 2]"]}))
    assert "Select each item as a column" in refusal(read, **stored, logits="z", predicted=None)


@pytest.mark.parametrize("cells", [[-2.0, 0.5], ["-2", "0,5"], [[-2.0], [0.5]], [[1.0, -1.0], [0, 0.5]]])
def test_one_logit_is_the_positive_class_s(cells):
    frame = {"y": ["a", "b"], "z": cells}
    reading = read(frame, logits="z", predicted=None)
    np.testing.assert_allclose(scores(reading), [(0, expit(-2)), (1, expit(0.5))])
    assert confusion(reading) == {"aa": 1, "bb": 1}
    assert confusion(read(frame, logits="z", predicted=None, threshold=0.7)) == {"aa": 1, "ba": 1}


def test_a_32_bit_item_reaches_its_threshold():
    frame = {"y": ["b"], "z": np.array([[0.3, 0.7]], np.float32)}
    assert confusion(read(frame, probabilities="z", predicted=None, threshold=0.7)) == {"bb": 1}


@pytest.mark.parametrize("cell", ["", "NA", "nan", "[]", '"[1, null, 2]"', "[nan nan nan]"])
def test_a_list_may_be_missing(tmp_path, cell):
    reading = read_csv(tmp_path, f"y,z|a,[1 2 3]|b,{cell}", logits="z", missing="exclude", **THREE)
    assert reading.rows.excluded == {"missing_prediction": 1}


@pytest.mark.parametrize(
    "cell", ["[1 2]", "[1 2 3 4]", "7", "[1 x 3]", '"[1, x, 3]"', "[1 ... 3]", "\"{'a':1,'b':2,'c':3}\""]
)
def test_a_faulty_list_is_named(tmp_path, cell):
    message = refusal(read_csv, tmp_path, f"y,z|a,[1 2 3]|b,{cell}", logits="z", missing="exclude", **THREE)
    assert "line 3" in message
    assert "is not a list of 3 logits" in message


def test_logits_and_probabilities_are_not_taken_for_each_other():
    assert "write logits" in refusal(read, {"y": TRUTH, "z": LOGITS}, probabilities="z", **THREE)
    frame = {"y": TRUTH, "z": softmax(LOGITS, axis=1)}
    assert "Write probabilities in place" in refusal(read, frame, logits="z", **THREE)
    frame = {"y": ["a", "b"] * 20, "z": expit(LOGITS[:, 0])}
    assert "Write probability in place" in refusal(read, frame, logits="z", predicted=None)
    assert "write probability." in refusal(read, frame, probabilities="z", predicted=None)


@pytest.mark.parametrize(
    "keys",
    [
        {"classes": ["1", "0"]},
        {"classes": ["true", "false"]},
        {"classes": {"yes": [1], "no": [0]}},
        {"classes": ["yes", "no"], "actual": {"column": "y", "values": {"0": "no", "1": "yes"}}},
    ],
)
def test_numbers_of_classes_that_suggest_another_order_stop_the_run(keys):
    message = refusal(read, {"y": [0], "z": [[2.0, 1.0]]}, logits="z", predicted=None, **keys)
    assert "their numbers suggest the reverse" in message
    assert read({"y": [0], "z": [2.0]}, logits="z", predicted=None, **keys).rows.evaluated == 1


def test_predictions_that_show_another_order_stop_the_run():
    frame = {"y": TRUTH, "p": np.array(list("abc"))[LOGITS.argmax(1)], "z": LOGITS}
    assert agrees(read(frame, classes="abc", logits="z"), softmax(LOGITS, axis=1))
    assert "in the model's order" in refusal(read, frame, classes="bac", logits="z")


def test_a_challenger_has_logits_of_its_own():
    frame = {"y": ["a", "b"], "z": [1.0, 2.0], "old": [[0.0, 3.0], [1.0, 0.0]]}
    reading = read(frame, logits="z", predicted=None, challengers={"old": {"logits": {"position": 3}}})
    np.testing.assert_allclose(scores(reading, challenger="old"), [(0, expit(3)), (1, expit(-1))])


@pytest.mark.slow
def test_a_percentage_is_the_probability_that_it_spells(store):
    table = pa.table({"y": ["b"] * 5, "s": ["57%", "12,5 %", "0.7\u202f%", "100% ", "0.25"]})
    reading = read(**store(table), probability="s", predicted=None, threshold=0.57)
    assert [value for _, value in scores(reading)] == [0.007, 0.125, 0.25, 0.57, 1]
    assert confusion(reading) == {"bb": 2, "ba": 3}


@pytest.mark.parametrize(("key", "cell"), [("probability", "101%"), ("probability", "5%3"), ("score", "87%")])
def test_other_percentages_are_refused(tmp_path, key, cell):
    """Beside a score, the threshold could be 50 or 0.5."""
    assert f"{cell!r} in 's' is not a" in refusal(read_csv, tmp_path, f"y,p,s|a,a,{cell}", **{key: "s"})
