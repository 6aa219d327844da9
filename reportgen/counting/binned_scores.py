"""Scores merged by the engine into bins, so that what comes back does not grow with the rows.

Only the order of a positive and a negative in one bin is lost, so AUC is off by at most the sum over bins
of p·q/2, p and q being the bin's shares of the positives and of the negatives. The bins are the steps of the
coarsest grid that keeps this small. Where none does, the engine sorts the scores into bins of equal p + q,
which keep it under 1.25 / (4 · _PARTS) whatever their distribution.
"""

from array import array
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.compute.tally import Floats, Ints, ScoreColumn
from reportgen.counting.faults import one_of
from reportgen.counting.model_scores import score_sql
from reportgen.counting.query import RATIO
from reportgen.counting.raw_counts import combinations, sums
from reportgen.counting.roles import Predictor
from reportgen.counting.second_scan import Evaluated
from reportgen.counting.weights import whole
from reportgen.sources.sql import double, number, text

MAX_AUC_ERROR = 1e-4
_PARTS = 4096
_MAX_CUT_ERROR = 1e-3
_FEW_CELLS, _SMALL_CELL = 8, 1000
_FINEST = 12  # the finest grid has 2 to this power steps in one unit of logit or of logarithm
_BEYOND = 746  # the size of the logarithm of any float but zero is less


class _Bins(NamedTuple):
    """One entry for each bin of each cell."""

    cells: Ints
    cases: Ints
    bins: Ints
    lows: Floats
    highs: Floats
    means: Floats
    ratios: Floats


def binned_column(evaluated: Evaluated, model: Predictor, class_: int) -> ScoreColumn:
    scores, account, cells = _Scores(evaluated, model, class_), evaluated.account, len(evaluated.cells.count)
    # A scan to choose the grid pays only where a coarser one would bring back far fewer entries.
    if cells <= _FEW_CELLS or account.raw.rows[account.evaluated].sum() <= cells * _SMALL_CELL:
        fine = _fetch(evaluated, scores.on_grid(evaluated.keys, 0))
        positive = evaluated.cells.actual[fine.cells] == class_
        halvings = _halvings(fine.bins, fine.lows, fine.highs, fine.cases * positive, fine.cases * ~positive)
        found = None if halvings is None else fine._replace(bins=_coarser(fine.bins, halvings))
    else:
        steps, *figures = np.array(list(evaluated.table.run(scores.histogram())), float).T
        halvings = _halvings(steps.astype(np.int64), *figures)
        found = None if halvings is None else _fetch(evaluated, scores.on_grid(evaluated.keys, halvings))
    if found:
        column, error = _column(evaluated, found, class_)
        if error <= MAX_AUC_ERROR:  # with sampling weights, it is known only now
            return column
    return _column(evaluated, _fetch(evaluated, scores.in_equal_parts()), class_)[0]


def _coarser(steps: Ints, halvings: int) -> Ints:
    """The last bit says which side of the threshold a step is on."""
    return (steps >> (halvings + 1) << 1) | (steps & 1)


def _halvings(steps: Ints, lows: Floats, highs: Floats, *sides: NDArray[Any]) -> int | None:
    """How often the finest grid can be halved; None if even that is too coarse for the AUC."""

    def errors(halvings: int) -> tuple[float, float, int]:
        """In the AUC and in the share of a class at any cut; and the number of bins."""
        bins = combinations([_coarser(steps, halvings)])[1]
        low, high = _ranges(bins, lows, highs)
        p, q = (np.bincount(bins, side)[high > low] / max(side.sum(), 1) for side in sides)
        return float(p @ q) / 2, float(np.maximum(p, q).max(initial=0)), len(low)

    in_auc, at_cut, size = errors(0)
    if in_auc > MAX_AUC_ERROR:
        return None
    if size <= 2 * _PARTS and not at_cut:  # rounded scores stay exact
        return 0
    for halvings in range(_FINEST):
        in_auc, coarser_at_cut, _ = errors(halvings + 1)
        if in_auc > MAX_AUC_ERROR or coarser_at_cut > max(_MAX_CUT_ERROR, at_cut):
            return halvings
    return _FINEST


def _ranges(bins: Ints, lows: Floats, highs: Floats) -> tuple[Floats, Floats]:
    low, high = np.full(bins.max() + 1, np.inf), np.full(bins.max() + 1, -np.inf)
    np.minimum.at(low, bins, lows)
    np.maximum.at(high, bins, highs)
    return low, high


def _fetch(evaluated: Evaluated, query: str) -> _Bins:
    wholes, reals = array("q"), array("d")
    for cell, count, (bin_, *figures) in evaluated.run(query, ("bin", "low", "high", "mean", "ratio")):
        wholes.extend((cell, count, int(bin_)))
        reals.extend(figures)
    found = _Bins(*np.asarray(wholes).reshape(-1, 3).T, *np.asarray(reals).reshape(-1, 4).T)
    evaluated.check(found.cells, found.cases)
    return found


def _column(evaluated: Evaluated, found: _Bins, class_: int) -> tuple[ScoreColumn, float]:
    """And the most that it could move AUC."""
    cells, cases, bins, lows, highs, means, ratios = found
    if evaluated.ratio_masses is not None:
        cases = whole(cases * ratios * evaluated.ratio_masses[cells])

    bins = combinations([bins])[1]
    low, high = _ranges(bins, lows, highs)
    mean = np.bincount(bins, means * (cases / np.bincount(bins, cases)[bins]))
    # Engines add in no fixed order. Rounding to a 4,096th of the bin hides that, so that reports repeat.
    share = np.round((mean - low) / np.where(high > low, high - low, 1) * 4096) / 4096
    values = np.clip(low + share * (high - low), low, high) + 0.0

    positive = evaluated.cells.actual[cells] == class_
    p, q = (np.bincount(bins, cases * side) / max(cases[side].sum(), 1) for side in (positive, ~positive))
    entries, numbers = combinations([cells, bins])
    column = ScoreColumn(
        np.bincount(cells[entries]),
        values[bins[entries]],
        sums(numbers, cases, len(entries)),
        binned=True,
        unmixed=values[high == low],
    )
    return column, float((p * q)[high > low].sum() / 2)


def _level(score: str, model: Predictor) -> str:
    """A scale on which scores crowded near 0, and probabilities crowded near 1, are spread out."""
    if model.is_probability:
        odds = f"ln({score}) - ln(1 - {score})"
        return f"CASE WHEN {score} = 0 THEN -{_BEYOND} WHEN {score} = 1 THEN {_BEYOND} ELSE {odds} END"
    return f"CASE WHEN {score} = 0 THEN 0 ELSE sign({score}) * (ln(abs({score})) + {_BEYOND}) END"


class _Scores:
    """The queries for one column of scores."""

    def __init__(self, evaluated: Evaluated, model: Predictor, class_: int) -> None:
        self._evaluated, self._model = evaluated, model
        account, roles = evaluated.account, evaluated.query.roles
        self._score = score_sql(account, model, class_)
        self._is_weighted = bool(roles.dataset.weight)
        own = account.evaluated & (account.classes["actual"] == class_)
        self._positives = int(account.cases[own].sum())
        self._negatives = account.rows.evaluated - self._positives
        is_positive = one_of(text("actual"), account.raw.keys["actual"].among(own))
        repeats = roles.dataset.count and number(replace(roles[roles.dataset.count], sql="repeats"))
        cases = f"n * {repeats}" if repeats else "n"
        self._sides = (
            f"CAST(sum(CASE WHEN {is_positive} THEN {cases} ELSE 0 END) AS DOUBLE) AS p, "
            f"CAST(sum(CASE WHEN {is_positive} THEN 0 ELSE {cases} END) AS DOUBLE) AS q"
        )

    def on_grid(self, keys: Sequence[str], halvings: int) -> str:
        level = f"floor({_level(self._score, self._model)} * {2 ** (_FINEST - halvings)})"
        return self._grouped(keys, f"{level} * 2 + {self._above(self._score)}")

    def histogram(self) -> str:
        """On the finest grid: each step, its lowest and highest score, its positives and its negatives."""
        keys = [key for key in self._evaluated.keys if key in ("actual", "repeats")]
        fine = self.on_grid(keys, 0)
        return f"SELECT bin, min(low), max(high), {self._sides} FROM ({fine}) AS fine GROUP BY bin"

    def in_equal_parts(self) -> str:
        keys = ", ".join(self._evaluated.keys)

        def parts(p: str, q: str) -> str:
            each = [double(_PARTS / max(side, 1)) for side in (self._positives, self._negatives)]
            return f"(({p}) * {each[0]} + ({q}) * {each[1]})"

        start = f"floor({parts('p_through - p', 'q_through - q')})"
        end = f"floor({parts('p_through', 'q_through')})"
        # A heavy score that would overfill its bin is a bin of its own. Each term rises with the score, so
        # their sum changes wherever one does: no bin straddles the threshold or a unit of the scale.
        alone = f"CASE WHEN {end} > {start} AND {parts('p', 'q')} > 0.25 THEN 1 ELSE 0 END"
        merged = f"2 * {start} + {alone} + {self._above('score')} + floor({_level('score', self._model)})"
        return f"""
            WITH fine AS ({self._grouped(self._evaluated.keys, self._score)}),
            scores AS (SELECT bin AS score, {self._sides} FROM fine GROUP BY bin),
            running AS (
                SELECT *, count(*) OVER () AS scores_in_all, row_number() OVER (ORDER BY score) AS place,
                    sum(p) OVER (ORDER BY score) AS p_through, sum(q) OVER (ORDER BY score) AS q_through
                FROM scores
            ), parts AS (
                SELECT score, CASE WHEN scores_in_all <= {2 * _PARTS} THEN place ELSE {merged} END AS part
                FROM running
            )
            SELECT {keys}, part AS bin, CAST(sum(n) AS BIGINT) AS n, min(low) AS low, max(high) AS high,
                sum(mean * n) / sum(n) AS mean, sum(ratio * n) / sum(n) AS ratio
            FROM fine JOIN parts ON fine.bin = parts.score GROUP BY {keys}, part
        """

    def _grouped(self, keys: Sequence[str], bin_: str) -> str:
        by = ", ".join(keys)
        ratio = f"CAST(sum({RATIO}) AS DOUBLE) / count(*)" if self._is_weighted else double(1)
        return f"""
            SELECT {by}, bin, count(*) AS n, min(score) AS low, max(score) AS high,
                sum(score) / count(*) AS mean, {ratio} AS ratio
            FROM (SELECT *, {self._score} AS score, {bin_} AS bin FROM {self._evaluated.rows}) AS stepped
            GROUP BY {by}, bin
        """

    def _above(self, value: str) -> str:
        threshold = self._model.answers.threshold
        return "0" if threshold is None else f"CASE WHEN {value} >= {double(threshold)} THEN 1 ELSE 0 END"
