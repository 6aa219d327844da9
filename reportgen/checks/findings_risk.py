"""Findings that grades, net benefit and stability give."""

from collections.abc import Iterator

from reportgen.checks.findings_subject import Facts, Subject, surely_below
from reportgen.report.risk import MUCH_DRIFT, SOME_DRIFT


def grade_underestimated(subject: Subject) -> Iterator[Facts]:
    grades = {name: grade for name, grade in subject.dataset.grades.items() if grade.underestimated}
    if grades:
        name = min(grades, key=lambda name: grades[name].p)
        yield {
            "grade": name,
            "predicted": grades[name].predicted,
            "observed": grades[name].observed.value,
            "others": len(grades) - 1,
        }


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
