"""Calls and files that look right, and would give a wrong figure. All rows are synthetic."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import reportgen


def codes(report):
    return {finding.code for finding in report.findings}


@pytest.fixture(scope="module")
def twelve():
    random = np.random.default_rng(0)
    y = random.integers(12, size=900)
    return y, np.eye(12)[y] * 3 + random.normal(size=(900, 12))


def test_digits_that_are_text_sort_as_scikit_learn_sorts_them(twelve):
    y, features = twelve[0].astype(str), twelve[1]
    model = LogisticRegression().fit(features, y)
    for classes in (None, model.classes_):
        report = reportgen.evaluate(y, probabilities=model.predict_proba(features), classes=classes)
        assert report.to_dict()["accuracy"] == model.score(features, y)


def test_and_are_refused_if_the_model_knew_them_as_numbers(twelve):
    y, features = twelve
    with pytest.raises(reportgen.DataError, match="another order"):
        reportgen.evaluate(y.astype(str), logits=features)


def test_columns_are_matched_after_a_common_prefix():
    columns = pd.DataFrame(np.eye(3)[[0, 2, 1]], columns=["p_a", "p_c", "p_b"])
    assert reportgen.evaluate(list("abc"), probabilities=columns).to_dict()["accuracy"] == 1


def test_a_threshold_of_zero_is_not_taken_for_a_logit():
    with pytest.raises(reportgen.ConfigError, match=r"write 0\.5"):
        reportgen.evaluate([0, 1], logits=[-2.0, 3.0], threshold=0)


def test_classes_that_get_one_anothers_answers_are_named():
    y = np.repeat(list("abc"), 50)
    swapped, merged = (reportgen.evaluate(y, np.repeat(list(answers), 50)) for answers in ("acb", "abb"))
    assert "classes_swapped" in codes(swapped) - codes(merged)


def test_a_perfect_score_on_many_cases_is_questioned():
    few, many = (reportgen.evaluate([0, 1] * pairs, [0, 1] * pairs) for pairs in (20, 200))
    assert "perfect_score" in codes(many) - codes(few)


def test_a_challenger_that_declines_the_hard_cases_wins_no_leaderboard():
    y = np.array(["a", "b"] * 300)
    own = np.where(np.arange(600) % 7 == 0, y[::-1], y)
    picky = np.where(np.arange(600) < 360, y, "dunno")
    report = reportgen.evaluate(
        y, own, positive="b", challengers={"picky": picky, "same": own}, no_answer="any"
    )
    assert report.lead.leaderboard is None
    assert "on the 60% of cases that both answered" in repr(report)
    with_errors = report.lead.challengers["picky"].comparison.with_errors
    assert with_errors["accuracy"].value == pytest.approx(np.mean(own == y) - np.mean(picky == y))


@pytest.mark.parametrize("names", [(None, None), ("id", "case_id")])
def test_files_with_ids_in_two_orders_are_not_paired_whatever_the_ids_are_called(tmp_path, names):
    rows = pd.DataFrame({"y": [0, 1] * 30, "p": [0, 1] * 30})
    rows[["p"]].sample(frac=1, random_state=0).to_csv(tmp_path / "p.csv", index_label=names[0])
    rows[["y"]].to_csv(tmp_path / "y.csv", index_label=names[1])
    join = {"path": str(tmp_path / "y.csv"), "by": "position"}
    config = {"classes": [0, 1], "positive": 1}
    dataset = {"path": str(tmp_path / "p.csv"), "join": join, "actual": "y", "predicted": "p"}
    with pytest.raises(reportgen.DataError, match=r"key: \{position: 1\}"):
        reportgen.build(config | {"datasets": {"d": dataset}}, formats=())
    dataset["join"] = {"path": join["path"], "key": {"position": 1}}
    assert reportgen.build(config | {"datasets": {"d": dataset}}, formats=()).to_dict()["accuracy"] == 1
