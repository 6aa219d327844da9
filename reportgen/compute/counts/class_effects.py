"""What clustering does to each class's rates."""

import numpy as np

from reportgen.compute.arrays import compact, run_starts
from reportgen.compute.counts.count_table import CountTable
from reportgen.compute.counts.influence import influence
from reportgen.compute.inference.design_effects import rate_effects, rate_terms
from reportgen.compute.tally import Floats
from reportgen.report.dataset_result import Clusters


def describe_clusters(table: CountTable) -> Clusters | None:
    if table.design is None:
        return None
    return Clusters(table.design.clusters, table.rate(table.actual == table.predicted).effect)


def class_effects(table: CountTable) -> Floats:
    """The design effects of recall, precision, specificity, NPV and F1 (rows) for each class (columns)."""
    design, classes = table.design, len(table.support)
    if design is None:
        return np.ones((5, classes))
    # Only the pairs of class and cluster that occur: there may be 5,000 of one and a million of the other.
    clusters = len(design.sizes)
    keys = np.array([table.actual, table.predicted]) * clusters
    pairs, position = compact((keys.take(design.cell, axis=1) + design.cluster).ravel())
    as_truth, as_answer = np.split(position, 2)
    right = design.count * (table.actual == table.predicted)[design.cell]
    wrong = design.count - right
    tp, fn, fp = (
        np.bincount(at, counts, len(pairs)).astype(float, copy=False)
        for at, counts in ((as_truth, right), (as_truth, wrong), (as_answer, wrong))
    )
    pair_class, cluster = np.divmod(pairs, clusters)
    size, copies, starts = design.sizes[cluster], design.copies[cluster], run_starts(pair_class)

    def by_class(errors: Floats, cases: Floats) -> Floats:
        sums = [np.add.reduceat(term, starts) for term in rate_terms(errors, cases, copies)]
        padded = np.zeros((len(sums), classes))
        padded[:, pair_class[starts]] = sums
        return padded

    # A cluster that has nothing to do with a class is all true negatives for it.
    everyone = [[term.sum()] for term in rate_terms(0 * design.sizes, design.sizes, design.copies)]
    untouched = everyone - by_class(0 * size, size)
    sums = (
        by_class(fn, tp + fn),
        by_class(fp, tp + fp),
        by_class(fp, size - tp - fn) + untouched,
        by_class(fn, size - tp - fp) + untouched,
        by_class(fn + fp, tp + fn + fp),
    )
    return rate_effects(np.stack(sums, axis=1))


def joint_recall_effects(table: CountTable, effects: Floats) -> Floats:
    """The recalls' design effects, raised where a cluster's errors go together across its classes."""
    if table.design is None or len(table.present) < 2:
        return effects
    recalls = table.hits[table.present] / table.support[table.present]
    steps = influence(table, "recall_macro", recalls.mean()).of(table.actual, table.predicted)
    variances = np.bincount(table.actual, steps**2 * table.count, len(effects))
    apart = (variances * effects).sum()
    together = variances.sum() * table.mean_effect(steps)
    return effects * (together / apart) if together > apart > 0 else effects
