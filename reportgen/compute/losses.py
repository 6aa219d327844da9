"""The Brier score and log loss: means of what each case's probabilities lose against its truth."""

from functools import partial

import numpy as np

from reportgen.compute.estimates import Estimate, Sample
from reportgen.compute.score_rows import ScoreRows
from reportgen.compute.tally import Floats, Ints
from reportgen.report.metrics import Metric

FLOOR = float(np.finfo(np.float64).eps)  # log loss takes no probability for less, as in scikit-learn
MIN_MINORITY = 20  # a few large losses make up these means, and a smaller sample may hold none of them

Columns = dict[int, ScoreRows]


class Losses:
    """Each cell's losses, added up once for the dataset and all its parts."""

    def __init__(self, columns: Columns, actual: Ints) -> None:
        self._actual = actual
        self._two_classes = len(columns) == 1
        self._binned = any(column.binned for column in columns.values())
        # Binned columns share no rows, so each is added up on its own.
        aligned = [{key: column} for key, column in columns.items()] if self._binned else [columns]
        self._brier, self._log_loss = np.zeros((2, 2, len(actual)))
        self.clipped = 0
        for part in aligned:
            rows = next(iter(part.values()))
            self._brier += rows.cell_sums(partial(self._squared_error, part), squares=True)
            self._log_loss += rows.cell_sums(partial(self._surprise, part), squares=True)

    def _squared_error(self, columns: Columns, rows: slice, cells: Ints) -> Floats:
        actual, total = self._actual[cells], np.zeros(len(cells))
        for key, column in columns.items():
            total += np.square(column.values[rows] - (actual == key))
        return total

    def _surprise(self, columns: Columns, rows: slice, cells: Ints) -> Floats:
        """Also counts the cases that it clips."""
        actual, of_truth = self._actual[cells], np.ones(len(cells))
        for key, column in columns.items():
            stated = column.values[rows]
            of_truth = np.where(actual == key, stated, 1 - stated if self._two_classes else of_truth)
        impossible = of_truth < FLOOR
        self.clipped += int(
            (impossible if column.weights is None else column.weights[rows][impossible]).sum()
        )
        return -np.log(np.maximum(of_truth, FLOOR))

    def metrics(self, sample: Sample) -> dict[str, Metric]:
        if not sample.cases:
            return dict.fromkeys(("brier", "log_loss"), Metric(None, reason="no_cases"))
        return {
            "brier": self._mean(self._brier, sample).bounded(1 if self._two_classes else 2),
            "log_loss": self._mean(self._log_loss, sample).positive(),
        }

    def _mean(self, sums: Floats, sample: Sample) -> Estimate:
        totals, squares = sums[:, sample.index]
        mean = float(totals.sum()) / sample.cases
        if self._binned or sample.units.sum() - sample.units.max() < MIN_MINORITY:
            return Estimate(mean, 0)
        excess = totals - mean * sample.cells.count
        influence = np.array([excess, np.maximum(squares - mean * (totals + excess), 0)])
        return Estimate(mean, sample.variance(influence) / (sample.cases * (sample.cases - 1)))
