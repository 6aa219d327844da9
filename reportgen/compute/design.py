"""The design effect: how many clustered cases are worth one independent case.

It is the variance between whole clusters over the variance that independent cases would have, which is what
resampling whole clusters estimates. Dividing counts by it gives the effective counts.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reportgen.compute.counts import compact
from reportgen.compute.tails import TAIL, Z
from reportgen.compute.tally import Floats, Ints


def cautious(measured: ArrayLike, worst: ArrayLike, clusters: ArrayLike, witnesses: ArrayLike) -> Floats:
    """Allow for how little a measured design effect may rest on. The result is never below 1.

    `worst` is the effect if each cluster's cases were copies of one another, `clusters` their number
    discounted for unequal sizes, and `witnesses` the number of clusters in which the rarer outcome was seen.
    """
    freedom = np.maximum(np.subtract(clusters, 1), 1e-9)
    student = (special.stdtrit(np.maximum(freedom, 0.5), 1 - TAIL) / Z) ** 2
    unbiased = np.maximum(np.multiply(measured, 1 + 1 / freedom), 1)
    ceiling = np.maximum(np.maximum(worst, measured), 1)
    # No errors say nothing of how errors cluster, and a few say little: the worst case counts as one witness.
    doubt = 1 / np.add(witnesses, 1)
    effect: Floats = np.minimum(unbiased ** (1 - doubt) * ceiling**doubt * student, ceiling)
    return effect


def rate_effects(cases: Floats, events: Floats, sums: Floats) -> Floats:
    """For proportions events / cases, from the sums over clusters of `rate_terms`."""
    events_squared, product, cases_squared, cases_fourth, with_event, with_other = sums
    cases = np.maximum(cases, 1)
    rate = events / cases
    between = events_squared - 2 * rate * product + rate**2 * cases_squared
    independent = events * (1 - rate)
    measured = np.divide(between, independent, out=np.ones_like(rate), where=independent > 0)
    worst = np.maximum(cases_squared / cases, 1)
    clusters = cases_squared**2 / np.maximum(cases_fourth, 1)
    return cautious(measured, worst, clusters, np.minimum(with_event, with_other))


def rate_terms(events: Floats, cases: Floats) -> list[Floats]:
    squared = cases**2
    return [events**2, events * cases, squared, squared**2, np.sign(events), np.sign(cases - events)]


def rate_effect(hits: Ints, totals: Ints, cluster: Ints) -> float:
    """For one proportion, from per-cell arrays."""
    _, position = compact(cluster)
    cases, events = (np.bincount(position, counts).astype(float) for counts in (totals, hits))
    sums = np.array([[term.sum()] for term in rate_terms(events, cases)])
    return float(rate_effects(cases.sum(keepdims=True), events.sum(keepdims=True), sums)[0])


def mean_effect(values: Floats, count: Ints, cluster: Ints | None) -> float:
    """For the mean of a value that each case of a cell has."""
    if cluster is None or not count.any():
        return 1.0
    _, position = compact(cluster)
    sizes = np.bincount(position, count)
    centred = values - (values * count).sum() / sizes.sum()
    weighted = centred * count
    squares = np.bincount(position, weighted * centred)
    independent = squares.sum()
    if independent <= 1e-24 * (values**2 * count).sum():  # every case has the same value
        return float(np.square(sizes).sum() / sizes.sum())
    measured = np.square(np.bincount(position, weighted)).sum() / independent
    potential = sizes * squares  # each cluster's share of the variance, at its worst
    worst, clusters = potential.sum() / independent, potential.sum() ** 2 / np.square(potential).sum()
    witnesses = min(np.count_nonzero(np.bincount(position[side])) for side in (weighted > 0, weighted < 0))
    return float(cautious(measured, worst, clusters, witnesses))
