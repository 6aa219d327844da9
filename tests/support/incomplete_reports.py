"""Seeded reports on synthetic rows, with cells emptied at random in every kind of column."""

from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import expit, softmax
from support.gallery import report_of

from reportgen.render.view import View
from reportgen.report import Report

SEEDS = range(24)
KINDS = ("answers", "scores", "no cut-off", "three classes")
ASSUMPTIONS = (None, "random", {"depends_on": ["site"]}, None, "on the output")


class Study(NamedTuple):
    rows: dict[str, list]  # of the lead dataset, with None in the empty cells
    dataset: dict  # its config
    report: Report


def in_language(report, language):
    return View(replace(report, document=replace(report.document, language=language)))


def emptied(values, is_empty):
    return [None if empty else value for value, empty in zip(values.tolist(), is_empty, strict=True)]


def _rows(random, cases, classes):
    truth = random.choice(classes, cases, p=[0.7, 0.3] if classes == 2 else [0.5, 0.3, 0.2])
    logits, rival = (2.5 * np.eye(classes)[truth] + random.normal(0, 1.2, (cases, classes)) for _ in range(2))
    risk = expit(logits[:, 1] - logits[:, 0] - 0.5)
    answer = (risk >= 0.5) * 1 if classes == 2 else logits.argmax(axis=1)
    complete = {
        "p": np.where(random.random(cases) < random.choice([0, 0.05]), "unsure", answer.astype(str)),
        "s": risk,
        "rival": rival.argmax(axis=1).astype(str),
        "rival_s": expit(rival[:, 1] - rival[:, 0]),
        "site": random.choice(["north", "south", "east"], cases),
        "grade": np.array(list("ABCD"))[np.digitize(risk, [0.05, 0.3, 0.7])],
        "day": (np.datetime64("2026-01-01") + random.integers(100, size=cases)).astype(str),
        "patient": random.integers(cases // 2, size=cases),
        "age": random.integers(10, 90, cases),
    }
    shares = {name: random.choice([0, 0, 0.02, 0.3]) for name in complete}
    shares[random.choice(["site", "grade", "rival", "rival_s", *["none"] * 12])] = 1
    rows = {name: emptied(values, random.random(cases) < shares[name]) for name, values in complete.items()}
    unscored = random.random(cases) < shares["s"]
    rows |= {f"s{at}": emptied(column, unscored) for at, column in enumerate(softmax(logits, axis=1).T)}
    chances = [0, 0.02, 0.02, 0.4, 0.4, 0.9, 0.8 * (answer == 0), answer == 0]
    chances += [complete["site"] == "east", complete["day"] >= "2026-03", complete["grade"] == "D"]
    rows["y"] = emptied(truth.astype(str), random.random(cases) < chances[random.integers(len(chances))])
    return rows | {"w": random.choice([1, 3], cases).tolist(), "case": list(range(cases))}


def _dataset(random, kind, assumption):
    dataset = {"actual": "y", "missing": "exclude", "slices": ["site"]}
    if kind == "no cut-off":
        dataset |= {"probability": "s", "grades": "grade"}
    else:
        dataset |= {"predicted": "p", "no_answer": ["unsure"]}
    if kind == "scores":
        dataset |= {"probability": "s", "grades": "grade"}
    if assumption == "on the output":
        assumption = {"depends_on": ["s" if kind == "no cut-off" else "p"]}
    rival = {"probability": "rival_s"} if kind == "no cut-off" else {"predicted": "rival"}
    options = [
        (0.5, {"challengers": {"rival": rival}}),
        (0.4, {"missing_group": "random"}),
        (0.4, {"date": "day", "period": "month"}),
        (0.2, {"date": "day", "window": {"from": "2026-01-01", "to": "2026-03-31"}}),
        (0.3, {"cluster": "patient"}),
        (0.2, {"where": "age >= 18"}),
        (0.2, {"weight": "w"}),
        (0.5 * (kind == "three classes"), {"probabilities": {at: f"s{at}" for at in range(3)}}),
    ]
    for chance, keys in options:
        if random.random() < chance:
            dataset |= keys
    return dataset | ({"missing_truth": assumption} if assumption else {})


def _requirements(random, kind, dataset):
    main = {"no cut-off": "auc", "three classes": "accuracy"}.get(kind, "recall")
    goals = [{"metric": main, "min": float(random.choice([0.6, 0.75, 0.97]))}]
    goals += [{"metric": main, "min": 0.5, "each": "site"}]
    if kind != "no cut-off":
        goals += [{"metric": "balanced_accuracy", "min": 0.6}, {"metric": "accuracy", "beats": "baseline"}]
    if "challengers" in dataset:
        goals += [{"metric": main, "beats": "rival", "margin": 0.15}]
    if "grades" in dataset:
        goals += [{"metric": "jeffreys_p", "min": 0.01}, {"metric": "concentration", "max": 0.6}]
        goals += [{"metric": "observed_expected", "min": 0.5, "max": 1.5}]
    chosen = [goal for goal in goals if random.random() < 0.45]
    return [goal | {"among": "answered"} if random.random() < 0.3 else goal for goal in chosen]


@cache
def random_study(seed):
    """Any 20 seeds in a row give each kind of model with each assumption on the missing truths."""
    random, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    classes = 3 if kind == "three classes" else 2
    rows = _rows(random, random.choice([60, 400, 1500]), classes)
    dataset = _dataset(random, kind, ASSUMPTIONS[seed % len(ASSUMPTIONS)])
    config = {"classes": list(range(classes)), "datasets": {"d": dataset}}
    config |= {"requirements": _requirements(random, kind, dataset)}
    frames = {"d": rows}
    if classes == 2:
        config |= {"positive": 1}
    if "probability" in dataset and random.random() < 0.4:
        config |= {"decision_thresholds": [0.2]}
    if random.random() < 0.4:
        frames["later"] = _rows(random, 200, classes)
        config["datasets"]["later"] = dataset
        if random.random() < 0.5:  # its truths are all still to come
            frames["later"]["y"] = [None] * 200
            needs_truth = ("actual", "missing_truth", "challengers")
            config["datasets"]["later"] = {key: dataset[key] for key in dataset if key not in needs_truth}
    return Study(rows, dataset, report_of(config, **frames))
