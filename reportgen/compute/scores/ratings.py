"""The back-test of each rating grade."""

from dataclasses import replace as with_fields

import numpy as np
from msgspec.structs import replace

from reportgen.compute.arrays import compact, sum_by
from reportgen.compute.inference.tails import holm
from reportgen.compute.scores.bands import Bands
from reportgen.compute.scores.calibration import Reliability, at_odds, odds_in_use
from reportgen.compute.scores.estimates import Sample
from reportgen.compute.tally import Floats, Grouping, Ints
from reportgen.report.record import Metric
from reportgen.report.risk import Grade
from reportgen.report.scores import TOLERATED


def back_test(grouping: Grouping, stated: Floats, sample: Sample) -> tuple[dict[str, Grade], Grade]:
    """Each grade, the safest first, and all together. `stated` has each cell's sum of probabilities."""
    used, codes = compact(grouping.codes)  # a grade may have no case with a truth and a probability
    tested = _tested(codes, len(used), stated, sample)
    adjusted = holm([grade.p for grade in tested])
    grades = {
        grouping.names[code]: replace(
            grade,
            pooled=grouping.pooled.get(code),
            underestimated=p <= sample.level.tail
            and (grade.observed.value or 0) >= TOLERATED[1] * grade.predicted,
        )
        for code, grade, p in zip(used.tolist(), tested, adjusted, strict=True)
    }
    (together,) = _tested(0 * grouping.codes, 1, stated, sample)
    return dict(sorted(grades.items(), key=lambda each: round(each[1].predicted, 12))), together


def lowest_p(codes: Ints, stated: Floats, sample: Sample) -> Metric:
    """Gives the lowest of the grades' p-values in Jeffreys' test. `codes` has each cell's grade."""
    grades, codes = compact(codes)
    # Few clusters leave the test no power, so a pass must also hold if the cases are independent.
    unclustered = Sample(with_fields(sample.cells, cluster=None), sample.table.settings)
    value, low = (
        min(grade.p for grade in _tested(codes, len(grades), stated, each)) for each in (sample, unclustered)
    )
    return Metric(value, min(low, value), value)


def p_of_twice_the_events(stated: Floats, sample: Sample) -> float:
    """Gives the p-value that the whole portfolio would have with twice the events that are predicted."""
    from scipy.special import betainc

    settings, cells = sample.table.settings, sample.cells
    assert settings.positive is not None
    (portfolio,) = _tested(np.zeros_like(cells.count), 1, stated, sample)
    effect = Bands(cells, np.zeros_like(cells.count), 1).effects(settings.positive, sample.level)[0]
    odds = odds_in_use(sample, settings) or 1
    predicted, doubled = (at_odds(min(times * portfolio.predicted, 1), 1 / odds) for times in (1, 2))
    cases = sample.cases / effect
    return float(betainc(cases * doubled + 0.5, cases * (1 - doubled) + 0.5, predicted))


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
