"""Means of what each case's probabilities lose against its truth."""

from dataclasses import replace
from functools import partial
from math import inf

import numpy as np

from reportgen.compute.scores.estimates import Estimate, Sample, unseen_share
from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import Flags, Floats, Ints
from reportgen.metrics import METRICS, formulas
from reportgen.metrics.kinds import Loss
from reportgen.metrics.of_scores import FLOOR
from reportgen.report.record import Metric

MIN_MINORITY = 20  # a few large losses make up these means, and a smaller sample may hold none of them
_LOSSES = formulas(Loss)

Columns = dict[int, ScoreRows]


class Losses:
    """Each cell's losses, added up once for the dataset and all its parts."""

    def __init__(self, columns: Columns, actual: Ints) -> None:
        self._actual = actual
        self._two_classes = len(columns) == 1
        self._extremes: list[Floats] = []  # the least and the most that binned probabilities could lose
        if not any(column.binned for column in columns.values()):
            self._sums, self.clipped = self._add_up([columns])
            return
        # Binned columns share no rows, so each is added up on its own.
        self._sums, self.clipped = self._add_up([{key: column} for key, column in columns.items()])
        if not self._two_classes:  # a row's squared errors add up to at most twice that of its true class
            self._sums[[loss.each_class for loss in _LOSSES.values()], 1] *= 4
        for kind in (True, False):
            moved = [{key: _at_extreme(column, (actual == key) == kind)} for key, column in columns.items()]
            self._extremes.append(self._add_up(moved)[0][:, 0])

    def _add_up(self, parts: list[Columns]) -> tuple[Floats, int]:
        """By loss, each cell's total and total of squares; and the number of cases clipped."""
        sums, clipped = np.zeros((len(_LOSSES), 2, len(self._actual))), 0

        def lost(loss: Loss, rows: slice, cells: Ints) -> Floats:
            nonlocal clipped
            actual = self._actual[cells]
            stated = ((column.values[rows], actual == key) for key, column in columns.items())
            if loss.each_class:
                return sum((loss.of(p - is_truth) for p, is_truth in stated), np.zeros(1))
            of_truth = np.ones(rows.stop - rows.start)
            for p, is_truth in stated:
                if self._two_classes:
                    of_truth = np.where(is_truth, p, 1 - p)
                elif is_truth.any():
                    np.copyto(of_truth, p, where=is_truth)
            impossible = of_truth < FLOOR
            clipped += int(
                impossible.sum() if first.weights is None else first.weights[rows][impossible].sum()
            )
            return loss.of(of_truth)

        for columns in parts:
            first = next(iter(columns.values()))
            sums += [first.cell_sums(partial(lost, loss), squares=True) for loss in _LOSSES.values()]
        return sums, clipped

    def metrics(self, sample: Sample) -> dict[str, Metric]:
        if not sample.cases:
            return dict.fromkeys(_LOSSES, Metric(None, reason="no_cases"))
        metrics, z = {}, sample.level.z
        for at, (name, loss) in enumerate(_LOSSES.items()):
            mean = self._mean(at, sample)._replace(reach_at_end=unseen_share(sample.all_units, sample.level))
            # With two classes, only the positive one counts.
            ceiling = METRICS[name].high / (2 if self._two_classes and loss.each_class else 1)
            metrics[name] = mean.bounded(z, ceiling) if ceiling < inf else mean.positive(z)
        return metrics

    def _mean(self, loss: int, sample: Sample) -> Estimate:
        totals, squares = (line if sample.is_whole else line[sample.index] for line in self._sums[loss])
        mean = float(totals.sum()) / sample.cases
        if min(sample.units.sum() - sample.units.max(), sample.all_units) < MIN_MINORITY:
            return Estimate(mean, 0)
        excess = totals - mean * sample.cells.mass
        influence = excess, np.maximum(squares - mean * (totals + excess), 0)
        variance = sample.variance(*influence) / (sample.cases * (sample.cases - 1))
        if not self._extremes:
            return Estimate(mean, variance)
        least, most = (float(each[loss, sample.index].sum()) / sample.cases for each in self._extremes)
        return Estimate(mean, variance, (mean - least, most - mean))


def _at_extreme(column: ScoreRows, raised_cells: Flags) -> ScoreRows:
    """Every probability of a bin lies between the means of the bins on either side. Move it to one."""
    means, position = np.unique(column.values, return_inverse=True)
    neighbours = np.concatenate([[0], means, [1]])[position + 2 * np.repeat(raised_cells, column.sizes)]
    return replace(
        column, values=np.where(np.isin(means, column.unmixed)[position], column.values, neighbours)
    )
