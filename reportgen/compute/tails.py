"""Tails and quantiles of the count distributions, from a handful of cases up to 2**53."""

from math import sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reportgen.compute.tally import Floats

TAIL = 0.025  # on each side of an interval, and in each direction of a verdict
Z = float(special.ndtri(1 - TAIL))

# Beyond these sizes the limiting distributions agree to the printed digits, and the exact ones break down.
_NORMAL_COUNT = 1e9
_NORMAL_SPREAD = 2_000
_POISSON_RATE = 1e-7


def binomial_tail(successes: ArrayLike, failures: ArrayLike, rate: float = 0.5) -> Floats:
    """The chance of at least this many successes. Effective counts need not be whole."""
    wins, losses = np.asarray(successes, float), np.asarray(failures, float)
    huge = np.minimum(wins, losses) > _NORMAL_COUNT
    exact = special.betainc(np.where(huge, 1, wins), losses + 1, rate)
    tail: Floats = np.where(wins > 0, exact, 1.0)
    if huge.any():
        spread = np.sqrt(np.maximum((wins + losses) * rate * (1 - rate), 1))
        tail = np.where(huge, special.ndtr((losses * rate - wins * (1 - rate) + 0.5) / spread), tail)
    return tail


def beta_quantile(a: Floats, b: Floats, level: float) -> Floats:
    """For a >= 0 and b >= 0; a zero parameter puts all the mass at that end."""
    mean = a / (a + b)
    rare, common = mean < _POISSON_RATE, mean > 1 - _POISSON_RATE
    huge = np.minimum(a, b) > _NORMAL_COUNT
    plain = ~(rare | common | huge)
    quantile: Floats = mean + special.ndtri(level) * np.sqrt(mean * (1 - mean) / (a + b))
    quantile[plain] = special.betaincinv(a[plain], b[plain], level)
    quantile[rare] = special.gammaincinv(a[rare], level) / (a + b)[rare]
    quantile[common] = 1 - special.gammaincinv(b[common], 1 - level) / (a + b)[common]
    return np.where(a == 0, 0, np.where(b == 0, 1, quantile))


def fisher_tails(tp: int, fp: int, fn: int, tn: int) -> tuple[float, float]:
    """Fisher's exact test: the chances of at least, and of at most, this many true positives."""
    cases, positives, flagged = tp + fp + fn + tn, tp + fn, tp + fp
    margins = positives * (cases - positives) * flagged * (cases - flagged)
    if margins == 0:
        return 1.0, 1.0
    spread = sqrt(margins / (cases**2 * (cases - 1)))
    excess = (tp * tn - fp * fn) / cases
    if spread > _NORMAL_SPREAD:
        return float(special.ndtr((0.5 - excess) / spread)), float(special.ndtr((0.5 + excess) / spread))
    if abs(excess) > 40 * spread + 800:  # the smaller tail is below the smallest float
        return (0.0, 1.0) if excess > 0 else (1.0, 0.0)
    # Walk from table to table by the ratio of their probabilities: factorials would lose every digit.
    reach = 10 * spread + 30
    first = -min(tp, tn, int(max(excess, 0) + reach))
    last = min(fp, fn, int(max(-excess, 0) + reach))
    step = np.arange(first, last, dtype=float)
    ratios = (fp - step) * (fn - step) / ((tp + step + 1) * (tn + step + 1))
    logs = np.concatenate(([0.0], np.cumsum(np.log(ratios))))
    weights = np.exp(logs - logs.max())
    total = weights.sum()
    return min(1.0, float(weights[-first:].sum() / total)), min(
        1.0, float(weights[: 1 - first].sum() / total)
    )


def seeded() -> np.random.RandomState:
    """NumPy keeps RandomState's streams fixed between releases, so a stored report can be recomputed."""
    return np.random.RandomState(np.random.PCG64(0))
