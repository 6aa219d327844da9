"""Do cases that were given a probability turn out positive that often?"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import fsum, log
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.compute.arrays import compact
from reportgen.compute.counts.count_table import tabulate
from reportgen.compute.inference.intervals import clamped, proportions, with_limits
from reportgen.compute.inference.tails import binomial_tails
from reportgen.compute.reweighting import prevalence_weights
from reportgen.compute.scores.estimates import Estimate, Sample
from reportgen.compute.scores.losses import Columns
from reportgen.compute.scores.ranking import Ranking
from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import Cells, Floats, Settings
from reportgen.report.record import Metric
from reportgen.report.scores import Calibration, Miscalibration, ReliabilityBin

MIN_BIN = 10  # cases
MIN_EXPECTED = 5  # cases of the rarer outcome, in the narrow bins near 0 and 1
TOLERATED = 0.8, 1.25  # observed over expected
_NARROW = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.02, 0.05)
_TENTHS = tuple(tenth / 10 for tenth in range(1, 10))
_EDGES = np.array([*_NARROW, *_TENTHS, *(round(1 - edge, 4) for edge in reversed(_NARROW)), np.inf])


class Misfit(NamedTuple):
    p: float  # one-sided, against the nearer end of what is tolerated
    predicted: float
    observed: float


@dataclass(frozen=True)
class Reliability:
    """One class against the rest. Arrays have a line for the class, one for the rest, and a column a bin."""

    cases: Floats
    stated: Floats  # the sum of the probabilities
    effects: Floats  # of clustering, by bin
    overall_effect: float  # on all bins together
    weighted: bool = False

    def bins(self, settings: Settings, odds: float) -> list[ReliabilityBin]:
        """Here and below, a case of the class stands for `odds` times as many as one of the rest."""
        counts = self.cases[0].astype(np.int64), self.cases.sum(0).astype(np.int64)
        rates = proportions(*counts, self.effects, settings, ["no_cases"] * len(self.effects))
        if odds != 1 or self.weighted:
            rates = [clamped(*(_at_odds(figure, odds) for figure in with_limits(rate))) for rate in rates]
        return list(map(ReliabilityBin, self._predicted(odds).tolist(), rates))

    def in_total(self) -> "Reliability":
        cases, stated = (each.sum(1, keepdims=True) for each in (self.cases, self.stated))
        return Reliability(cases, stated, np.array([self.overall_effect]), self.overall_effect)

    def misfits(self, odds: float, *, rarer: bool) -> list[Misfit]:
        """By bin. With `rarer`, the tolerance applies to the outcome that the bin expects less often."""
        misfits = []
        for (events, others), predicted, effect in zip(
            self.cases.T.tolist(), self._predicted(odds).tolist(), self.effects.tolist(), strict=True
        ):
            least, most = (predicted * factor for factor in TOLERATED)
            if rarer and predicted > 0.5:
                most, least = (1 - (1 - predicted) * factor for factor in TOLERATED)
            # Unequal probabilities vary less than their mean would, so these tails err high.
            counts = events / effect, others / effect
            too_many = binomial_tails(*counts, _at_odds(min(most, 1), 1 / odds))[0]
            too_few = binomial_tails(*counts, _at_odds(least, 1 / odds))[1]
            misfits.append(
                Misfit(min(too_many, too_few), predicted, _at_odds(events / (events + others), odds))
            )
        return misfits

    def _predicted(self, odds: float) -> Floats:
        predicted: Floats = np.minimum(np.dot([odds, 1], self.stated) / np.dot([odds, 1], self.cases), 1)
        return predicted


def _at_odds(share: float, odds: float) -> float:
    return share * odds / (share * odds + (1 - share))


def reliability(ranking: Ranking, column: ScoreRows, sample: Sample, key: int) -> Reliability:
    """Bins are tenths, and finer towards 0 and 1 as far as the data allow. The truth has no say in them."""
    cases, stated = np.zeros((2, 2, len(_EDGES)))
    for line, side in enumerate((ranking.positives, ranking.negatives)):
        bounds = np.append(0, side.values.searchsorted(_EDGES))
        cases[line] = np.diff(side.cases_before(bounds))
        stated[line] = [side.total(start, stop) for start, stop in pairwise(bounds)]
    per_case = sample.cases / sample.cells.count.sum()
    starts = _bin_starts(cases.sum(0) / per_case, stated.sum(0) / per_case)
    effects, overall = np.ones(len(starts)), 1.0
    if sample.table.design:
        overall = sample.table.rate(sample.table.actual == key).effect
        effects = _bin_effects(_EDGES[np.array(starts[1:], np.int64) - 1], column, sample, key)
    cases, stated = np.add.reduceat([cases, stated], starts, axis=2)
    return Reliability(cases, stated, effects, overall, sample.cells.weight is not None)


def _bin_effects(edges: Floats, column: ScoreRows, sample: Sample, key: int) -> Floats:
    """The design effect on each bin's share of the class."""
    cells = sample.cells
    bins = np.zeros(len(column.values), np.int8)
    for edge in edges:  # quicker than a search among so few
        bins += column.values >= edge
    places = bins.astype(np.int64) * len(cells.count) + np.arange(len(cells.count)).repeat(column.sizes)
    places, rows = compact(places)
    masses = np.bincount(rows, column.weights).astype(np.int64)
    effects = []
    for number in range(len(edges) + 1):
        inside = places // len(cells.count) == number
        own, mass = cells.take(places[inside] % len(cells.count)), masses[inside]
        count = np.maximum(np.rint(mass / own.unit), 1).astype(np.int64)
        truth, weight = (own.actual == key).astype(np.int64), None if own.weight is None else mass
        table = tabulate(Cells(truth, 0 * truth, count, own.cluster, weight), sample.table.settings)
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
    classes: Mapping[int, Reliability], columns: Columns, sample: Sample, clipped: int, settings: Settings
) -> Calibration:
    shares, positive = sample.support / sample.cases, settings.positive
    named = {settings.classes[key]: classes[key] for key in sorted(classes)}
    ratio = in_use = None
    if positive is not None:
        ratio = _observed_over_expected(columns[positive], sample, positive, 1)
    fault = _fault(named, 1, ratio, settings.level.tail)
    if positive is not None and (odds := odds_in_use(sample, settings)):
        in_use = _observed_over_expected(columns[positive], sample, positive, odds)
        right_in_sample, fault = fault is None, _fault(named, odds, in_use, settings.level.tail)
        fault = fault and replace(fault, right_in_sample=right_in_sample)
    return Calibration(
        # With two classes the Brier score counts the positive one only.
        brier_baseline=float((shares * (1 - shares)).sum()) / (2 if len(shares) == 2 else 1),
        log_loss_baseline=fsum(share * log(1 / share) for share in shares.tolist() if share),
        clipped=clipped,
        miscalibrated=fault is not None,
        observed_over_expected=ratio,
        fault=fault,
        observed_over_expected_in_use=in_use,
    )


def odds_in_use(sample: Sample, settings: Settings) -> float | None:
    """How many times more a positive weighs than a negative, if a prevalence is declared."""
    weights = prevalence_weights(sample.support, settings)
    if weights is None or settings.positive is None:
        return None
    return float(weights[settings.positive] / weights[1 - settings.positive])


def _fault(
    classes: dict[str, Reliability], odds: float, ratio: Metric | None, tail: float
) -> Miscalibration | None:
    """The clearest one, the total before any band, after Bonferroni's correction for classes and bands."""
    totals = [(each.in_total().misfits(odds, rarer=False)[0], name) for name, each in classes.items()]
    misfit, name = min(totals)
    if ratio and ratio.low is not None and ratio.high is not None:  # the interval that the page shows decides
        is_off = ratio.high < TOLERATED[0] or ratio.low > TOLERATED[1]
    else:
        is_off = misfit.p * len(totals) <= tail
    if is_off:
        return Miscalibration("total", name, misfit.predicted, misfit.observed)
    bands = [(misfit, name) for name, each in classes.items() for misfit in each.misfits(odds, rarer=True)]
    misfit, name = min(bands)
    return (
        Miscalibration("band", name, misfit.predicted, misfit.observed)
        if misfit.p * len(bands) <= tail
        else None
    )


def _observed_over_expected(column: ScoreRows, sample: Sample, positive: int, odds: float) -> Metric | None:
    """Positives over the sum of the probabilities. None where that sum is as good as zero."""
    is_positive = sample.cells.actual == positive
    weights = np.where(is_positive, odds, 1)
    stated, squares = column.cell_sums(lambda rows, _: column.values[rows], squares=True)
    observed, expected = float(sample.support[positive]) * odds, float((stated * weights).sum())
    if expected < 1e-100:
        return None
    value = observed / expected
    if sample.units.min() < MIN_EXPECTED:
        return Metric(value)
    found = sample.cells.mass * is_positive
    squared = np.maximum(found - 2 * value * stated * is_positive + value**2 * squares, 0)
    variance = sample.variance((found - value * stated) * weights, squared * weights**2)
    return Estimate(value, variance / expected**2).positive(sample.level.z)
