"""How some cases are shared out among bins, and how many independent cases that is worth."""

from typing import NamedTuple

import numpy as np

from reportgen.compute.arrays import compact
from reportgen.compute.inference.intervals import clamped, squared_distance
from reportgen.compute.tally import Cells, Floats, Ints
from reportgen.report.record import Level, Metric


class Distribution(NamedTuple):
    shares: Floats
    size: float  # effective


def distribution(cells: Cells, bins: Ints, size: int) -> Distribution:
    """`bins` has one entry a cell."""
    masses, cases = np.bincount(bins, cells.mass, size), float(cells.count.sum())
    shares = masses / masses.sum()
    if cells.cluster is not None:
        pairs, pair = compact(cells.cluster * size + bins)
        (_, cluster), bins = compact(pairs // size), pairs % size
        own = np.bincount(pair, cells.mass)
        totals = np.bincount(cluster, own)
        squares, products, overall = own**2, own * totals[cluster], float(totals @ totals)
    else:
        squares = products = cells.mass * cells.unit.astype(float)
        overall = float(squares.sum())
    unclustered = min(float(masses.sum()) ** 2 / overall, cases)  # as if each cluster lay in one bin
    if (freedom := int(np.count_nonzero(shares)) - 1) == 0:
        return Distribution(shares, unclustered)
    # Rao and Scott's mean design effect: the variances of the shares, each over its share.
    spread = (
        np.bincount(bins, squares, size)
        - 2 * shares * np.bincount(bins, products, size)
        + shares**2 * overall
    )
    noise = float((spread[shares > 0] / shares[shares > 0]).sum() / masses.sum() ** 2)
    if cells.cluster is not None:
        noise *= len(totals) / max(len(totals) - 1, 1)
    return Distribution(shares, max(min(freedom / noise, cases), 1) if noise > 0 else unclustered)


def stability_terms(reference: Distribution, own: Distribution) -> tuple[Floats, Floats, Floats]:
    """Each bin's part of the index, and its two shares. An empty bin is taken to hold half a case."""
    a, b = (
        np.where(this.shares > 0, this.shares, np.minimum(0.5 / this.size, other.shares)).clip(1e-300)
        for this, other in ((reference, own), (own, reference))
    )
    return (b - a) * np.log(b / a), a, b


def stability_index(reference: Distribution, own: Distribution, level: Level) -> tuple[Metric, float]:
    """And what sampling alone would give."""
    terms, a, b = stability_terms(reference, own)
    unit, variance = 1 / reference.size + 1 / own.size, 0.0
    for this, other, size in ((a, b, reference.size), (b, a, own.size)):
        moves = np.log(this / other) + 1 - other / this
        variance += float(this @ (moves - this @ moves) ** 2) / size
    noise = max(int(np.count_nonzero(reference.shares + own.shares)) - 1, 0) * unit
    return squared_distance(float(terms.sum()), variance, noise, unit, level.z), noise


def concentration(own: Distribution, level: Level) -> Metric:
    """Herfindahl's index: the sum of the squared shares."""
    shares, even = own.shares, 1 / int(np.count_nonzero(own.shares))
    index = float(shares @ shares)
    variance = 4 * float(shares @ (shares - index) ** 2) / own.size
    beyond = squared_distance(
        max(index - even, 0), variance, (1 - index) / own.size, even / own.size, level.z
    )
    return clamped(index, even + (beyond.low or 0), even + (beyond.high or 0))
