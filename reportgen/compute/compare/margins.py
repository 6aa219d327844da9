"""The difference between two models on the same cases, in any metric."""

from dataclasses import replace
from math import sqrt

import numpy as np

from reportgen.compute.counts.evaluate import evaluate_table
from reportgen.compute.counts.influence import influence
from reportgen.compute.counts.ordered_classes import graded_steps
from reportgen.compute.inference.intervals import add, difference, scaled, with_limits
from reportgen.compute.scores.estimates import Sample
from reportgen.compute.scores.risk import gini
from reportgen.compute.scores.score_metrics import ScoreMetrics, row_variance
from reportgen.compute.tally import Floats, Rival, Settings, Tally
from reportgen.metrics import METRICS
from reportgen.metrics.kinds import Graded, Loss
from reportgen.report.record import Metric


def paired_difference(name: str, tally: Tally, rival: Rival, settings: Settings) -> Metric:
    """The model minus the rival, from the difference of each case's two influences."""
    if name == "gini":
        return gini(paired_difference("auc", tally, rival, settings), offset=0)
    sample = Sample(tally.cells, settings)
    if tally.scores and rival.scores:
        models = [
            ScoreMetrics(scored, tally.cells, settings, only=name) for scored in (tally.scores, rival.scores)
        ]
        ours, theirs = (model.measure(sample).metrics[name] for model in models)
        if None in (ours.value, theirs.value, ours.low, theirs.low):
            return difference(ours, theirs)
        if any(model.binned for model in models):  # the pairing is lost, and this holds whatever it was
            return Metric(*add(with_limits(ours), scaled(with_limits(theirs), -1), 1))
        apart = np.subtract(*(model.row_influence(name, sample) for model in models))
        variance = row_variance(apart, next(iter(models[0].columns.values())), sample)
        present = sample.units[sample.units > 0]
        step = 1 / (
            sample.all_units
            if isinstance(METRICS[name].formula, Loss)
            else present.min() * (len(present) - 1)
        )
    else:
        samples = sample, Sample(replace(tally.cells, predicted=rival.predicted), settings)
        ours, theirs = (evaluate_table(each.table).metrics[name] for each in samples)
        if ours.value is None or theirs.value is None:
            return difference(ours, theirs)
        (own, step), (other, other_step) = (
            _steps(name, ours.value, sample),
            _steps(name, theirs.value, samples[1]),
        )
        mass = tally.cells.mass
        variance = sample.variance((own - other) * mass, (own - other) ** 2 * mass)
        step = max(step, other_step) * max(sample.cases / sample.all_units, tally.cells.unit.max())
    gain, z = (ours.value or 0.0) - (theirs.value or 0.0), settings.level.z
    # Models that agree on every case seen may still differ on z² that were not, each moving it by `step`.
    reach = float(max(z * sqrt(variance), z**2 * step / (1 + z**2 * step)))
    return Metric(gain, gain - reach, gain + reach) if 0 < reach < np.inf else Metric(gain)


def _steps(name: str, value: float, sample: Sample) -> tuple[Floats, float]:
    """How far a case of each cell moves the metric, and the most that changing one answer could."""
    cells, table, formula = sample.cells, sample.table, METRICS[name].formula
    if isinstance(formula, Graded) and (found := graded_steps(table, formula)):
        return found[1][cells.actual, cells.predicted], float(np.ptp(found[1][table.present], axis=1).max())
    moves = influence(table, name, value)
    most = np.abs(moves.hit - moves.miss)[table.present].max() + np.abs(moves.alarm).max()
    return moves.of(cells.actual, cells.predicted), float(most)
