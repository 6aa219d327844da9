"""How far one case moves each figure that sums up a whole table. Variances follow from it in one pass."""

from dataclasses import dataclass

import numpy as np

from reportgen.compute.counts import CountTable
from reportgen.compute.tails import Z
from reportgen.compute.tally import Floats, Ints


@dataclass(frozen=True)
class Influence:
    """By class: a correct case adds `hit`; an error adds its class's `miss` and its answer's `alarm`."""

    hit: Floats
    miss: Floats
    alarm: Floats
    # The share of that which further cases would still have, as they enlarge their own denominator.
    damping: Floats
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
    return Influence(hit, miss, alarm, np.ones_like(hit))


def _average(table: CountTable, name: str, value: float) -> Influence:
    measure, average = name.split("_")
    present = table.support > 0
    weights = table.support / table.cases if average == "weighted" else present / present.sum()
    # Each measure is hits over a margin; F1's is the mean of both margins.
    by_truth = {"recall": 1.0, "precision": 0.0, "f1": 0.5}[measure]
    size = by_truth * table.support + (1 - by_truth) * table.answers
    rate = table.hits / np.maximum(size, 0.5)
    # A class seen once shows no spread of its own, so its case is measured against the average.
    centre = np.where(size > 1, rate, value)
    step = weights / np.sqrt(np.maximum(size * (size - 1), 1))
    mix = (rate - value) * present / table.cases if average == "weighted" else 0
    bias = 0.0
    if measure == "f1":  # concave in the counts, so it runs low in every small class alike (jackknife)
        bias = -(weights * centre * (1 - centre) * size / np.maximum((2 * size - 1) * (size - 1), 1)).sum()
    miss, alarm = -centre * step * by_truth + mix, -centre * step * (1 - by_truth)
    return Influence((1 - centre) * step + mix, miss, alarm, np.maximum(size, 1) / (size + Z**2), float(bias))


def influence(table: CountTable, name: str, value: float) -> Influence:
    """For mcc, kappa or an average such as f1_macro, whose estimate is `value`."""
    return (_agreement if name in ("mcc", "kappa") else _average)(table, name, value)


def linear_limits(table: CountTable, value: float, moves: Influence, effect: float) -> tuple[float, float]:
    """The delta method, with each side stretched as Wilson's is: by the case that would move it most."""
    steps = moves.of(table.actual, table.predicted)
    variance = effect * (steps**2 * table.count).sum()
    seen = table.seen
    hit, miss, alarm = ((x * moves.damping)[seen] for x in (moves.hit, moves.miss, moves.alarm))
    down, up = (
        stretch + np.sqrt(Z**2 * variance + stretch**2)
        for stretch in effect * Z**2 / 2 * np.maximum([-miss.min() - alarm.min(), hit.max()], 0)
    )
    return value - down, value + up - moves.bias
