"""About how many cases would move an interval clear of a bound, if the rates stayed as they are."""

from math import ceil, floor, inf, log10, sqrt

from reportgen.compute.inference.intervals import with_limits
from reportgen.compute.inference.tails import normal_quantile
from reportgen.report.record import Metric

_MAX_GROWTH = 1e6  # beyond this the estimate is, to all purposes, on the bound


def _growth(observed: Metric, bound: float) -> float:
    """How many times more cases bring the limit on the bound's side to the bound."""
    value, low, high = with_limits(observed)
    if bound == value:
        return inf
    limit = low if bound < value else high
    growth = ((limit - value) / (bound - value)) ** 2
    if (observed.total is not None or value in (0, 1)) and 0 < limit < 1 and 0 < bound < 1:
        # A proportion has the variance that it would have at the limit, as in Wilson's interval.
        growth *= bound * (1 - bound) / (limit * (1 - limit))
    return growth


def _rounded_up(cases: int, growth: float) -> int | None:
    if not (cases and 1 < growth < _MAX_GROWTH):
        return None
    unit = 10 ** max(0, floor(log10(cases * growth)) - 1)
    return int(ceil(cases * growth / unit) * unit)


def cases_to_clear(observed: Metric, bounds: list[float], cases: int) -> int | None:
    """Cases in all, to two digits, for the interval to hold none of these bounds."""
    return _rounded_up(cases, max(_growth(observed, bound) for bound in bounds))


def cases_to_win(gain: Metric, cases: int, among: int, z: float) -> int | None:
    """The same for a gain in a share of `among` cases, where the exact test asks for about one more."""
    if not gain.value:
        return None
    lead = abs(gain.value) * among
    growth = max(_growth(gain, 0), z**2 / lead)  # the two disagree on no fewer cases than the lead
    return _rounded_up(cases, (sqrt(growth) + sqrt(growth + 4 / lead)) ** 2 / 4)


def cases_to_show_skill(gain: Metric, p_skill: float | None, cases: int, z: float) -> int | None:
    """The same for a gain in balanced accuracy, whose test may be further from deciding than its interval."""
    by_test = (z / normal_quantile(p_skill)) ** 2 if p_skill and p_skill < 0.5 else 0
    return _rounded_up(cases, max(_growth(gain, 0), by_test))
