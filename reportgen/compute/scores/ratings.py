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
from reportgen.compute.tally import Cells, Floats, Grouping, Ints, Tally
from reportgen.report.evaluation import MOST_UNPLACED
from reportgen.report.record import Metric
from reportgen.report.risk import Grade
from reportgen.report.scores import TOLERATED


def back_test(grouping: Grouping, stated: Floats, sample: Sample) -> tuple[dict[str, Grade], Grade]:
    """Each grade, the safest first, and all together. `stated` has each cell's sum of probabilities."""
    tested = _tested(grouping.codes, len(grouping.names), stated, sample)
    adjusted = holm([grade.p for grade in tested])
    grades = {
        name: replace(
            grade,
            pooled=grouping.pooled.get(code),
            underestimated=adjusted[code] <= sample.level.tail
            and (grade.observed.value or 0) >= TOLERATED[1] * grade.predicted,
        )
        for code, (name, grade) in enumerate(zip(grouping.names, tested, strict=True))
    }
    (together,) = _tested(0 * grouping.codes, 1, stated, sample)
    return dict(sorted(grades.items(), key=lambda each: round(each[1].predicted, 12))), together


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
            min(grade.p for grade in _tested(grouping.codes, len(grouping.names), stated, each))
            for each in (sample, unclustered)
        )
        metrics["jeffreys_p"] = Metric(value, min(low, value), value)
    return metrics


def _in_use(sample: Sample) -> Cells:
    return at_declared_prevalence(Tally(sample.cells), sample.table.settings).cells


def _tested(codes: Ints, size: int, stated: Floats, sample: Sample) -> list[Grade]:
    from scipy.special import betainc

    settings, cells = sample.table.settings, sample.cells
    assert settings.positive is not None
    bands, is_event = Bands(cells, codes, size), cells.actual == settings.positive
    masses, effects = bands.masses(settings.positive), bands.effects(settings.positive, sample.level)
    sums = np.array([np.bincount(codes, stated * side, size) for side in (is_event, ~is_event)], float)
    table, odds = Reliability(masses, sums, effects, 1, cells.scale), odds_in_use(sample, settings) or 1
    predicted = table.predicted(odds).tolist()
    p = betainc(*(masses / effects + 0.5), [at_odds(share, 1 / odds) for share in predicted])
    counts = (sum_by(codes, each, size).tolist() for each in (cells.count, cells.count * is_event))
    shares = (np.dot([odds, 1], masses) / np.dot([odds, 1], masses).sum()).tolist()
    return list(map(Grade, *counts, shares, predicted, table.rates(settings, odds), p.tolist()))
