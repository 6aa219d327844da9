"""A model cannot pass by what its file omits or renumbers. All rows are synthetic."""

import numpy as np
import pandas as pd
import pytest

import reportgen


def gate(tmp_path, spoil, main=None, **goal):
    random = np.random.default_rng(2)
    truth = random.integers(0, 2, 3000)
    rows = pd.DataFrame({"id": range(3000), "y": truth, "main": truth ^ (random.random(3000) < 0.1)})
    rows[["id", "main"]].assign(main=rows.main if main is None else main).to_csv(
        tmp_path / "main.csv", index=False
    )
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
        "missing",
    )
    assert "100 cases have no answer" in report.to_markdown()


@pytest.mark.parametrize(("spoil", "goal"), [(omitted, {"among": "answered"}), (a_fifth_checked, {})])
def test_a_declared_or_random_gap_does_not(tmp_path, spoil, goal):
    assert gate(tmp_path, spoil, **goal).requirements_met


def renumbered(rows, random):
    worse = rows.assign(branch=rows.branch ^ (random.random(len(rows)) < 0.2).astype(int))
    return worse.sample(frac=1, random_state=0).assign(id=range(len(rows)))


@pytest.mark.parametrize("metric", ["accuracy", "f1"])
def test_renumbered_ids_withhold_the_pass(tmp_path, metric):
    report = gate(tmp_path, renumbered, metric=metric)
    [result] = report.requirements
    assert result.observed.low > 0 and (result.status, result.withheld) == ("inconclusive", "mispaired")
    assert "“main” does no better than chance" in report.to_markdown()


def test_a_constant_rival_cannot_be_paired_wrongly(tmp_path):
    assert gate(tmp_path, renumbered, main=0).requirements_met


def test_page_one_gives_both_models_figures_for_the_required_metric(tmp_path):
    report = gate(tmp_path, lambda rows, _: rows, metric="mcc")
    figure = f"{report.datasets['d'].metrics['mcc'].value:.3f}"
    assert f"Matthews correlation is {figure}, and that of “main” {figure}" in report.to_markdown()


def test_a_pass_names_the_class_that_was_not_tested():
    config = {
        "classes": list("abc"),
        "datasets": {"d": {"counts": {"a": {"a": 500, "b": 9}, "b": {"b": 500}}}},
        "requirements": [{"metric": "f1_macro", "min": 0.9}],
    }
    assert "No case of “c”" in reportgen.build(config, formats=()).to_markdown()
