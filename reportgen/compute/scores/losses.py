"""The Brier score and log loss: means of what each case's probabilities lose against its truth."""

from dataclasses import replace

import numpy as np

from reportgen.compute.scores.estimates import Estimate, Sample, unseen_share
from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import Flags, Floats, Ints
from reportgen.report.record import Metric

FLOOR = float(np.finfo(np.float64).eps)  # log loss takes no probability for less, as in scikit-learn
MIN_MINORITY = 20  # a few large losses make up these means, and a smaller sample may hold none of them
_BRIER, _LOG_LOSS = 0, 1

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
            self._sums[_BRIER, 1] *= 4
        for kind in (True, False):
            moved = [{key: _at_extreme(column, (actual == key) == kind)} for key, column in columns.items()]
            self._extremes.append(self._add_up(moved)[0][:, 0])

    def _add_up(self, parts: list[Columns]) -> tuple[Floats, int]:
        """By loss, each cell's total and total of squares; and the number of cases clipped."""
        sums, clipped = np.zeros((2, 2, len(self._actual))), 0

        def squared_error(rows: slice, cells: Ints) -> Floats:
            actual, total = self._actual[cells], np.zeros(rows.stop - rows.start)
            for key, column in columns.items():
                total += np.square(column.values[rows] - (actual == key))
            return total

        def surprise(rows: slice, cells: Ints) -> Floats:
            nonlocal clipped
            actual, of_truth = self._actual[cells], np.ones(rows.stop - rows.start)
            for key, column in columns.items():
                stated, is_truth = column.values[rows], actual == key
                if self._two_classes:
                    of_truth = np.where(is_truth, stated, 1 - stated)
                elif is_truth.any():
                    np.copyto(of_truth, stated, where=is_truth)
            impossible = of_truth < FLOOR
            clipped += int(
                np.count_nonzero(impossible)
                if first.weights is None
                else first.weights[rows][impossible].sum()
            )
            return -np.log(np.maximum(of_truth, FLOOR))

        for columns in parts:
            first = next(iter(columns.values()))
            sums[_BRIER] += first.cell_sums(squared_error, squares=True)
            sums[_LOG_LOSS] += first.cell_sums(surprise, squares=True)
        return sums, clipped

    def metrics(self, sample: Sample) -> dict[str, Metric]:
        if not sample.cases:
            return dict.fromkeys(("brier", "log_loss"), Metric(None, reason="no_cases"))
        brier = self._mean(_BRIER, sample)._replace(reach_at_end=unseen_share(sample.all_units))
        return {
            "brier": brier.bounded(1 if self._two_classes else 2),
            "log_loss": self._mean(_LOG_LOSS, sample).positive(),
        }

    def _mean(self, loss: int, sample: Sample) -> Estimate:
        totals, squares = (line if sample.is_whole else line[sample.index] for line in self._sums[loss])
        mean = float(totals.sum()) / sample.cases
        if min(sample.units.sum() - sample.units.max(), sample.all_units) < MIN_MINORITY:
            return Estimate(mean, 0)
        excess = totals - mean * sample.cells.count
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
