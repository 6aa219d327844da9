"""Findings that grades, net benefit and stability give."""

from collections.abc import Iterator
from math import comb, hypot, isclose
from typing import NamedTuple

from reportgen.checks.findings_subject import Facts, Subject, surely_below
from reportgen.report.parts import is_pool
from reportgen.report.risk import MUCH_DRIFT, SOME_DRIFT


class _Rate(NamedTuple):
    grade: str
    predicted: float | None
    value: float
    low: float
    high: float


def grade_underestimated(subject: Subject) -> Iterator[Facts]:
    grades = subject.dataset.grades
    marked = {
        name: grade.p
        for name, grade in grades.items()
        if grade.underestimated and grade.p is not None and not is_pool(name)
    }
    if marked:
        name = min(marked, key=marked.__getitem__)
        yield {
            "grade": name,
            "predicted": grades[name].predicted,
            "observed": grades[name].observed.value,
            "others": len(marked) - 1,
        }


def grades_out_of_order(subject: Subject) -> Iterator[Facts]:
    """Find grades with a lower rate than one that the model holds to be safer.

    The two intervals must part, and so must Newcombe's of the difference after Bonferroni's correction.
    """
    rates = [
        _Rate(name, grade.predicted, rate.value, rate.low, rate.high)
        for name, grade in subject.dataset.grades.items()
        if name and not is_pool(name)
        for rate in [grade.observed]
        if rate.value is not None and rate.low is not None and rate.high is not None
    ]
    if len(rates) < 2:
        return
    widening = subject.level.z_of(comb(len(rates), 2)) / subject.level.z
    inversions, safer = [], rates[0]  # of the grades so far, the one with the highest lower limit
    for riskier in rates[1:]:
        margin = widening * hypot(safer.value - safer.low, riskier.high - riskier.value)
        if riskier.high < safer.low and safer.value - riskier.value > margin and not _alike(safer, riskier):
            inversions.append(((safer.value - riskier.value) / margin, safer, riskier))
        if riskier.low > safer.low:
            safer = riskier
    if inversions:
        _, safer, riskier = max(inversions, key=lambda inversion: inversion[0])
        yield {
            "safer": safer.grade,
            "safer_rate": safer.value,
            "riskier": riskier.grade,
            "riskier_rate": riskier.value,
            "others": len(inversions) - 1,
        }


def _alike(first: _Rate, second: _Rate) -> bool:
    """Tell whether two grades predict the same, and so have no order."""
    if first.predicted is None or second.predicted is None:
        return False
    return isclose(first.predicted, second.predicted)


def no_net_benefit(subject: Subject) -> Iterator[Facts]:
    points = subject.dataset.net_benefit
    harmful = [point.threshold for point in points if surely_below(point.gain, 0)]
    if harmful:
        yield {"fault": "harm", "threshold": harmful[0]}
    elif points and not any((point.gain.low or 0) > 0 for point in points):
        yield {}


def population_shifted(subject: Subject) -> Iterator[Facts]:
    """Only what the whole interval shows, so never what sampling explains. Of periods, only the latest."""
    moved = [
        (psi.low, psi.value, drift, period)
        for drift in subject.dataset.stability
        for period, psi in ([(None, drift.psi)] if drift.psi else []) + list(drift.periods.items())[-1:]
        if psi.low is not None and psi.low >= SOME_DRIFT
    ]
    if moved:
        # The model's own output comes before a slice, and the dataset before a period.
        low, value, drift, period = max(moved, key=lambda one: (one[2].of != "slice", one[3] is None, one[0]))
        yield {
            "extent": "much" if low >= MUCH_DRIFT and drift.of != "slice" else "some",
            "of": drift.of,
            "slice": drift.slice,
            "psi": value,
            "period": period,
            "slices": list(
                dict.fromkeys(one[2].slice for one in moved if one[2].slice and one[2] is not drift)
            ),
        }
