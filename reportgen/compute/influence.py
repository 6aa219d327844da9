"""How far one case moves each figure that sums up a whole table. Variances follow from it in one pass."""

from dataclasses import dataclass

import numpy as np

from reportgen.compute.counts import CountTable
from reportgen.compute.design import ROUNDING
from reportgen.compute.tails import Z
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
