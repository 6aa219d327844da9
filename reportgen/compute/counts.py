"""A confusion table, kept sparse: its non-zero cells in one fixed order, and its margins."""

from dataclasses import dataclass

import numpy as np

from reportgen.compute.tally import Cells, Ints


def compact(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and the position of each key among them."""
    if len(keys) == 0 or keys.min() < 0 or keys.max() > 8 * len(keys) + 64:
        return np.unique(keys, return_inverse=True)
    used = np.bincount(keys) > 0  # dense keys need no sort
    return np.flatnonzero(used), (np.cumsum(used) - 1)[keys]


def sum_by(index: Ints, counts: Ints, size: int) -> Ints:
    """Like `bincount`, which would round large counts to floats."""
    sums = np.zeros(size, np.int64)
    np.add.at(sums, index, counts)
    return sums


@dataclass(frozen=True)
class CountTable:
    # One entry a non-zero cell.
    actual: Ints
    predicted: Ints
    count: Ints
    # One entry a declared class: cases of it, cases given it as the answer, and cases that are both.
    support: Ints
    answers: Ints
    hits: Ints
    cases: int
    correct: int

    @property
    def present(self) -> Ints:
        """The classes that occur in the truth."""
        return self.support.nonzero()[0]

    @property
    def seen(self) -> Ints:
        """The classes that occur in the truth or in the predictions."""
        return (self.support + self.answers).nonzero()[0]

    def binary(self, positive: int) -> tuple[int, int, int, int]:
        """TP, FP, FN and TN of one class against the rest."""
        tp = int(self.hits[positive])
        fp, fn = int(self.answers[positive]) - tp, int(self.support[positive]) - tp
        return tp, fp, fn, self.cases - tp - fp - fn


def tabulate(cells: Cells, classes: int) -> CountTable:
    keys, position = compact(cells.actual.astype(np.int64) * classes + cells.predicted)
    count = sum_by(position, cells.count, len(keys))
    actual, predicted = np.divmod(keys[count > 0], classes)
    count = count[count > 0]
    hits = sum_by(actual, count * (actual == predicted), classes)
    support, answers = sum_by(actual, count, classes), sum_by(predicted, count, classes)
    return CountTable(actual, predicted, count, support, answers, hits, int(count.sum()), int(hits.sum()))
