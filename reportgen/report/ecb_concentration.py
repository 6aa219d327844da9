"""Concentration in rating grades, as the ECB's instructions for reporting validation results define it.

Each function takes Herfindahl's index, the sum of the squared shares, and the number of grades of the scale.
"""

from math import log, sqrt
from statistics import NormalDist


def scaled_index(index: float, grades: int) -> float:
    """Return 0 where all grades hold equal shares, and 1 where one holds every case."""
    return max(1 + log(index) / log(grades), 0)


def p_of_a_rise(index: float, initial_index: float, grades: int) -> float:
    """Return the one-sided p-value for a rise in the shares' coefficient of variation."""
    current, initial = (sqrt(max(grades * each - 1, 0)) for each in (index, initial_index))
    if current == 0:
        return 1.0
    return NormalDist().cdf(sqrt(grades - 1) * (initial - current) / (current * sqrt(0.5 + current**2)))
