"""The laws of missing data, on seeded random studies of every design. All the data is synthetic."""

from dataclasses import dataclass, field
from datetime import date, timedelta

import numpy as np
import pytest
from support.evidence import MARCH, built

from reportgen.verify.against_counts import check_figures

pytestmark = pytest.mark.slow

CASES = 1500
OF_TWO = ("recall", "specificity", "precision", "npv", "accuracy", "f1", "mcc", "auc", "average_precision")
OF_THREE = ("accuracy", "balanced_accuracy", "f1_macro", "precision_macro", "kappa", "mcc")


@dataclass(frozen=True)
class Design:
    keys: dict = field(default_factory=dict)
    top: dict = field(default_factory=dict)
    rule: dict = field(default_factory=dict)
    own_column: str = ""  # what only this design can lose
    metrics: tuple = OF_TWO

    @property
    def classes(self):
        return len(self.top.get("classes", "01"))

    def report(self, columns, *requirements, **more):
        scores = {"probability": "s"} if self.classes == 2 else {}
        frame = {name: column.tolist() for name, column in columns.items()}
        rules = (requirement | self.rule for requirement in requirements)
        return built(frame, *rules, top=self.top, **(scores | self.keys | more))

    def figures(self, columns):
        """By metric, the figure that a requirement is judged on."""
        report = self.report(columns, *({"metric": name, "min": 0.9999} for name in self.metrics))
        return {result.metric: result.observed for result in report.requirements}


DESIGNS = {
    "plain": Design(),
    "weights": Design({"weight": "w"}),
    "clusters": Design({"cluster": "c"}, own_column="c"),
    "each": Design({"slices": ["g"]}, rule={"each": "g"}, own_column="g"),
    "three classes": Design(top={"classes": [0, 1, 2]}, metrics=OF_THREE),
    "window": Design({"date": "t", "window": MARCH}, own_column="t"),
    "filter": Design({"where": "x <> 'test'"}, own_column="x"),
    "prevalence": Design(top={"prevalence": 0.1}),
    "all at once": Design(
        {
            "weight": "w",
            "cluster": "c",
            "slices": ["g"],
            "date": "t",
            "window": MARCH,
            "where": "x <> 'test'",
        },
        rule={"each": "g"},
        own_column="gtx",
        metrics=("recall", "precision", "accuracy", "auc"),
    ),
}
every_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


def study(random, classes=2, cases=CASES):
    actual = random.choice(classes, cases, p=[[0.7, 0.3], [0.5, 0.3, 0.2]][classes - 2])
    logits = 2 * (random.normal(size=(2, cases)) + 2 * (actual == 1) - 1)
    answers = (logits > 0).astype(int)
    if classes > 2:
        answers = np.where(random.random((2, cases)) < 0.8, actual, random.integers(classes, size=(2, cases)))
    return {
        "y": actual,
        "p": answers[0],
        "q": answers[1],
        "s": 1 / (1 + np.exp(-logits[0])),
        "w": random.choice([1.0, 2.0, 5.0], cases),
        "c": random.integers(200, size=cases),
        "g": random.choice(["Ayr", "Bute"], cases),
        "t": np.array(
            [str(date(2026, 2, 25) + timedelta(int(day))) for day in random.integers(35, size=cases)]
        ),
        "x": random.choice(["live", "test"], cases, p=[0.9, 0.1]),
    }


def emptied(columns, names, rows):
    return columns | {name: np.where(rows, None, columns[name].astype(object)) for name in names}


def errors_and_some_others(random, columns):
    share = np.where(columns["y"] != columns["p"], random.choice([0.3, 0.9]), random.choice([0, 0.02, 0.3]))
    return random.random(len(share)) < share


@every_design
def test_emptying_cells_never_earns_a_pass(design):
    random = np.random.default_rng(1)
    columns = study(random, design.classes)
    rules = [
        {"metric": name, "min": figure.value + 0.002} for name, figure in design.figures(columns).items()
    ]
    for names in filter(None, ("y", "ps", "yps", design.own_column)):
        report = design.report(emptied(columns, names, errors_and_some_others(random, columns)), *rules)
        assert [result.metric for result in report.requirements if result.status == "met"] == [], names
        assert all(remark.outcome != "differs" for remark in check_figures(report))


@every_design
def test_nor_a_pass_against_a_better_challenger(design):
    random = np.random.default_rng(2)
    columns = study(random, design.classes)
    columns["q"] = np.where(random.random(CASES) < 0.3, columns["y"], columns["p"])
    keys = {"challengers": {"old": {"predicted": "q"}}}
    whole = Design(design.keys | keys, design.top)
    for names in ("y", "p", "q"):
        hidden = (columns["q"] == columns["y"]) & (columns["p"] != columns["y"])
        report = whole.report(emptied(columns, names, hidden), {"beats": "old", "margin": 0.02})
        assert report.requirements[0].status != "met", names


@every_design
def test_a_few_gaps_cost_no_comfortable_pass(design):
    columns = study(np.random.default_rng(3), design.classes, cases=4000)
    rules = [{"metric": name, "min": figure.low - 0.06} for name, figure in design.figures(columns).items()]
    report = design.report(emptied(columns, "yps" + design.own_column, np.arange(4000) < 2), *rules)
    assert {result.status for result in report.requirements} == {"met"}


@every_design
def test_a_declared_random_sample_is_judged_as_the_checked_cases_alone(design):
    random = np.random.default_rng(4)
    columns, unchecked = study(random, design.classes, cases=3000), random.random(3000) < 0.5
    alone = design.figures({name: column[~unchecked] for name, column in columns.items()})
    rules = [{"metric": name, "min": figure.low - 0.04} for name, figure in alone.items()]
    report = design.report(emptied(columns, "y", unchecked), *rules, missing_truth="random")
    assert {(result.status, *result.assumptions) for result in report.requirements} == {("met", "random")}


@every_design
def test_gaps_in_another_column_change_none_of_the_models_counts(design):
    random = np.random.default_rng(5)
    columns = study(random, design.classes, cases=400)
    damaged = emptied(columns, "qsg", errors_and_some_others(random, columns))
    more = {"challengers": {"old": {"predicted": "q"}}, "slices": ["g"]}
    whole, partial = design.report(columns).lead, design.report(damaged, **more).lead
    assert partial.confusion == whole.confusion
    assert partial.metrics["accuracy"].value == pytest.approx(whole.metrics["accuracy"].value)
