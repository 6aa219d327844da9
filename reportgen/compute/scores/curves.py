"""ROC and precision-recall curves, thinned for drawing, and the histogram of scores."""

import heapq
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np
from numpy.typing import NDArray

from reportgen.compute.arrays import run_starts
from reportgen.compute.scores.ranking import Ranking, Side
from reportgen.compute.tally import Floats
from reportgen.metrics.kinds import Steps
from reportgen.report.scores import Histogram, Point

MAX_POINTS = 100
_GRID = 1000  # positions along an axis that a drawing can tell apart
_MAX_BINS = 25


def visible(steps: Steps, ranking: Ranking) -> NDArray[np.bool_]:
    """The steps on either side of a move that a drawing could show."""
    rates = (
        steps.tp / ranking.positives.cases,
        steps.fp / ranking.negatives.cases,
        steps.tp / np.maximum(steps.tp + steps.fp, 1),
    )
    keep = np.zeros(len(steps.score), dtype=bool)
    for rate in rates:
        starts = run_starts((rate * _GRID).astype(np.int32))
        keep[starts] = keep[starts - 1] = True
    return keep


def roc(outline: Steps, positives: int, negatives: int) -> list[Point]:
    """Ties make a slope, so the area under the line is the AUC."""
    false_alarms = np.ravel([outline.fp, outline.fp - outline.tied], order="F") / negatives
    recall = np.ravel([outline.tp, outline.tp - outline.positives], order="F") / positives
    return _thinned(np.append(false_alarms[::-1], 1), np.append(recall[::-1], 1))


def precision_recall(outline: Steps, positives: int) -> list[Point]:
    """A staircase, so the area under the line is the average precision."""
    steps = outline.take(outline.positives > 0)
    recall = np.ravel([steps.tp, steps.tp - steps.positives], order="F") / positives
    return _thinned(recall[::-1], np.repeat(steps.tp / (steps.tp + steps.fp), 2)[::-1])


def _thinned(x: Floats, y: Floats) -> list[Point]:
    """Douglas-Peucker: add the point furthest from the line so far, until none is visibly off it."""
    points = x + 1j * y
    kept = [0, len(points) - 1]
    pending: list[tuple[float, int, int, int]] = []

    def consider(first: int, last: int) -> None:
        offsets, chord = points[first:last] - points[first], points.item(last) - points.item(first)
        along = (offsets * chord.conjugate()).real / (abs(chord) ** 2 or 1)
        distances = np.abs(offsets - np.minimum(np.maximum(along, 0), 1) * chord)  # clip is slower
        furthest = int(distances.argmax())
        if (distance := distances.item(furthest)) > 0.5 / _GRID:
            heapq.heappush(pending, (-distance, first, first + furthest, last))

    consider(*kept)
    while pending and len(kept) < MAX_POINTS:
        _, first, furthest, last = heapq.heappop(pending)
        kept.append(furthest)
        consider(first, furthest)
        consider(furthest, last)
    return [(round(point.real, 4), round(point.imag, 4)) for point in points[sorted(kept)].tolist()]


def histogram(ranking: Ranking) -> Histogram:
    sides = [side for side in (ranking.positives, ranking.negatives) if side.cases]
    edges = _round_edges(*_usual_range(sides)) if sides else [0.0, 1.0]

    def counts(side: Side) -> list[int | float]:
        below = side.cases_up_to(np.array(edges))[0][1:-1]
        return list(map(int, np.diff([0, *below, side.cases])))

    return Histogram(
        edges,
        counts(ranking.positives),
        counts(ranking.negatives),
        open_below=any(side.values[0] < edges[0] for side in sides),
        open_above=any(side.values[-1] > edges[-1] for side in sides),
    )


def _usual_range(sides: list[Side]) -> tuple[float, float]:
    """From the lowest score to the highest, without outliers that would squeeze the rest into one bar."""
    tails = [(side, (side.cases + 8) // 10 if side.cases > 2 else 0) for side in sides]
    low = min(side.score_of(tail) for side, tail in tails)
    high = max(side.score_of(side.cases - 1 - tail) for side, tail in tails)
    reach = 2 * (high - low) or np.inf
    inside = [
        side.values[side.values.searchsorted(low - reach) : side.values.searchsorted(high + reach, "right")]
        for side in sides
    ]
    return min(float(values[0]) for values in inside), max(float(values[-1]) for values in inside)


def _round_edges(lowest: float, highest: float) -> list[float]:
    """Multiples of 1, 2, 2.5 or 5 times a power of ten, in decimals so that 0.15 is the 0.15 of the data."""
    low, high = Decimal(repr(lowest)), Decimal(repr(highest))
    if low == high:
        low, high = min(low, Decimal(0)), max(high, Decimal(1))
    finest = (high - low) / (_MAX_BINS - 1)
    widths = (Decimal(factor).scaleb(finest.adjusted()) for factor in ("1", "2", "2.5", "5", "10"))
    width = next(width for width in widths if width >= finest)
    first, last = (low / width).to_integral(ROUND_FLOOR), (high / width).to_integral(ROUND_CEILING)
    edges = [float(multiple * width) for multiple in range(int(first), int(last) + 1)]
    return sorted(set(np.clip(edges, -sys.float_info.max, sys.float_info.max).tolist()))
