"""Intervals of the figures that sum up a whole table: from each case's influence, or from draws."""

from dataclasses import dataclass

import numpy as np

from reportgen.compute.counts.count_table import CountTable
from reportgen.compute.inference.design_effects import ROUNDING
from reportgen.compute.inference.tails import TAIL, Z, seeded
from reportgen.compute.tally import Floats, Ints


@dataclass(frozen=True)
class Influence:
    """By class: a correct case adds `hit`; an error adds its class's `miss` and its answer's `alarm`."""

    hit: Floats
    miss: Floats
    alarm: Floats
    denominators: Floats  # of each class's rate
    bias: float = 0

    def of(self, actual: Ints, predicted: Ints) -> Floats:
        return np.where(actual == predicted, self.hit[actual], self.miss[actual] + self.alarm[predicted])


def _agreement(table: CountTable, name: str, value: float) -> Influence:
    support, answers = table.support / table.cases, table.answers / table.cases
    not_support, not_answers = ((table.cases - m) / table.cases for m in (table.support, table.answers))
    if name == "kappa":
        scale = (support * not_answers).sum()
        miss, alarm = -(1 - value) * answers / scale, -(1 - value) * support / scale
    else:
        truth_spread, answer_spread = (support * not_support).sum(), (answers * not_answers).sum()
        scale = np.sqrt(truth_spread * answer_spread)
        miss = value * support / truth_spread - answers / scale
        alarm = value * answers / answer_spread - support / scale
    mean = (table.correct / table.cases / scale) + (support * miss).sum() + (answers * alarm).sum()
    hit, miss, alarm = (x / table.cases for x in (1 / scale + miss + alarm - mean, miss - mean, alarm))
    return Influence(hit, miss, alarm, np.full_like(hit, table.cases))


def _average(table: CountTable, name: str, value: float, effect: float) -> Influence:
    measure, average = name.split("_")
    present = table.support > 0
    weights = table.support / table.cases if average == "weighted" else present / present.sum()
    # Each measure is hits over a margin; F1's is the mean of both margins.
    by_truth = {"recall": 1.0, "precision": 0.0, "f1": 0.5}[measure]
    size = by_truth * table.support + (1 - by_truth) * table.answers
    rate = table.hits / np.maximum(size, 0.5)
    # A class seen once shows no spread of its own, so its case is measured against the average.
    units = size / effect
    centre = np.where(units > 1 + ROUNDING, rate, value)
    step = 1 / effect / np.sqrt(np.maximum(units * (units - 1), 1))
    hit, miss, alarm = (1 - centre) * step, -centre * step * by_truth, -centre * step * (1 - by_truth)
    # A bias that is small in each class is the same in all, so many classes do not average it away.
    mix, bias = np.zeros_like(rate), 0.0
    if measure == "f1":  # concave in the counts; this is its jackknife bias
        bias -= (weights * centre * (1 - centre) * units / np.maximum((2 * units - 1) * (units - 1), 1)).sum()
    if average == "weighted":  # a case also adds to its class's weight, which so moves with the rate
        mix = (rate - value) * present / table.cases
        bias += effect * (table.hits * hit + (table.support - table.hits) * miss).sum() / table.cases
    return Influence(
        weights * hit + mix, weights * miss + mix, weights * alarm, np.maximum(size, effect), bias
    )


def influence(table: CountTable, name: str, value: float, effect: float = 1) -> Influence:
    """For mcc, kappa or an average such as f1_macro, whose estimate is `value`."""
    if name in ("mcc", "kappa"):
        return _agreement(table, name, value)
    return _average(table, name, value, effect)


def linear_limits(table: CountTable, name: str, value: float, effect: float) -> tuple[float, float]:
    """The delta method, with each side stretched as Wilson's is: by the case that would move it most."""
    moves = influence(table, name, value, effect)
    steps = moves.of(table.actual, table.predicted)
    variance = effect * (steps**2 * table.count).sum()
    seen = table.seen
    damping = moves.denominators / (moves.denominators + effect * Z**2)  # new cases dilute their own effect
    hit, miss, alarm = ((x * damping)[seen] for x in (moves.hit, moves.miss, moves.alarm))
    down, up = (
        stretch + np.sqrt(Z**2 * variance + stretch**2)
        for stretch in effect * Z**2 / 2 * np.maximum([-miss.min() - alarm.min(), hit.max()], 0)
    )
    return value - down - max(moves.bias, 0), value + up - min(moves.bias, 0)


DRAWS = 1_999
_RANK = round(TAIL * (DRAWS + 1))


def _figures(tables: Floats, present: Floats) -> dict[str, Floats]:
    """Every figure for each of many tables, indexed by actual, predicted and draw."""
    classes = np.arange(len(tables))
    tp = tables[classes, classes]
    tables[classes, classes] = 0
    fn, fp = tables.sum(1), tables.sum(0)
    support, answers = tp + fn, tp + fp
    # Sums of the other classes, since total minus own would cancel at extreme imbalance.
    others = 1 - np.eye(len(tables))
    not_support, not_answers = others @ support, others @ answers
    agreement = (tp * not_support - support * fp).sum(0)
    figures = {
        "mcc": agreement / np.sqrt((support * not_support).sum(0) * (answers * not_answers).sum(0)),
        "kappa": agreement / (support * not_answers).sum(0),
    }
    weights = support * present[:, None]
    weights /= weights.sum(0)
    for name, rates in (
        ("recall", tp / support),
        ("precision", tp / answers),
        ("f1", 2 * tp / (support + answers)),
    ):
        figures[f"{name}_macro"] = present @ rates / present.sum()
        figures[f"{name}_weighted"] = (weights * rates).sum(0)
    return figures


def dirichlet_limits(table: CountTable, names: list[str], effect: float) -> dict[str, tuple[float, float]]:
    seen = table.seen
    shapes = np.full((len(seen), len(seen)), 2 / len(seen) ** 2)
    shapes[np.searchsorted(seen, table.actual), np.searchsorted(seen, table.predicted)] += (
        table.count / effect
    )
    random = seeded()
    tables = np.array([[random.standard_gamma(shape, DRAWS) for shape in row] for row in shapes.tolist()])
    figures = _figures(tables, (table.support[seen] > 0).astype(float))
    ordered = np.sort([figures[name] for name in names])
    return dict(zip(names, map(tuple, ordered[:, [_RANK - 1, -_RANK]].tolist()), strict=True))
