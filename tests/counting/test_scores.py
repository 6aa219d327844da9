import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import metrics as sk
from support.gallery import report_of
from support.tally import confusion, read, read_csv, refusal, scores

from reportgen.counting import local

CUT = {"predicted": None, "threshold": 0.5}
THREE = {"classes": "abc", "predicted": None, "probabilities": {"c": "pc", "a": "pa", "b": "pb"}}


def test_a_score_at_the_threshold_is_positive(tmp_path):
    reading = read_csv(tmp_path, "y;s|a;0,1|b; .5|b;0.49999999999999994|a;1E-300", probability="s", **CUT)
    assert confusion(reading) == {"aa": 2, "ba": 1, "bb": 1}
    assert scores(reading) == [(0, 1e-300), (0, 0.1), (1, 0.49999999999999994), (1, 0.5)]


def test_a_32_bit_score_reaches_the_threshold_it_was_written_as():
    frame = {"y": ["b", "a"], "s": np.array([0.7, 0.6999999], dtype=np.float32)}
    reading = read(frame, predicted=None, probability="s", threshold=0.7)
    assert confusion(reading) == {"aa": 1, "bb": 1}
    assert scores(reading)[1] == (1, 0.7)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("score", "high", "a number"),
        ("probability", "inf", "a probability"),
        ("probability", "1.001", "a probability"),
        ("probability", "185%", "a probability"),
        ("probability", "-0.01", "a probability"),
        ("probability", "2.25", "a probability"),
    ],
)
def test_a_bad_score_stops_the_run_with_its_value_and_place(tmp_path, key, value, said):
    message = refusal(read_csv, tmp_path, f"y,s|a,0.1|b,{value}", missing="exclude", **CUT, **{key: "s"})
    assert f"line 3: '{value}' in 's' is not {said}" in message


def test_an_absent_score_is_missing_not_negative(tmp_path):
    reading = read_csv(tmp_path, "y,s|a,0.1|b,|b,NA|,", score="s", missing="exclude", **CUT)
    assert reading.rows.excluded == {"blank": 1, "missing_prediction": 2}
    assert "'s' is missing" in refusal(
        read, {"y": ["a", "b"], "s": np.array([0.1, np.nan])}, score="s", **CUT
    )


def test_a_comma_that_could_part_thousands_is_not_guessed(tmp_path):
    assert "line 3: the comma of '1,250'" in refusal(
        read_csv, tmp_path, "y;s|a;900|b;1,250", score="s", **CUT
    )
    assert scores(read_csv(tmp_path, "y;s|a;0,9|b;1,250", score="s", **CUT)) == [(0, 0.9), (1, 1.25)]


def test_the_largest_probability_is_the_answer_and_a_tie_goes_to_the_first_class(tmp_path):
    reading = read_csv(tmp_path, "y,pa,pb,pc|a,.33,.33,.33|b,.1,.2,.7|c,.2,.4,.4", **THREE)
    assert confusion(reading, "abc") == {"aa": 1, "bc": 1, "cb": 1}
    assert scores(reading, 2) == [(0, 0.33), (1, 0.7), (2, 0.4)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "said"),
    [("a,.5,.5,.5", "add up to 1.5, not 1"), ("a,.5,,1.5", "'1.5' in 'pc'"), ("a,.5,,.5", "is missing")],
)
def test_faulty_rows_of_probabilities_are_refused(tmp_path, row, said):
    message = refusal(read_csv, tmp_path, f"y,pa,pb,pc|a,1,0,0|{row}", **THREE)
    assert "line 3" in message
    assert said in message


def test_probabilities_of_two_classes_keep_the_positive_one(tmp_path):
    keys = {"predicted": None, "probabilities": {"a": "pa", "b": "pb"}}
    rows = "y,pa,pb|a,.7,.3|b,.4,.6"
    reading = read_csv(tmp_path, rows, **keys)
    assert list(reading.tally.scores.columns) == [1]
    assert confusion(reading) == {"aa": 1, "bb": 1}
    assert confusion(read_csv(tmp_path, rows, threshold=0.3, **keys)) == {"ab": 1, "bb": 1}


@pytest.mark.slow
def test_a_thousand_columns_of_probabilities():
    names = [f"c{at}" for at in range(1000)]
    matrix = np.random.default_rng(0).dirichlet(np.ones(1000), size=20)
    frame = dict(zip(names, matrix.T.copy(), strict=True)) | {"y": names[:20]}
    reading = read(frame, classes=names, predicted=None, probabilities=dict(zip(names, names, strict=True)))
    assert reading.tally.cells.predicted.tolist() == matrix.argmax(axis=1).tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    "extra", [{}, {"count": "n"}, {"challengers": {"old": {"score": "r", "threshold": 0}}}]
)
def test_the_tally_depends_neither_on_row_order_nor_on_batches(extra, monkeypatch):
    random = np.random.default_rng(1)
    size = 9_000
    frame = {
        "y": random.integers(2, size=size),
        "s": random.random(size).round(3),
        "n": random.integers(3, size=size),
    }
    frame |= {"r": -frame["s"] * 2 + 1, "g": random.integers(2, size=size)}
    keys = {"classes": "01", "score": "s", "slices": ["g"], **CUT, **extra}
    first = read(frame, **keys)
    monkeypatch.setattr(local, "_SCORES_A_BATCH", 4_000)
    order = random.permutation(size)
    second = read({name: column[order] for name, column in frame.items()}, **keys)

    values = first.tally.scores.columns[1].values
    assert values.tobytes() == second.tally.scores.columns[1].values.tobytes()
    assert first.source.tally_sha256 == second.source.tally_sha256
    repeats = frame["n"] if "count" in extra else 1
    assert scores(second) == sorted(zip(frame["y"].repeat(repeats), frame["s"].repeat(repeats), strict=True))
    for rival in second.tally.challengers.values():
        assert np.array_equal(rival.scores.columns[1].values, -values * 2 + 1)


def test_a_changed_score_changes_the_digest(tmp_path):
    digests = {read_csv(tmp_path, f"y,s|a,{s}", score="s", **CUT).source.tally_sha256 for s in (0.1, 0.2)}
    assert len(digests) == 2


def test_a_spreadsheet_s_errors_and_totals_in_a_text_file(tmp_path):
    keys = {"probability": "s", "missing": "exclude", **CUT}
    assert read_csv(tmp_path, "y,s|a,0.1|b,#DIV/0!", **keys).rows.excluded == {"missing_prediction": 1}
    assert "is a total" in refusal(read_csv, tmp_path, "y,s|a,0.7|b,0.9|,1.6", **keys)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["probabilities", "logits"])
def test_many_columns_stay_with_their_rows(tmp_path, key):
    random, names = np.random.default_rng(0), [f"c{at}" for at in range(23)]
    y = random.integers(len(names), size=9000)
    logits = random.normal(size=(len(y), len(names))) + 2 * np.eye(len(names))[y]
    shares = softmax(logits, axis=1)
    rows = pd.DataFrame(logits if key == "logits" else shares, columns=names)
    rows = rows.assign(
        y=np.array(names)[y], w=random.uniform(1, 9, len(y)), kept=random.integers(2, size=len(y))
    )
    for at in range(3):
        rows[at * 3000 : (at + 1) * 3000].to_parquet(
            tmp_path / f"{at}.parquet", row_group_size=500, index=False
        )
    dataset = {"path": f"{tmp_path}/*.parquet", "actual": "y", "weight": "w", "where": "kept = 1"}
    report = report_of(
        {"classes": names, "datasets": {"d": dataset | {key: dict(zip(names, names, strict=True))}}}
    )
    kept = rows["kept"] == 1
    expected = sk.log_loss(y[kept], shares[kept], sample_weight=rows["w"][kept])
    assert report.lead.metrics["log_loss"].value == pytest.approx(expected, rel=1e-6)
