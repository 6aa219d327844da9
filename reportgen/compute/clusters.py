"""What clustering does to each class's rates."""

import numpy as np

from reportgen.compute.counts import CountTable, compact
from reportgen.compute.design import mean_effect, rate_effect, rate_effects, rate_terms
from reportgen.compute.influence import influence
from reportgen.compute.tally import Cells, Floats
from reportgen.report.dataset import Clusters


def describe_clusters(cells: Cells) -> Clusters | None:
    if cells.cluster is None:
        return None
    correct = cells.count * (cells.actual == cells.predicted)
    clusters, _ = compact(cells.cluster[cells.count > 0])
    return Clusters(len(clusters), rate_effect(correct, cells.count, cells.cluster))


def class_effects(cells: Cells, classes: int) -> Floats:
    """The design effects of recall, precision, specificity, NPV and F1 (rows) for each class (columns)."""
    if cells.cluster is None:
        return np.ones((5, classes))
    _, cluster = compact(cells.cluster)
    sizes = np.bincount(cluster, cells.count).astype(float)
    # Only the pairs of cluster and class that occur: there may be a million of one and 5,000 of the other.
    pairs, position = compact(
        np.concatenate([cluster * classes + c for c in (cells.actual, cells.predicted)])
    )
    as_truth, as_answer = np.split(position, 2)
    right = cells.count * (cells.actual == cells.predicted)
    wrong = cells.count - right
    tp, fn, fp = (
        np.bincount(at, counts, len(pairs)).astype(float)
        for at, counts in ((as_truth, right), (as_truth, wrong), (as_answer, wrong))
    )
    pair_class, size = pairs % classes, sizes[pairs // classes]

    def by_class(errors: Floats, cases: Floats) -> Floats:
        terms = (cases, errors, *rate_terms(errors, cases))
        return np.array([np.bincount(pair_class, term, classes) for term in terms], float)

    # A cluster that has nothing to do with a class is all true negatives for it.
    everyone = np.array([sizes.sum(), 0, *(term.sum() for term in rate_terms(0 * sizes, sizes))])
    untouched = everyone[:, None] - by_class(0 * size, size)
    sums = (
        by_class(fn, tp + fn),
        by_class(fp, tp + fp),
        by_class(fp, size - tp - fn) + untouched,
        by_class(fn, size - tp - fp) + untouched,
        by_class(fn + fp, tp + fn + fp),
    )
    return np.array([rate_effects(rows[0], rows[1], rows[2:]) for rows in sums])


def joint_recall_effects(table: CountTable, cells: Cells, effects: Floats) -> Floats:
    """The recalls' design effects, raised where a cluster's errors go together across its classes."""
    if cells.cluster is None or len(table.present) < 2:
        return effects
    recalls = table.hits[table.present] / table.support[table.present]
    steps = influence(table, "recall_macro", recalls.mean()).of(cells.actual, cells.predicted)
    variances = np.bincount(cells.actual, steps**2 * cells.count, len(effects))
    apart = (variances * effects).sum()
    together = variances.sum() * mean_effect(steps, cells.count, cells.cluster)
    return effects * (together / apart) if together > apart > 0 else effects
