"""Two sets of answers to the same cases. Only the cases on which they disagree carry evidence."""

from dataclasses import replace as with_fields
from math import sqrt
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.compute.counts.count_table import tabulate
from reportgen.compute.inference.intervals import clamped
from reportgen.compute.inference.tails import binomial_tails
from reportgen.compute.tally import Cells, Flags, Ints, Settings
from reportgen.report.evaluation import Direction
from reportgen.report.parts import Comparison
from reportgen.report.record import Level, Metric, Reason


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


def paired_gain(
    wins: int, losses: int, cases: int, effect: float, level: Level, candidates: int = 1
) -> Metric:
    """(wins - losses) / cases with Tango's interval, on effective counts.

    A rival picked as the best of several `candidates` may owe that to luck: the upper limit allows for it.
    """
    won, lost, total = wins / effect, losses / effect, cases / effect
    high = -_tango_low(lost, won, total, level.z_of(candidates))
    return clamped((wins - losses) / cases, _tango_low(won, lost, total, level.z), high, -1)


def direction(p_better: float, p_worse: float, level: Level) -> Direction:
    return "higher" if p_better <= level.tail else "lower" if p_worse <= level.tail else "not_distinguishable"


class _Contest(NamedTuple):
    wins: int
    losses: int
    gain: Metric
    p: float | None  # McNemar's exact test, two-sided
    direction: Direction


def _contest(
    cells: Cells, rival_predicted: Ints, among: Flags, reason: Reason, settings: Settings
) -> _Contest:
    # A table of who is right: the model in place of the truth, the rival in place of the answer.
    ours, theirs = (
        (answers == cells.actual).astype(np.int64) for answers in (cells.predicted, rival_predicted)
    )
    table = tabulate(
        with_fields(cells.only(among), actual=ours, predicted=theirs),
        Settings(("wrong", "right"), level=settings.level),
    )
    if not table.total:
        return _Contest(0, 0, Metric(None, reason=reason), None, "not_distinguishable")
    wins, losses = map(int, table.counts(1)[1:3])
    effect = table.mean_effect((table.actual - table.predicted).astype(float))
    tails = binomial_tails(wins / effect, losses / effect)
    gain = paired_gain(wins, losses, table.total, effect, settings.level)
    won, lost = (int(table.count[table.actual - table.predicted == side].sum()) for side in (1, -1))
    return _Contest(won, lost, gain, min(1.0, 2 * min(tails)), direction(*tails, settings.level))


def compare_answers(cells: Cells, rival_predicted: Ints, settings: Settings) -> Comparison:
    """The model minus a challenger, with McNemar's exact test on who is right."""
    overall = _contest(cells, rival_predicted, cells.count > 0, "no_cases", settings)
    comparison = Comparison(
        overall.p, overall.direction, overall.wins, overall.losses, {"accuracy": overall.gain}
    )
    if settings.positive is None:
        return comparison
    positive = cells.actual == settings.positive
    recall = _contest(cells, rival_predicted, positive, "class_absent", settings)
    specificity = _contest(cells, rival_predicted, ~positive, "no_other_class", settings)
    return replace(
        comparison,
        differences=comparison.differences | {"recall": recall.gain, "specificity": specificity.gain},
        p_recall=recall.p,
        p_specificity=specificity.p,
    )
