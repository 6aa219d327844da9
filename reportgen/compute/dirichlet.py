"""Intervals from seeded Dirichlet draws on a table of a few classes."""

import numpy as np

from reportgen.compute.counts import CountTable
from reportgen.compute.tails import TAIL, seeded
from reportgen.compute.tally import Floats

DRAWS = 1_999
_RANK = round(TAIL * (DRAWS + 1))


def _figures(tables: Floats, present: Floats) -> dict[str, Floats]:
    """Every figure for each of many tables, indexed by actual, predicted and draw."""
    classes = np.arange(len(tables))
    tp = tables[classes, classes]
    tables[classes, classes] = 0
    fn, fp = tables.sum(1), tables.sum(0)
    support, answers = tp + fn, tp + fp
    # Sums of the other classes, since total minus own would cancel at extreme imbalance.
    others = 1 - np.eye(len(tables))
    not_support, not_answers = others @ support, others @ answers
    agreement = (tp * not_support - support * fp).sum(0)
    figures = {
        "mcc": agreement / np.sqrt((support * not_support).sum(0) * (answers * not_answers).sum(0)),
        "kappa": agreement / (support * not_answers).sum(0),
    }
    weights = support * present[:, None]
    weights /= weights.sum(0)
    for name, rates in (
        ("recall", tp / support),
        ("precision", tp / answers),
        ("f1", 2 * tp / (support + answers)),
    ):
        figures[f"{name}_macro"] = present @ rates / present.sum()
        figures[f"{name}_weighted"] = (weights * rates).sum(0)
    return figures


def dirichlet_limits(table: CountTable, names: list[str], effect: float) -> dict[str, tuple[float, float]]:
    seen = table.seen
    shapes = np.full((len(seen), len(seen)), 2 / len(seen) ** 2)
    shapes[np.searchsorted(seen, table.actual), np.searchsorted(seen, table.predicted)] += (
        table.count / effect
    )
    random = seeded()
    tables = np.array([[random.standard_gamma(shape, DRAWS) for shape in row] for row in shapes.tolist()])
    figures = _figures(tables, (table.support[seen] > 0).astype(float))
    ordered = np.sort([figures[name] for name in names])
    return dict(zip(names, map(tuple, ordered[:, [_RANK - 1, -_RANK]].tolist()), strict=True))
