"""A tally with other weights, with fewer cells, or with errors added. It is evaluated like any other."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import (
    MASS,
    SURE_LOG_ODDS,
    Cells,
    Floats,
    Ints,
    Rival,
    ScoreColumn,
    Scored,
    Settings,
    Tally,
)


def prevalence_weights(masses: Floats, settings: Settings) -> Floats | None:
    """By class, the weights that give the declared prevalence. None without one, or if a class is absent."""
    if settings.prevalence is None or not masses.all():
        return None
    is_positive = np.arange(2) == settings.positive
    return np.where(is_positive, settings.prevalence, 1 - settings.prevalence) / masses


def reweighted(tally: Tally, weights: Floats) -> Tally:
    """Each case counts as its cell's weight says. The scale of the weights changes nothing."""
    cells = tally.cells
    factors = weights * (MASS / (weights @ cells.mass))
    if cells.weight is None:
        factors = np.maximum(np.rint(factors), 1)

    def times(masses: Ints | int, by: Floats) -> Ints:
        return np.maximum(np.rint(masses * by), 1).astype(np.int64)

    def heavier(_: int, column: ScoreColumn) -> ScoreColumn:
        own = 1 if column.weights is None else column.weights
        return replace(column, weights=times(own, factors.repeat(column.sizes)))

    return Tally(
        replace(cells, weight=times(cells.mass, factors)),
        _mapped(tally.scores, heavier),
        challengers={
            name: Rival(rival.predicted, _mapped(rival.scores, heavier))
            for name, rival in tally.challengers.items()
        },
    )


def at_declared_prevalence(tally: Tally, settings: Settings) -> Tally:
    """With its groups and periods. As it is, if none is declared or a class is absent."""
    cells = tally.cells
    weights = prevalence_weights(np.bincount(cells.actual, cells.mass, 2).astype(float), settings)
    if weights is None:
        return tally
    return replace(reweighted(tally, weights[cells.actual]), slices=tally.slices, timeline=tally.timeline)


def subset(tally: Tally, index: Ints) -> Tally:
    def taken(_: int, column: ScoreColumn) -> ScoreColumn:
        return ScoreRows.of(column).take(index)

    return Tally(
        tally.cells.take(index),
        _mapped(tally.scores, taken),
        challengers={
            name: Rival(rival.predicted[index], _mapped(rival.scores, taken))
            for name, rival in tally.challengers.items()
        },
    )


def with_cases(tally: Tally, added: Cells) -> tuple[Tally, Ints]:
    """The model is sure of the added answers, and every challenger of the truth.

    The new cells come last. Also gives the cell of `added` that each came from.
    """
    cells, origins = tally.cells, np.arange(len(added.count))
    if cells.cluster is not None:
        added, origins = _in_clusters(added, cells.cluster, int(cells.count.sum()))

    def longer(scored: Scored | None, answers: Ints) -> Scored | None:
        def appended(key: int, column: ScoreColumn) -> ScoreColumn:
            ends: tuple[float, float] = (0, 1)
            if scored and scored.kind == "score":
                ends = np.nextafter(column.values.min(), -np.inf), np.nextafter(column.values.max(), np.inf)
            weights = np.ones(len(column.values), np.int64) if column.weights is None else column.weights
            keys = column.sort_keys
            if keys is not None:
                keys = np.append(keys, np.where(answers == key, SURE_LOG_ODDS, -SURE_LOG_ODDS))
            return replace(
                column,
                sort_keys=keys,
                sizes=np.append(column.sizes, np.ones_like(answers)),
                values=np.append(column.values, np.where(answers == key, ends[1], ends[0])),
                weights=np.append(weights, added.mass),
            )

        return _mapped(scored, appended)

    return Tally(
        cells.followed_by(added),
        longer(tally.scores, added.predicted),
        challengers={
            name: Rival(np.append(rival.predicted, added.actual), longer(rival.scores, added.actual))
            for name, rival in tally.challengers.items()
        },
    ), origins


def _in_clusters(added: Cells, clusters: Ints, cases: int) -> tuple[Cells, Ints]:
    """New clusters of the usual size, or larger if they would outnumber the others, each of like cases."""
    size = -(-max(cases, int(added.count.sum())) // len(np.unique(clusters)))
    pieces = -(-added.count // size)
    origins = np.arange(len(pieces)).repeat(pieces)
    count = np.full(len(origins), size)
    count[pieces.cumsum() - 1] = added.count - (pieces - 1) * size
    cluster = clusters.max() + 1 + np.arange(len(count))
    weight = None if added.weight is None else added.unit[origins] * count
    return replace(added.take(origins), count=count, cluster=cluster, weight=weight), origins


def _mapped(scored: Scored | None, change: Callable[[int, ScoreColumn], ScoreColumn]) -> Scored | None:
    return scored and replace(
        scored, columns={key: change(key, each) for key, each in scored.columns.items()}
    )
