"""A model cannot pass by leaving its hard cases, and their truth, out of its file. All rows are synthetic."""

import numpy as np
import pandas as pd
import pytest

import reportgen


def gate(tmp_path, spoil, **goal):
    random = np.random.default_rng(2)
    truth = random.integers(0, 2, 3000)
    rows = pd.DataFrame({"id": range(3000), "y": truth, "main": truth ^ (random.random(3000) < 0.1)})
    rows[["id", "main"]].to_csv(tmp_path / "main.csv", index=False)
    branch = rows.rename(columns={"main": "branch"}).astype("Int64")
    spoil(branch, random).to_csv(tmp_path / "branch.csv", index=False)
    dataset = {
        "path": str(tmp_path / "branch.csv"),
        "join": {"path": str(tmp_path / "main.csv"), "key": "id"},
        "actual": "y",
        "predicted": "branch",
        "missing": "exclude",
        "challengers": {"main": {"predicted": "main"}},
    }
    config = {"classes": [0, 1], "positive": 1, "datasets": {"d": dataset}}
    return reportgen.build(config | {"requirements": [{"beats": "main", "margin": 0.02} | goal]}, formats=())


def omitted(rows, random):
    return rows[100:]


def a_fifth_checked(rows, random):
    rows.loc[:9, "branch"] = None
    return rows.assign(y=rows.y.where(random.random(len(rows)) < 0.2))


def test_omitted_rows_withhold_the_pass(tmp_path):
    report = gate(tmp_path, omitted)
    assert (report.requirements[0].status, report.requirements[0].withheld) == (
        "inconclusive",
        "lost_with_truth",
    )
    assert "neither the model’s answer nor a truth" in report.to_markdown()


@pytest.mark.parametrize(("spoil", "goal"), [(omitted, {"among": "answered"}), (a_fifth_checked, {})])
def test_a_declared_or_random_gap_does_not(tmp_path, spoil, goal):
    assert gate(tmp_path, spoil, **goal).requirements_met
