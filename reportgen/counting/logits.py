"""Logits as probabilities, with the order of those that round to 0 or 1.

Exact scores come back from every engine as logits, and are converted here. An engine that bins its scores
works out one class's log-odds itself, and so does one that applies a threshold.
"""

from collections.abc import Sequence

import numpy as np

from reportgen.compute.tally import Flags, Floats, ScoreColumn
from reportgen.sources.sql import ONCE, double, paired_off

_LARGEST_LOGIT = 1e290  # infinite ones would give no number when subtracted
_LOWEST_EXPONENT = -700  # PostgreSQL refuses an exponential that underflows
# Beyond these, a probability has too few digits left to tell its cases apart.
_NEAR_ZERO, _NEAR_ONE = 1e-300, 1 - 1e-9


def sigmoid(log_odds: Floats) -> Floats:
    power = _power(-np.abs(log_odds))
    probabilities = np.where(log_odds < 0, power, 1)
    probabilities /= 1 + power
    return probabilities


def sigmoid_sql(log_odds: str) -> str:
    own, other = _power_sql(f"least({log_odds}, 0e0)"), _power_sql(f"least(-{log_odds}, 0e0)")
    return f"({own} / ({own} + {other}))"


def from_log_odds(column: ScoreColumn) -> ScoreColumn:
    """The probabilities of one of two classes."""
    probabilities = sigmoid(column.values)
    keys = sort_keys(probabilities, column.values[is_saturated(probabilities)])
    return ScoreColumn(column.sizes, probabilities, column.weights, sort_keys=keys)


def from_logits(columns: Sequence[ScoreColumn]) -> list[ScoreColumn]:
    """The softmax of a column for each class. It overwrites the logits, which may fill much of the memory."""
    logits = [column.values for column in columns]
    largest = np.full(len(logits[0]), -np.inf)
    for own in logits:
        np.maximum(largest, own.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT, out=own), out=largest)
    total = _sum_of_powers(logits, largest)
    sure = np.flatnonzero(1 / total > _NEAR_ONE)
    leading_odds = np.zeros(len(total))
    leading_odds[sure] = _leading_log_odds(np.array([own[sure] for own in logits]))

    converted = []
    for column, own in zip(columns, logits, strict=True):
        gaps = own - largest
        np.divide(_power(gaps), total, out=own)
        rows = np.flatnonzero(is_saturated(own))
        # A probability near 0 equals its odds.
        log_odds = np.where(own[rows] > 0.5, leading_odds[rows], gaps[rows] - np.log(total[rows]))
        converted.append(ScoreColumn(column.sizes, own, column.weights, sort_keys=sort_keys(own, log_odds)))
    return converted


def is_saturated(probabilities: Floats) -> Flags:
    return (probabilities < _NEAR_ZERO) | (probabilities > _NEAR_ONE)


def sort_keys(probabilities: Floats, log_odds: Floats) -> Floats | None:
    """The probabilities, with these log-odds in place of the saturated ones. None if they rank alike."""
    saturated, order = is_saturated(probabilities), log_odds.argsort()
    rises = np.sign(np.diff(probabilities[saturated][order]))
    if np.array_equal(rises, np.sign(np.diff(log_odds[order]))):
        return None
    keys = probabilities.copy()
    keys[saturated] = log_odds
    return keys


def _leading_log_odds(logits: Floats) -> Floats:
    """The log-odds of each case's likeliest class, from a line for each class, which it overwrites."""
    leaders = logits.argmax(axis=0), np.arange(logits.shape[1])
    largest = logits[leaders]
    logits[leaders] = -np.inf
    runner_up = logits.max(axis=0)
    log_odds: Floats = largest - runner_up - np.log(_sum_of_powers(list(logits), runner_up))
    return log_odds


def _sum_of_powers(logits: Sequence[Floats], largest: Floats) -> Floats:
    """Pairwise summation, whose error hardly grows with the number of classes."""
    if len(logits) == 1:
        return _power(logits[0] - largest)
    half = len(logits) // 2
    return _sum_of_powers(logits[:half], largest) + _sum_of_powers(logits[half:], largest)


def _power(exponents: Floats) -> Floats:
    powers: Floats = np.exp(np.maximum(exponents, _LOWEST_EXPONENT))
    return powers


def _power_sql(exponent: str) -> str:
    return f"exp(greatest({exponent}, {double(_LOWEST_EXPONENT)}))"


def difference_sql(logit: str, other: str) -> str:
    """With two classes, this is the log-odds of the first."""
    own, others = (
        f"greatest(least({each}, {double(_LARGEST_LOGIT)}), {double(-_LARGEST_LOGIT)})"
        for each in (logit, other)
    )
    return f"({own} - {others})"


def with_log_odds(rows: str, logit: str, others: Sequence[str], name: str) -> str:
    """The `rows` of a FROM clause, with one class's log-odds, by the log-sum-exp of the other logits."""
    powers = paired_off([_power_sql(difference_sql(other, "rival")) for other in others], "({} + {})")
    rows = f"(SELECT * FROM {rows}) AS {ONCE}"
    rows = f"(SELECT *, {paired_off(others, 'greatest({}, {})')} AS rival FROM {rows}) AS {ONCE}"
    return f"(SELECT *, {difference_sql(logit, 'rival')} - ln({powers}) AS {name} FROM {rows}) AS {ONCE}"
