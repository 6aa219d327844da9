"""A confusion table, kept sparse: its non-zero cells in one fixed order, and its margins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.compute.arrays import compact, sum_by
from reportgen.compute.inference.design_effects import SamplingDesign
from reportgen.compute.inference.intervals import Rate
from reportgen.compute.tally import Cells, Flags, Floats, Ints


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
    design: SamplingDesign | None  # if the cases are clustered or weighted

    @cached_property
    def present(self) -> Ints:
        """The classes that occur in the truth."""
        return self.support.nonzero()[0]

    @cached_property
    def seen(self) -> Ints:
        """The classes that occur in the truth or in the predictions."""
        return (self.support + self.answers).nonzero()[0]

    def binary(self, positive: int) -> tuple[int, int, int, int]:
        """TP, FP, FN and TN of one class against the rest."""
        tp = int(self.hits[positive])
        fp, fn = int(self.answers[positive]) - tp, int(self.support[positive]) - tp
        return tp, fp, fn, self.cases - tp - fp - fn

    def rate(self, chosen: Flags, among: Flags | None = None) -> Rate:
        """The share of cases that are in the chosen cells, of all cases or of those `among` some cells."""
        among = np.ones_like(chosen) if among is None else among
        hits, total = int(self.count[chosen & among].sum()), int(self.count[among].sum())
        return Rate(
            hits, total, self.design.rate_effect(chosen & among, among) if self.design and total else 1.0
        )

    def mean_effect(self, values: Floats) -> float:
        """The design effect on the mean of a value that each case of a cell has."""
        return self.design.mean_effect(values, self.count) if self.design else 1.0


def tabulate(cells: Cells, classes: int) -> CountTable:
    keys, position = compact(cells.actual.astype(np.int64, copy=False) * classes + cells.predicted)
    count = sum_by(position, cells.count, len(keys))
    used = count > 0
    actual, predicted = np.divmod(keys[used], classes)
    count, design = count[used], None
    if (cells.cluster is not None or cells.unit is not None) and len(count):
        if not used.all():  # entries without cases add nothing, wherever they go
            position = np.maximum(used.cumsum() - 1, 0)[position]
        if cells.cluster is not None:
            design = SamplingDesign.of_clusters(position, cells.count, cells.cluster, len(count))
        elif cells.unit is not None:
            design = SamplingDesign.of_weights(position, cells.count, cells.unit, len(count))
    hits = sum_by(actual, count * (actual == predicted), classes)
    support, answers = sum_by(actual, count, classes), sum_by(predicted, count, classes)
    cases, correct = int(count.sum()), int(hits.sum())
    return CountTable(actual, predicted, count, support, answers, hits, cases, correct, design)
