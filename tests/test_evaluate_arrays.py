"""Arrow, Polars and NumPy values that lose something on their way to an array. All rows are synthetic."""

from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.tally import confusion, groups, periods, read, refusal, scores

import reportgen
from reportgen.pipeline.call import Call

pytestmark = pytest.mark.slow

RANDOM = np.random.default_rng(5)
LOGITS = RANDOM.normal(size=(60, 3))
CODES = LOGITS.argmax(axis=1)


def test_nulls_of_a_dictionary_column_are_missing(tmp_path):
    pd.DataFrame({"p": pd.Categorical(["a", None, "b", None])}).to_parquet(tmp_path / "d.parquet")
    truth, answers = list("abbb"), pq.read_table(tmp_path / "d.parquet")["p"]
    for given in (answers, pa.table({"p": answers})):
        report = reportgen.evaluate(truth, given, positive="b", missing="exclude")
        assert report.lead.rows.excluded == {"missing_prediction": 2}
        assert read({"y": truth, "p": given}, missing="exclude").rows.excluded == {"missing_prediction": 2}


MOMENTS = [datetime(2026, 1, 31, 14, 59, 59, 999_999, UTC), datetime(2026, 1, 31, 15, tzinfo=UTC), None]
ZONED = {
    "Arrow": pa.array(MOMENTS, pa.timestamp("ns", "America/Lima")),
    "Arrow chunks": pa.chunked_array([pa.array(MOMENTS)]),
    "Arrow dictionary": pa.chunked_array([pa.array(MOMENTS).dictionary_encode()]),
    "Arrow table": pa.table({"t": MOMENTS}),
    "Polars": pl.Series(MOMENTS).dt.convert_time_zone("America/Lima"),
    "Polars frame": pl.DataFrame({"t": MOMENTS}),
    "pandas": pd.Series(MOMENTS),
    "pandas frame": pd.DataFrame({"t": MOMENTS}),
}


@pytest.mark.parametrize("moments", ZONED.values(), ids=ZONED)
def test_zoned_times_move_to_the_time_zone(moments):
    keys = {"period": "month", "timezone": "Asia/Tokyo", "missing": "exclude"}
    called = Call({"y_true": list("aba"), "y_pred": list("aba"), "date": moments}).frame["date"]
    for column in (moments, called):
        reading = read({"y": list("aba"), "p": list("aba"), "t": column}, date="t", **keys)
        assert periods(reading) == {"2026-01-01": 1, "2026-02-01": 1, "NaT": 1}


@pytest.mark.parametrize("make", [pa.array, pl.Series, lambda ids: pd.Series(ids, dtype="Int64")])
def test_long_ids_beside_a_null_stay_apart(make):
    ids = make([2**60, 2**60 + 1, None])
    called = Call({"y_true": list("aba"), "y_pred": list("aba"), "cluster": ids}).frame["cluster"]
    for column in (ids, called):
        reading = read({"y": list("aba"), "p": list("aba"), "g": column}, slices=["g"])
        assert {(str(2**60), 1), (str(2**60 + 1), 1)} < set(groups(reading, "g"))


@pytest.mark.parametrize("names", [["1", "2", "3"], ["1", "2", "x"], ["5", "6", "7"]])
def test_a_label2id_whose_names_are_digits(names):
    label2id = {name: at for at, name in enumerate(names)}
    for truth in (CODES, np.array(names)[CODES]):
        report = reportgen.evaluate(truth, logits=LOGITS, classes=label2id)
        assert (report.classes, report.to_dict()["accuracy"]) == (names, 1)


@pytest.mark.parametrize("classes", [{"1": 0, "2": 1, "3": 2}, {0: 1, 1: 2, 2: 3}])
def test_numbers_that_are_names_are_not_read_as_codes(classes):
    assert "holds 3, which is a name" in refusal(
        reportgen.evaluate, CODES + 1, logits=LOGITS, classes=classes
    )


STRUCTS = [{"c": c, "a": a, "b": b} for a, b, c in LOGITS.tolist()]


@pytest.mark.parametrize(
    "column",
    [pl.Series(STRUCTS), pl.DataFrame({"z": STRUCTS}), pa.array(STRUCTS), pa.table({"z": STRUCTS})["z"]],
)
def test_the_fields_of_a_struct_are_matched_by_name(column):
    truth = np.array(list("abc"))[CODES]
    assert reportgen.evaluate(truth, logits=column).to_dict()["accuracy"] == 1
    said = refusal(read, {"y": truth, "z": column}, classes="abc", predicted=None, logits="z")
    assert "is not a list of 3 logits" in said


RISKS = np.repeat([0.7, 0.4, 0.9, 0.01], 100)
EVENTS = (RANDOM.random(400) < RISKS).astype(int)


@pytest.mark.parametrize(
    "given",
    [
        lambda risks: {"probabilities": risks},
        lambda risks: {"probabilities": np.ma.array(risks)},
        lambda risks: {"probabilities": np.c_[1 - risks, risks]},
        lambda risks: {
            "y_pred": RISKS > 0.5,
            "confidence": np.maximum(RISKS, 1 - RISKS).round(2).astype(risks.dtype),
        },
    ],
)
def test_a_32_bit_risk_reaches_decision_thresholds_and_calibration_bands(given):
    single, double = (
        reportgen.evaluate(EVENTS, **given(RISKS.astype(width)), decision_thresholds=[0.3, 0.7]).lead
        for width in (np.float32, np.float64)
    )
    acted = EVENTS[RISKS >= 0.7]
    assert single.net_benefit[1].model.value == pytest.approx((acted.sum() - (1 - acted).sum() * 7 / 3) / 400)
    assert single.decision_curve == double.decision_curve
    bands = [
        [(band.start, band.cases) for band in own.scores.curves["1"].reliability] for own in (single, double)
    ]
    assert bands[0] == bands[1]
    assert len(bands[0]) > 2


@pytest.mark.parametrize(("truth", "stray"), [([0, 1, 2], -1), (["A", "B", "C"], "(A)")])
def test_an_answer_that_the_truth_lacks_is_named_on_page_one(truth, stray):
    truth, answers = truth * 20, [stray, *(truth * 20)[1:]]
    report = reportgen.evaluate(truth, answers)
    assert [(one.code, one.facts) for one in report.findings if "classes" in one.facts] == [
        ("answer_not_in_truth", {"classes": [str(stray)]})
    ]
    assert "no_answer" in report.to_markdown().replace("\\", "")
    for keys in ({"classes": [*truth[:3], stray]}, {"no_answer": [stray]}):
        assert not reportgen.evaluate(truth, answers, **keys).undeclared_answers


@pytest.mark.parametrize(
    ("truth", "keys", "says"),
    [
        (np.r_[CODES[1:], -1], {"logits": LOGITS}, "missing_values=[-1]"),
        (np.full(60, -1), {"logits": LOGITS}, "missing_values=[-1]"),
        (CODES, {"logits": LOGITS, "y_pred": np.r_[CODES[1:], 255]}, "no_answer=[255]"),
        (CODES, {"logits": (LOGITS, np.zeros((60, 4, 5)))}, "tuple of arrays, the first of shape (60, 3)"),
        (CODES, {"logits": (LOGITS,)}, "usually [0]"),
    ],
)
def test_the_real_cause_is_named(truth, keys, says):
    assert says in refusal(reportgen.evaluate, truth, **keys)


def test_and_the_advice_for_an_unlabelled_case_works():
    report = reportgen.evaluate(np.r_[CODES[:-1], -1], logits=LOGITS, missing_values=[-1], missing="exclude")
    assert (report.lead.rows.evaluated, report.to_dict()["accuracy"]) == (59, 1)


HALVES = np.array([0.25, 0.75], dtype=np.float16)
WITH_HALVES = pa.table({"y": ["a", "b"], "s": HALVES, "z": [[0.75, 0.25], [0.25, 0.75]]}).cast(
    pa.schema({"y": pa.string(), "s": pa.float16(), "z": pa.list_(pa.float16())})
)


@pytest.mark.parametrize(
    "table",
    [
        WITH_HALVES.append_column("id", pa.array([Decimal(1)] * 2, pa.decimal256(50))),
        WITH_HALVES.to_batches()[0],
        pl.from_arrow(WITH_HALVES).with_columns(id=pl.lit(2**100, pl.Int128), nested=pl.struct("s")),
        WITH_HALVES.to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_types_that_the_engine_lacks_are_read(table):
    for keys in ({"probability": "s", "threshold": 0.5}, {"probabilities": "z"}):
        reading = read(table, predicted=None, **keys)
        assert (confusion(reading), scores(reading)) == ({"aa": 1, "bb": 1}, [(0, 0.25), (1, 0.75)])
