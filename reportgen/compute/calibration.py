"""Do cases that were given a probability turn out positive that often?"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import fsum, log

import numpy as np

from reportgen.compute.counts import tabulate
from reportgen.compute.estimates import Estimate, Sample
from reportgen.compute.intervals import proportions
from reportgen.compute.ranking import Ranking
from reportgen.compute.score_rows import ScoreRows
from reportgen.compute.tails import TAIL, binomial_tails
from reportgen.compute.tally import Cells, Floats, Settings
from reportgen.report.metrics import Metric
from reportgen.report.scores import Calibration, ReliabilityBin

MIN_BIN = 10  # cases
MIN_EXPECTED = 5  # cases of the rarer outcome, in the narrow bins near 0 and 1
MARGIN = 0.1  # of the cases of the class, or of the rest if they are fewer
_NARROW = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.02, 0.05)
_TENTHS = tuple(tenth / 10 for tenth in range(1, 10))
_EDGES = np.array([*_NARROW, *_TENTHS, *(round(1 - edge, 4) for edge in reversed(_NARROW)), np.inf])


@dataclass(frozen=True)
class Reliability:
    """One class against the rest, bin by bin."""

    cases: Floats
    observed: Floats
    expected: Floats
    effects: Floats  # of clustering
    overall_effect: float  # on all bins together

    def bins(self, settings: Settings) -> list[ReliabilityBin]:
        counts = self.observed.astype(np.int64), self.cases.astype(np.int64)
        rates = proportions(*counts, self.effects, settings, ["no_cases"] * len(self.cases))
        return list(map(ReliabilityBin, (self.expected / self.cases).tolist(), rates))

    def is_off(self, level: float) -> bool:
        """The bins that differ from their probabilities at this level are, together, off by the margin."""
        excess = self.observed - self.expected
        in_all = self.cases.sum(), self.observed.sum(), self.expected.sum(), self.overall_effect
        p_values = map(_p_value, self.cases, self.observed, self.expected, self.effects)
        level /= len(self.cases) + 1
        off = max(
            np.abs(excess)[np.array(list(p_values)) <= level].sum(),
            abs(excess.sum()) if _p_value(*in_all) <= level else 0,
        )
        return bool(off > MARGIN * min(self.observed.sum(), (self.cases - self.observed).sum()))


def _p_value(cases: float, observed: float, expected: float, effect: float) -> float:
    """The smaller binomial tail. Unequal probabilities vary less than their mean, so it errs high."""
    return min(binomial_tails(observed / effect, (cases - observed) / effect, min(expected / cases, 1)))


def reliability(ranking: Ranking, column: ScoreRows, sample: Sample, key: int) -> Reliability:
    """Bins are tenths, and finer towards 0 and 1 as far as the data allow. The truth has no say in them."""
    counts, sums = [], np.zeros(len(_EDGES))
    for side in (ranking.positives, ranking.negatives):
        bounds = np.append(0, side.values.searchsorted(_EDGES))
        counts.append(np.diff(side.cases_before(bounds)).astype(np.float64))
        sums += [side.total(start, stop) for start, stop in pairwise(bounds)]
    cases = counts[0] + counts[1]
    starts = _bin_starts(cases, sums)
    effects, overall = np.ones(len(starts)), 1.0
    if sample.table.design:
        overall = sample.table.rate(sample.table.actual == key).effect
        effects = _bin_effects(_EDGES[np.array(starts[1:], np.int64) - 1], column, sample.cells, key)
    cases, observed, expected = np.add.reduceat([cases, counts[0], sums], starts, axis=1)
    return Reliability(cases, observed, expected, effects, overall)


def _bin_effects(edges: Floats, column: ScoreRows, cells: Cells, key: int) -> Floats:
    """The design effect on each bin's share of the class."""
    assert cells.cluster is not None
    bins = np.zeros(len(column.values), np.int8)
    for edge in edges:  # quicker than a search among so few
        bins += column.values >= edge
    truth, cluster = (np.repeat(each, column.sizes) for each in (cells.actual == key, cells.cluster))
    effects = []
    for number in range(len(edges) + 1):
        rows = np.flatnonzero(bins == number)
        weights = np.ones_like(rows) if column.weights is None else column.weights[rows]
        table = tabulate(Cells(truth[rows].astype(np.int64), np.zeros_like(rows), weights, cluster[rows]), 2)
        effects.append(table.rate(table.actual == 1).effect)
    return np.array(effects)


def _bin_starts(cases: Floats, expected: Floats) -> list[int]:
    """Join neighbouring bins until each can say something."""
    starts = [0]
    for stop, edge in enumerate(_EDGES[:-1], 1):
        size, due = cases[starts[-1] : stop].sum(), expected[starts[-1] : stop].sum()
        informative = edge in _TENTHS or min(due, size - due) >= MIN_EXPECTED
        if informative and min(size, cases[stop:].sum()) >= MIN_BIN:
            starts.append(stop)
    return starts


def calibration(
    classes: Iterable[Reliability], sample: Sample, clipped: int, observed_over_expected: Metric | None
) -> Calibration:
    tested, shares = list(classes), sample.support / sample.cases
    return Calibration(
        # With two classes the Brier score counts the positive one only.
        brier_baseline=float((shares * (1 - shares)).sum()) / (2 if len(shares) == 2 else 1),
        log_loss_baseline=fsum(share * log(1 / share) for share in shares.tolist() if share),
        clipped=clipped,
        miscalibrated=any(each.is_off(TAIL / len(tested)) for each in tested),
        observed_over_expected=observed_over_expected,
    )


def observed_over_expected(column: ScoreRows, sample: Sample, positive: int) -> Metric | None:
    """Positives over the sum of the probabilities. None where that sum is as good as zero."""
    stated, squares = column.cell_sums(lambda rows, _: column.values[rows], squares=True)
    observed, expected = float(sample.support[positive]), float(stated.sum())
    if expected < 1e-100:
        return None
    value = observed / expected
    if sample.units.min() < MIN_EXPECTED:
        return Metric(value)
    is_positive = sample.cells.actual == positive
    found = sample.cells.count * is_positive
    squared = np.maximum(found - 2 * value * stated * is_positive + value**2 * squares, 0)
    return Estimate(value, sample.variance(found - value * stated, squared) / expected**2).positive()
