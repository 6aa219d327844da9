"""Available-case analysis: each figure uses every case that has what it needs."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from reportgen.compute.reweighting import subset
from reportgen.compute.tally import DECLINED, Flags, Scope, Scored, Tally
from reportgen.report.judgements import Gap


class Needs(NamedTuple):
    truth: bool = False
    answer: bool = False
    score: bool = False
    challengers: tuple[str, ...] = ()  # of whom the same answer or score is needed


def available(tally: Tally, needs: Needs) -> Tally:
    """Gives the cases that have what is needed: the very tally, if all do."""
    return chosen(tally, has(tally, needs))


def chosen(tally: Tally, cells: Flags) -> Tally:
    return tally if cells.all() else subset(tally, np.flatnonzero(cells))


def has(tally: Tally, needs: Needs) -> Flags:
    """Tells for each cell whether it is surely in scope, has a weight, and has what is needed."""
    usable = np.ones(len(tally.cells.count), bool)
    for cells in gaps(tally, needs).values():
        usable &= ~cells
    return usable if tally.weightless is None else usable & ~tally.weightless


def gaps(tally: Tally, needs: Needs) -> dict[Gap, Flags]:
    """Marks the cells that lack each thing needed. A cell may lack several."""
    found: dict[Gap, Flags] = {}
    if tally.scope is not None:
        found["filter"], found["date"], found["group"] = (
            tally.scope == scope for scope in (Scope.FILTER, Scope.DATE, Scope.GROUP)
        )
    models = [tally, *map(tally.as_model, needs.challengers)]
    if needs.answer or needs.score:
        lacking = [_lacks_output(model, needs) for model in models]
        declined = [
            own & (model.cells.predicted == DECLINED) for own, model in zip(lacking, models, strict=True)
        ]
        found["declined"] = np.logical_or.reduce(declined)
        found["answer" if needs.answer else "score"] = lacking[0] & ~declined[0]
        if needs.challengers:
            found["challenger"] = np.logical_or.reduce(np.array(lacking[1:]) & ~np.array(declined[1:]))
    if needs.truth:
        found["truth"] = tally.cells.actual < 0
    return {gap: cells for gap, cells in found.items() if cells.any()}


def _lacks_output(tally: Tally, needs: Needs) -> Flags:
    lacking = tally.cells.predicted < 0 if needs.answer else np.zeros(len(tally.cells.count), bool)
    return lacking | ~has_score(tally.scores, len(lacking)) if needs.score else lacking


def has_score(scored: Scored | None, cells: int) -> Flags:
    return np.full(cells, scored is not None) if scored is None or scored.known is None else scored.known


def count_gaps(tally: Tally, needs: Needs) -> Counter[Gap]:
    """Counts the cases that lack something needed, each under the first thing that it lacks."""
    counts: Counter[Gap] = Counter()
    rest = np.ones(len(tally.cells.count), bool)
    for gap, cells in gaps(tally, needs).items():
        counts[gap] = int(tally.cells.count[cells & rest].sum())
        rest &= ~cells
    return +counts
