"""What other thresholds would do on the same cases."""

from decimal import ROUND_FLOOR, Decimal
from math import isinf

import numpy as np
from msgspec.structs import replace

from reportgen.compute.counts.costs import error_weights
from reportgen.compute.scores.ranking import Ranking
from reportgen.compute.tally import Floats, Settings
from reportgen.metrics import formulas
from reportgen.metrics.kinds import ClassShare, Counts, Steps, defined
from reportgen.metrics.of_counts import OF_COUNTS
from reportgen.report.dataset_result import ExpectedCosts
from reportgen.report.record import Metric
from reportgen.report.scores import Basis, Threshold

GOOD_AUC = 0.75
CLEAR_GAIN = 0.05  # in balanced accuracy and in F1
CLEAR_SAVING = 0.2  # of today's cost


def best_steps(steps: Steps, ranking: Ranking, settings: Settings) -> dict[Basis, int]:
    """The best step by each aim; among equals the highest, which raises the fewest alarms."""
    positives, negatives = ranking.positives.cases, ranking.negatives.cases
    counts = Counts._make([steps.tp, positives - steps.tp, steps.fp, negatives - steps.fp, True])
    merits: dict[Basis, Floats] = {
        "f1": formulas(ClassShare)["f1"].by_class(counts),
        "balanced_accuracy": steps.tp * negatives
        - steps.fp * positives,  # rises with it, and keeps its ties exact
    }
    if weights := error_weights(settings, positives, negatives):
        merits["cost"] = steps.tp * weights[0] - steps.fp * weights[1]
    return {basis: len(merit) - 1 - int(merit[::-1].argmax()) for basis, merit in merits.items()}


def chosen_thresholds(
    outline: Steps, ranking: Ranking, settings: Settings, *, falling: bool
) -> list[Threshold]:
    rows = []
    for basis, at in best_steps(outline, ranking, settings).items():
        score, tp, fp = float(outline.score[at]), int(outline.tp[at]), int(outline.fp[at])
        threshold = _between(ranking.highest_below(score), score, falling) if tp else None
        counts = tp, fp, ranking.positives.cases - tp, ranking.negatives.cases - fp
        row = threshold_row(basis, threshold, counts, settings)
        rows.append(replace(row, approximate=ranking.unmixed is not None))
    return rows


def _between(negative: float, positive: float, falling: bool) -> float:
    """On the user's scale, where a score at the threshold goes with those above it."""
    if not falling:
        return shortest_decimal(negative, positive)
    return shortest_decimal(-positive, abs(positive) - positive + 1 if isinf(negative) else -negative)


def shortest_decimal(above: float, up_to: float) -> float:
    """The number of fewest digits that is greater than `above` and at most `up_to`."""
    if above < 0 <= up_to:
        return 0.0
    exact = Decimal(repr(up_to))
    units = (Decimal(1).scaleb(exact.adjusted() - digit) for digit in range(17))
    shortened = (float(exact.quantize(unit, ROUND_FLOOR)) for unit in units)
    return next((number for number in shortened if number > above), up_to)


def threshold_row(
    basis: Basis, threshold: float | None, counts: tuple[int, int, int, int], settings: Settings
) -> Threshold:
    tp, fp, fn, tn = counts
    table = Counts._make([*np.array([[tn, tp], [fp, fn], [fn, fp], [tp, tn]], float), np.ones(2, bool)])
    metrics = {
        name: defined(metric.of(table, 1)) for name, metric in OF_COUNTS.items() if metric.at_thresholds
    }
    weights = error_weights(settings, tp + fn, fp + tn)
    cost = (fn * weights[0] + fp * weights[1]) / sum(counts) if weights else None
    return Threshold(basis, threshold, tp, fp, fn, tn, metrics, cost)


def clearly_better(
    rows: list[Threshold], metrics: dict[str, Metric], costs: ExpectedCosts | None
) -> Basis | None:
    """The chosen threshold that beats the first row by a margin and beyond its interval, if ranks are good.

    Declared costs decide. Without them it must gain on both aims, or today's is just another trade-off.
    """
    current, *chosen = rows
    if (metrics["auc"].low or 0) < GOOD_AUC:
        return None
    if costs:
        limit = min(costs.model.low or 0, (1 - CLEAR_SAVING) * (current.cost or 0))
        return "cost" if (chosen[-1].cost or 0) < limit else None
    for row in chosen:
        gains = [(row.metrics[aim] or 0) - (current.metrics[aim] or 0) for aim in ("f1", "balanced_accuracy")]
        beyond_chance = (row.metrics[row.basis] or 0) > (metrics[row.basis].high or 1)
        if min(gains) >= CLEAR_GAIN and beyond_chance:
            return row.basis
    return None
