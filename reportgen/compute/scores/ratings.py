"""The back-test of each rating grade."""

from dataclasses import replace as with_fields

import numpy as np
from msgspec.structs import replace

from reportgen.compute.arrays import sum_by
from reportgen.compute.distribution import concentration, distribution
from reportgen.compute.inference.tails import holm
from reportgen.compute.reweighting import at_declared_prevalence
from reportgen.compute.scores.bands import Bands
from reportgen.compute.scores.calibration import Reliability, at_odds, odds_in_use
from reportgen.compute.scores.estimates import Sample
from reportgen.compute.scores.score_metrics import ScoreMetrics
from reportgen.compute.tally import Cells, Floats, Grouping, Ints, Tally
from reportgen.report.evaluation import MOST_UNPLACED
from reportgen.report.record import Metric
from reportgen.report.risk import Grade
from reportgen.report.scores import TOLERATED


def back_test(grouping: Grouping, scores: ScoreMetrics, sample: Sample) -> tuple[dict[str, Grade], Grade]:
    """Return each grade, the safest first, and all together. Only probabilities have Jeffreys' test."""
    codes, size = grouping.codes, len(grouping.names)
    stated = None if scores.stated is None else scores.stated[0]
    grades = _graded(codes, size, stated, sample)
    if stated is None:
        (column,) = scores.columns.values()
        sums = column.cell_sums(lambda rows, _: column.values[rows] / sample.cases)  # or it could overflow
        risks = np.bincount(codes, sums, size) / np.bincount(codes, sample.cells.mass / sample.cases, size)
    else:
        risks = np.array([grade.predicted for grade in grades]).round(12)
        adjusted = holm([grade.p for grade in grades if grade.p is not None])
        grades = [
            replace(grade, underestimated=p <= sample.level.tail and _is_a_quarter_above(grade))
            for grade, p in zip(grades, adjusted, strict=True)
        ]
    in_order = {
        grouping.names[code]: replace(grades[code], pooled=grouping.pooled.get(code))
        for code in risks.argsort(kind="stable").tolist()
    }
    (together,) = _graded(0 * codes, 1, stated, sample)
    return in_order, together


def _is_a_quarter_above(grade: Grade) -> bool:
    observed, predicted = grade.observed.value, grade.predicted
    return observed is not None and predicted is not None and observed >= TOLERATED[1] * predicted


def grade_metrics(grouping: Grouping, stated: Floats | None, sample: Sample) -> dict[str, Metric]:
    """Concentration and, where there are probabilities and truths, the lowest p-value."""
    whole, cells = grouping.unpooled or grouping, _in_use(sample)
    graded = np.flatnonzero(whole.codes != (whole.names.index("") if "" in whole.names else -1))
    names = ["concentration", *["jeffreys_p"] * (stated is not None)]
    if cells.mass[graded].sum() < (1 - MOST_UNPLACED) * cells.mass.sum():
        return dict.fromkeys(names, Metric(None, reason="ungraded"))
    shares = distribution(cells.take(graded), whole.codes[graded], len(whole.names))
    metrics = {"concentration": concentration(shares, sample.level)}
    if stated is not None:
        # Few clusters leave the test no power, so a pass must also hold if the cases are independent.
        unclustered = Sample(with_fields(sample.cells, cluster=None), sample.table.settings)
        value, low = (
            min(
                grade.p
                for grade in _graded(grouping.codes, len(grouping.names), stated, each)
                if grade.p is not None
            )
            for each in (sample, unclustered)
        )
        metrics["jeffreys_p"] = Metric(value, min(low, value), value)
    return metrics


def _in_use(sample: Sample) -> Cells:
    return at_declared_prevalence(Tally(sample.cells), sample.table.settings).cells


def _graded(codes: Ints, size: int, stated: Floats | None, sample: Sample) -> list[Grade]:
    """Count and test each grade. `stated` has each cell's sum of probabilities, if there are any."""
    from scipy.special import betainc

    settings, cells = sample.table.settings, sample.cells
    assert settings.positive is not None
    bands, is_event = Bands(cells, codes, size), cells.actual == settings.positive
    masses, effects = bands.masses(settings.positive), bands.effects(settings.positive, sample.level)
    sums = np.zeros_like(masses)
    if stated is not None:
        sums = np.array([np.bincount(codes, stated * side, size) for side in (is_event, ~is_event)], float)
    table, odds = Reliability(masses, sums, effects, 1, cells.scale), odds_in_use(sample, settings) or 1
    predicted = p = [None] * size
    if stated is not None:
        means = table.predicted(odds).tolist()
        in_sample = [at_odds(share, 1 / odds) for share in means]
        predicted, p = means, betainc(*(masses / effects + 0.5), in_sample).tolist()
    counts = (sum_by(codes, each, size).tolist() for each in (cells.count, cells.count * is_event))
    shares = (np.dot([odds, 1], masses) / np.dot([odds, 1], masses).sum()).tolist()
    grades = list(map(Grade, *counts, shares, predicted, table.rates(settings, odds), p))
    if sample.table.design is None:
        return grades
    return [
        replace(
            grade,
            weighted=(cases * cells.scale, events * cells.scale) if cells.scale else None,
            effective=(cases / effect, events / effect),
        )
        for grade, cases, events, effect in zip(
            grades, masses.sum(0).tolist(), masses[0].tolist(), effects.tolist(), strict=True
        )
    ]
