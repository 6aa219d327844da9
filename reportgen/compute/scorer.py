"""The metrics that one model's scores give, on a dataset or on any part of it."""

from collections.abc import Callable
from dataclasses import dataclass
from math import fsum, sqrt

import numpy as np
from msgspec.structs import replace

from reportgen.compute.discrimination import AUC, discriminate
from reportgen.compute.estimates import Estimate, Sample
from reportgen.compute.losses import Losses
from reportgen.compute.ranking import Ranking
from reportgen.compute.score_rows import ScoreRows
from reportgen.compute.tally import Cells, Floats, Scored, Settings
from reportgen.report.evaluation import Evaluation
from reportgen.report.metrics import Metric, Reason

MIN_UNITS = 10  # cases (or clusters) on each side of a ranking; with fewer, its intervals do not cover
_RANK_MEASURES = ("auc", "average_precision")


@dataclass(frozen=True)
class Measured:
    metrics: dict[str, Metric]
    by_class: dict[int, list[Estimate]]  # of the classes that occur beside others
    auc: Estimate | None
    has_intervals: bool
    auc_influence: Floats | None  # row by row, if it was needed


class Scorer:
    def __init__(self, scored: Scored, cells: Cells, settings: Settings) -> None:
        self.settings = settings
        self.columns = {key: ScoreRows.of(column) for key, column in sorted(scored.columns.items())}
        self.binned = any(column.binned for column in self.columns.values())
        self.losses = Losses(self.columns, cells.actual) if scored.kind == "probability" else None

    def measure(
        self, sample: Sample, *, paired: bool = False, visit: Callable[[int, Ranking], None] | None = None
    ) -> Measured:
        """`visit` sees each class's ranking, which is too large to keep."""
        clustered = sample.cells.cluster is not None
        # Classes share their rows, and so do two models: their errors add up row by row.
        joint = not self.binned and (paired or len(self.columns) > 1)
        by_class: dict[int, list[Estimate]] = {}
        together = None
        for key, column in self.columns.items():
            if not (visit or 0 < sample.support[key] < sample.cases):
                continue
            positive = sample.cells.actual == key
            ranking = Ranking.of(column, sample.index[positive], sample.index[~positive])
            if visit:
                visit(key, ranking)
            if not ranking.has_both:
                continue
            found = discriminate(ranking, keep_influences=joint or clustered)
            del ranking
            by_class[key] = found.estimates
            if joint or clustered:
                rows = column if sample.is_whole else column.take(sample.index)
                influence = found.by_row(rows, positive, auc_only=not clustered and len(self.columns) == 1)
                if clustered:
                    by_class[key] = [
                        estimate._replace(variance=row_variance(line, rows, sample))
                        for estimate, line in zip(found.estimates, influence, strict=True)
                    ]
                if joint:
                    together = influence if together is None else np.add(together, influence, out=together)

        losses = self.losses.metrics(sample) if self.losses else {}
        if not by_class:
            undefined = Metric(None, reason=_why_undefined(sample, self.settings.positive))
            return Measured(dict.fromkeys(_RANK_MEASURES, undefined) | losses, {}, None, False, None)
        means = [_mean(estimates) for estimates in zip(*by_class.values(), strict=True)]
        if together is not None and len(by_class) > 1:
            together /= len(by_class)
            means = [
                mean._replace(variance=row_variance(line, rows, sample))
                for mean, line in zip(means, together, strict=True)
            ]
        sides = {key: min(sample.units[key], sample.units.sum() - sample.units[key]) for key in by_class}
        # A class weighs on the error of the average by one over its size, hence the harmonic mean.
        has_intervals = len(sides) / fsum(1 / units for units in sides.values()) > MIN_UNITS - 1e-9
        means = _trusted(means, has_intervals)
        return Measured(
            {name: mean.bounded() for name, mean in zip(_RANK_MEASURES, means, strict=True)} | losses,
            {key: _trusted(by_class[key], units >= MIN_UNITS) for key, units in sides.items()},
            means[AUC],
            has_intervals,
            together[AUC] if paired and together is not None else None,
        )

    def added_to(self, evaluation: Evaluation, sample: Sample, measured: Measured) -> Evaluation:
        """The evaluation of the same sample, with the metrics of the scores."""
        per_class = dict(evaluation.per_class)
        for key in self.columns:
            name = self.settings.classes[key]
            if key in measured.by_class:
                auc, average = (estimate.bounded() for estimate in measured.by_class[key])
            else:
                auc = average = Metric(None, reason=_why_undefined(sample, key))
            if name in per_class:
                per_class[name] = replace(per_class[name], auc=auc, average_precision=average)
        if self.settings.positive is not None:  # the other class, ranked the other way, has the same AUC
            name = self.settings.classes[1 - self.settings.positive]
            per_class[name] = replace(per_class[name], auc=measured.metrics["auc"])
        return replace(evaluation, metrics=evaluation.metrics | measured.metrics, per_class=per_class)


def row_variance(influence: Floats, rows: ScoreRows, sample: Sample) -> float:
    if sample.cells.cluster is None and rows.weights is None:
        return float(np.einsum("i,i", influence, influence))
    return sample.variance(rows.cell_sums(lambda block, _: influence[block], squares=True))


def _mean(estimates: tuple[Estimate, ...]) -> Estimate:
    """With the largest variance that the mean can have, whatever the classes have in common."""
    figures = ((each.value, sqrt(each.variance), *each.slack) for each in estimates)
    value, error, below, above = (fsum(line) / len(estimates) for line in zip(*figures, strict=True))
    return Estimate(value, error**2, (below, above))


def _trusted(estimates: list[Estimate], enough: bool) -> list[Estimate]:
    return estimates if enough else [estimate._replace(variance=0) for estimate in estimates]


def _why_undefined(sample: Sample, key: int | None) -> Reason:
    if not sample.cases:
        return "no_cases"
    if key is None:
        return "one_class"
    return "no_other_class" if sample.support[key] else "class_absent"
