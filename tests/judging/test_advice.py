"""The line that an inconclusive result advises settles it when it is pasted. All the data is synthetic."""

import numpy as np
import pytest
import yaml
from support.evidence import MARCH, RECALL, built, days, frame_of, table

pytestmark = pytest.mark.slow
WINDOW = {"date": "t", "window": MARCH}


def study(cases=3000):
    random = np.random.default_rng(0)
    actual = (random.random(cases) < 0.3).astype(int)
    score = 1 / (1 + np.exp(-4 * (random.normal(size=cases) + 4 * actual - 2)))
    columns = {
        "y": actual,
        "p": (score > 0.5).astype(int),
        "s": score,
        "g": random.choice(["a", "b"], cases),
        "c": random.integers(500, size=cases),
        "t": random.choice(list(map(str, days(1, 31))), cases),
    }
    return {name: column.astype(object) for name, column in columns.items()}, random.random(cases) < 0.3


def statuses_before_and_after(frame, requirement, keys):
    (result,) = built(frame, requirement, **keys).requirements
    for line in result.worst_case.to_assume:
        stated = yaml.safe_load(line.replace("…", keys.get("where", "")))
        requirement, keys = (
            (requirement | stated, keys) if "among" in stated else (requirement, keys | stated)
        )
    return result.status, built(frame, requirement, **keys).requirements[0].status


@pytest.mark.parametrize(
    ("lost", "keys", "more"),
    [
        ("y", {}, {}),
        ("p", {}, {}),
        ("yp", {}, {}),
        ("ys", {"probability": "s"}, {}),
        ("yg", {"slices": ["g"]}, {}),
        ("g", {"slices": ["g"]}, {"each": "g"}),
        ("g", {"where": "g = 'a'"}, {}),
        ("c", {"cluster": "c"}, {}),
        ("t", WINDOW, {}),
        ("t", WINDOW | {"where": "g = 'a' OR g = 'b'"}, {}),
    ],
)
def test_for_each_kind_of_gap(lost, keys, more):
    columns, rows = study()
    if lost in "gt":  # as errors, so few could hardly tip it
        columns["p"][rows & (np.arange(3000) % 20 == 0)] = 0
    frame = {name: np.where(rows & (name in lost), None, cells).tolist() for name, cells in columns.items()}
    frame["id"] = list(range(3000))
    (observed,) = built(frame, {"metric": "recall", "min": 0.9999} | more, **keys).requirements
    least = 0.9 if lost == "c" else observed.observed.low - 0.015
    requirement = {"metric": "recall", "min": least} | more
    assert statuses_before_and_after(frame, requirement, keys) == ("inconclusive", "met")


@pytest.mark.parametrize("name", ["t", "seen on", "end"])
@pytest.mark.parametrize("absent", [None, "NA"])
def test_for_any_name_and_spelling_of_a_missing_date(name, absent):
    rows = [cell for day in days(1, 31) for cell in table(20, 0, 0, 20, str(day))]
    frame = frame_of("y p n t", [*rows, (1, 0, 80, absent)])
    frame[name] = frame.pop("t")
    assert statuses_before_and_after(frame, RECALL, WINDOW | {"date": name}) == ("inconclusive", "met")


def test_no_line_is_advised_that_cannot_help():
    (result,) = built(frame_of("y p n", [*table(28, 1, 3, 50), (1, None, 2)]), RECALL).requirements
    assert (result.status, result.worst_case.gaps, result.worst_case.to_assume) == (
        "inconclusive",
        {"answer": 2},
        [],
    )
