"""Two sets of answers to the same cases. Only the cases on which they disagree carry evidence."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from reportgen.compute.arrays import Flags
from reportgen.compute.counts import tabulate
from reportgen.compute.intervals import holding
from reportgen.compute.tails import TAIL, Z, binomial_tails, normal_quantile
from reportgen.compute.tally import Cells, Ints, Settings
from reportgen.report.evaluation import Direction
from reportgen.report.metrics import Metric, Reason
from reportgen.report.parts import Comparison


def _tango_low(wins: float, losses: float, cases: float, z: float) -> float:
    """The smallest difference that Tango's score test accepts, by bisection."""
    high = (wins - losses) / cases
    low = max(-1.0, high - (z * z + 1) * (sqrt(wins + losses) + 4) / cases)
    for _ in range(40):
        gain = (low + high) / 2
        linear = (2 * cases - wins + losses) * gain - wins - losses
        root = sqrt(max(0.0, linear * linear + 8 * cases * losses * gain * (1 - gain)))
        variance = (root - linear) / 2 + cases * gain * (1 - gain)
        if (wins - losses - cases * gain) ** 2 > z * z * variance:
            low = gain
        else:
            high = gain
    return low


def paired_gain(wins: int, losses: int, cases: int, effect: float, candidates: int = 1) -> Metric:
    """(wins - losses) / cases with Tango's interval, on effective counts.

    A rival picked as the best of several `candidates` may owe that to luck: the upper limit allows for it.
    """
    won, lost, total = wins / effect, losses / effect, cases / effect
    high = -_tango_low(lost, won, total, normal_quantile(1 - TAIL / candidates))
    return holding((wins - losses) / cases, _tango_low(won, lost, total, Z), high, -1)


def direction(p_better: float, p_worse: float) -> Direction:
    return "higher" if p_better <= TAIL else "lower" if p_worse <= TAIL else "not_distinguishable"


class _Contest(NamedTuple):
    wins: int
    losses: int
    effect: float
    gain: Metric


def _contest(cells: Cells, rival_predicted: Ints, among: Flags, reason: Reason) -> _Contest:
    # A table of who is right: the model in place of the truth, the rival in place of the answer.
    ours, theirs = (
        (answers == cells.actual).astype(np.int64) for answers in (cells.predicted, rival_predicted)
    )
    table = tabulate(Cells(ours, theirs, cells.count * among, cells.cluster), 2)
    _, losses, wins, _ = table.binary(1)
    effect = table.mean_effect((table.actual - table.predicted).astype(float))
    gain = paired_gain(wins, losses, table.cases, effect) if table.cases else Metric(None, reason=reason)
    return _Contest(wins, losses, effect, gain)


def compare_answers(cells: Cells, rival_predicted: Ints, settings: Settings) -> Comparison:
    """The model minus a challenger, with McNemar's exact test on who is right."""
    wins, losses, effect, gain = _contest(cells, rival_predicted, cells.count > 0, "no_cases")
    differences = {"accuracy": gain}
    if settings.positive is not None:
        positive = cells.actual == settings.positive
        differences["recall"] = _contest(cells, rival_predicted, positive, "class_absent").gain
        differences["specificity"] = _contest(cells, rival_predicted, ~positive, "no_other_class").gain
    p_better, p_worse = binomial_tails(wins / effect, losses / effect)
    p_accuracy = None if gain.value is None else min(1.0, 2 * min(p_better, p_worse))
    return Comparison(p_accuracy, direction(p_better, p_worse), wins, losses, differences)
