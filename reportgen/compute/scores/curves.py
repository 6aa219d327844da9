"""ROC and precision-recall curves, thinned for drawing, and the histogram of scores."""

import heapq
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np

from reportgen.compute.scores.published_cuts import CaseOrder, PublishedCuts
from reportgen.compute.scores.ranking import Ranking, Side
from reportgen.compute.tally import Floats
from reportgen.report.scores import Histogram, Point

MAX_POINTS = 100
_GRID = 1000  # positions along an axis that a drawing can tell apart
_GROWTH = 200  # a step of a curve may hold one in this many of the cases between it and the nearer end
_MAX_BINS = 25


def outline(ranking: Ranking, order: CaseOrder, cuts: PublishedCuts) -> Floats | None:
    """Gives the positives and the negatives above each cut of the curves, from the top down.

    The cuts are the published ones, and a grid between them in which the truths have no say. If too few
    cases leave no cut, there is no curve: a straight line would read as chance.
    """
    from_end = [0]
    while 2 * from_end[-1] < cuts.cases:
        from_end.append(from_end[-1] + max(cuts.min_group, from_end[-1] // _GROWTH))
    grid = np.array([*cuts.positions, *from_end, *(cuts.cases - cases for cases in from_end)])
    scores = order.scores_from(np.unique(grid.clip(0, cuts.cases)))
    before = order.scores_before(scores)
    # A large tie is a step by itself, so it is cut below as well as above.
    is_large = order.below(scores) - order.below(before) >= cuts.min_group
    scores = np.unique(np.append(scores, before[is_large]))[::-1]
    kept = [
        score
        for score, position in zip(scores.tolist(), order.below(scores).tolist(), strict=True)
        if 0 < position < cuts.cases and cuts.add(position)
    ]
    if not kept and order.scores_from(np.array([1]))[0] < np.inf:
        return None
    edges = np.array([np.inf, *kept, -np.inf])
    sides = ranking.positives, ranking.negatives
    return np.array(
        [side.cases - side.cases_before(side.values.searchsorted(edges)) for side in sides], float
    )


def roc(above: Floats) -> list[Point]:
    """The cases between two cuts make a slope, as ties do."""
    tp, fp = above
    return _thinned(fp / fp[-1], tp / tp[-1])


def precision_recall(above: Floats) -> list[Point]:
    """A staircase, whose area is the average precision if the cases between two cuts are taken as tied."""
    tp, fp = above
    rises = np.flatnonzero(np.diff(tp)) + 1
    recall = np.ravel([tp[rises - 1], tp[rises]], order="F") / tp[-1]
    return _thinned(recall, np.repeat(tp[rises] / (tp + fp)[rises], 2))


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


def histogram(ranking: Ranking, order: CaseOrder, cuts: PublishedCuts, *, falling: bool) -> Histogram:
    """Bars are on the user's scale, and of one width but where an edge would lie too near another cut."""
    if falling:
        ranking = Ranking(ranking.positives.mirrored(), ranking.negatives.mirrored(), None)
    sides = [side for side in (ranking.positives, ranking.negatives) if side.cases]
    edges = _round_edges(*_usual_range(sides)) if sides else [0.0, 1.0]
    inner = np.array(edges[1:-1])
    positions = order.below(np.nextafter(-inner, np.inf) if falling else inner).tolist()
    edges[1:-1] = [edge for edge, at in zip(edges[1:-1], positions, strict=True) if cuts.add(at)]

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
