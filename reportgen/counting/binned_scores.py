"""Scores merged by the engine into bins, so that what comes back does not grow with the rows.

Only the order of a positive and a negative in one bin is lost, so AUC is off by at most the sum over bins
of p·q/2, p and q being the bin's shares of the positives and of the negatives. Bins of equal p + q keep that
under 1.25 / (4 · _PARTS), whatever the scores' distribution.
"""

from array import array
from dataclasses import replace

import numpy as np

from reportgen.compute.tally import ScoreColumn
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
_STEPS = 4096  # of the grid, in one unit of logit or of logarithm
_BEYOND = 746  # the size of the logarithm of any float but zero is less


def binned_column(evaluated: Evaluated, model: Predictor, class_: int) -> ScoreColumn:
    """A grid spares the engine a sort of every score. Only scores too crowded for it are sorted."""
    column, error = _fetch(evaluated, model, class_, on_grid=True)
    return column if error <= MAX_AUC_ERROR else _fetch(evaluated, model, class_, on_grid=False)[0]


def _fetch(
    evaluated: Evaluated, model: Predictor, class_: int, *, on_grid: bool
) -> tuple[ScoreColumn, float]:
    """The column, and the most that it could move AUC."""
    wholes, reals = array("q"), array("d")
    query = _query(evaluated, model, class_, on_grid=on_grid)
    for cell, count, (bin_, *figures) in evaluated.run(query, ("bin", "low", "high", "mean", "ratio")):
        wholes.extend((cell, count, int(bin_)))
        reals.extend(figures)
    cells, cases, bins = np.asarray(wholes).reshape(-1, 3).T
    lows, highs, means, ratios = np.asarray(reals).reshape(-1, 4).T
    evaluated.check(cells, cases)
    if evaluated.ratio_masses is not None:
        cases = whole(cases * ratios * evaluated.ratio_masses[cells])

    examples, bins = combinations([bins])
    low, high = np.full(len(examples), np.inf), np.full(len(examples), -np.inf)
    np.minimum.at(low, bins, lows)
    np.maximum.at(high, bins, highs)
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


def _query(evaluated: Evaluated, model: Predictor, class_: int, *, on_grid: bool) -> str:
    account, roles = evaluated.account, evaluated.query.roles
    score, keys = score_sql(account, model, class_), ", ".join(evaluated.keys)

    def above(value: str) -> str:
        threshold = model.answers.threshold
        return "0" if threshold is None else f"CASE WHEN {value} >= {double(threshold)} THEN 1 ELSE 0 END"

    step = f"floor({_level(score, model)} * {_STEPS}) * 2 + {above(score)}" if on_grid else score
    own = account.evaluated & (account.classes["actual"] == class_)
    positives = int(account.cases[own].sum())
    negatives = account.rows.evaluated - positives
    positive = one_of(text("actual"), account.raw.keys["actual"].among(own))
    cases = (
        f"n * {number(replace(roles[roles.dataset.count], sql='repeats'))}" if roles.dataset.count else "n"
    )

    ratio = RATIO if roles.dataset.weight else "1"

    def parts(p: str, q: str) -> str:
        return (
            f"(({p}) * {double(_PARTS / max(positives, 1))} + ({q}) * {double(_PARTS / max(negatives, 1))})"
        )

    start, end = (
        f"floor({parts('p_through - p', 'q_through - q')})",
        f"floor({parts('p_through', 'q_through')})",
    )
    # A heavy step that would overfill its bin is a bin of its own. Each term rises with the score, so their
    # sum changes wherever one does: no bin straddles the threshold, or spans more than a unit of the scale.
    alone = f"CASE WHEN {end} > {start} AND {parts('p', 'q')} > 0.25 THEN 1 ELSE 0 END"
    merged = f"2 * {start} + {alone} + {above('lowest')} + floor({_level('lowest', model)})"
    return f"""
        WITH fine AS (
            SELECT {keys}, step, count(*) AS n, min(score) AS low, max(score) AS high, sum(score) AS total,
                sum(ratio) AS ratios
            FROM (SELECT {keys}, {score} AS score, {step} AS step, {ratio} AS ratio
                FROM {evaluated.rows}) AS stepped
            GROUP BY {keys}, step
        ), steps AS (
            SELECT step, min(low) AS lowest,
                CAST(sum(CASE WHEN {positive} THEN {cases} ELSE 0 END) AS DOUBLE) AS p,
                CAST(sum(CASE WHEN {positive} THEN 0 ELSE {cases} END) AS DOUBLE) AS q
            FROM fine GROUP BY step
        ), running AS (
            SELECT *, count(*) OVER () AS steps_in_all, row_number() OVER (ORDER BY step) AS place,
                sum(p) OVER (ORDER BY step) AS p_through, sum(q) OVER (ORDER BY step) AS q_through
            FROM steps
        ), bins AS (
            SELECT step, CASE WHEN steps_in_all <= {2 * _PARTS} THEN place ELSE {merged} END AS bin
            FROM running
        )
        SELECT {keys}, bin, CAST(sum(n) AS BIGINT) AS n, min(low) AS low, max(high) AS high,
            sum(total) / sum(n) AS mean, CAST(sum(ratios) AS DOUBLE) / CAST(sum(n) AS DOUBLE) AS ratio
        FROM fine JOIN bins ON fine.step = bins.step GROUP BY {keys}, bin
    """
