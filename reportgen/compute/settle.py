"""About how many cases would move an interval clear of a bound, if the rates stayed as they are."""

from math import ceil, floor, inf, log10

from reportgen.compute.intervals import span
from reportgen.report.metrics import Metric

_MAX_GROWTH = 1e6  # beyond this the estimate is, to all purposes, on the bound


def _growth(observed: Metric, bound: float) -> float:
    """How many times more cases bring the limit on the bound's side to the bound."""
    value, low, high = span(observed)
    limit = low if bound < value else high
    if bound == value:
        return inf
    growth = ((limit - value) / (bound - value)) ** 2
    if (observed.total is not None or value == 1) and 0 < limit < 1:
        # A proportion's variance is that at the limit, as in Wilson's interval.
        growth *= bound * (1 - bound) / (limit * (1 - limit))
    return growth


def cases_to_settle(observed: Metric, bounds: list[float], cases: int, *, every: bool) -> int | None:
    """Cases in all, rounded up to two digits, to clear every bound or else any one of them."""
    if observed.low is None or observed.high is None:
        return None
    growth = (max if every else min)(_growth(observed, bound) for bound in bounds)
    if growth > _MAX_GROWTH:
        return None
    # An exact test can leave open what the interval has just decided; it needs a little more.
    needed = cases * growth if growth > 1 else cases * 1.25
    unit = 10 ** max(0, floor(log10(needed)) - 1)
    return int(ceil(needed / unit) * unit)
