"""Findings that groups, periods, challengers and other datasets give."""

from collections.abc import Iterator, Mapping

from reportgen.checks.findings_subject import Facts, Subject, surely_above, surely_below
from reportgen.report.metrics import Metric
from reportgen.report.parts import Group
from reportgen.report.report import SKILL_MEASURES

FOUR_FIFTHS = 0.8
# With many rows any difference is significant; one under two points is not worth a reader's time.
MATERIAL_CHANGE = 0.02


def _worst(groups: Mapping[str, Group]) -> Iterator[Facts]:
    shortfalls = [
        (
            (group.metrics[shortfall.metric].value or 0) - shortfall.rest,
            name,
            shortfall.metric,
            shortfall.rest,
        )
        for name, group in groups.items()
        for shortfall in group.worse
    ]
    if shortfalls:
        _, name, metric, rest = min(shortfalls)
        yield {
            "group": name,
            "metric": metric,
            "value": groups[name].metrics[metric].value,
            "rest": rest,
            "others": len({entry[1] for entry in shortfalls}) - 1,
        }


def _largest_change(differences: Mapping[str, Metric], *, falls_only: bool) -> Iterator[Facts]:
    changes = [
        (abs(change.value), name, change.value)
        for name, change in differences.items()
        if name in SKILL_MEASURES and change.value and abs(change.value) >= MATERIAL_CHANGE
        if surely_below(change, 0) or (not falls_only and surely_above(change, 0))
    ]
    if changes:
        _, metric, value = max(changes)
        yield {"metric": metric, "change": value}


def group_worse(subject: Subject) -> Iterator[Facts]:
    """A crossed group is not news where one of its own values already does worse."""
    slices, summaries = subject.dataset.slices, subject.dataset.slice_summaries
    known = {(name, value) for name, groups in slices.items() for value, one in groups.items() if one.worse}
    for name, groups in slices.items():
        columns = summaries[name].columns
        news = {
            value: group
            for value, group in groups.items()
            if len(columns) == 1 or known.isdisjoint(zip(columns, value.split(" × "), strict=False))
        }
        yield from ({"slice": name, **facts} for facts in _worst(news))


def groups_too_small(subject: Subject) -> Iterator[Facts]:
    for name, groups in subject.dataset.slices.items():
        if small := [value for value, group in groups.items() if group.too_small]:
            yield {"slice": name, "groups": small, "of": len(groups)}


def simpsons_paradox(subject: Subject) -> Iterator[Facts]:
    for name, summary in subject.dataset.slice_summaries.items():
        if summary.simpson:
            yield {"slice": name}


def low_impact_ratio(subject: Subject) -> Iterator[Facts]:
    for name, groups in subject.dataset.slices.items():
        low = [
            (group.impact_ratio.value or 0.0, value)
            for value, group in groups.items()
            if group.selected_less and group.impact_ratio and surely_below(group.impact_ratio, FOUR_FIFTHS)
        ]
        summary = subject.dataset.slice_summaries[name]
        if low and len(summary.columns) == 1:
            ratio, value = min(low)
            yield {"slice": name, "group": value, "ratio": ratio, "reference": summary.reference}


def period_worse(subject: Subject) -> Iterator[Facts]:
    yield from _worst(subject.dataset.periods)


def empty_periods(subject: Subject) -> Iterator[Facts]:
    if empty := [name for name, period in subject.dataset.periods.items() if not period.rows.evaluated]:
        yield {"periods": empty, "of": len(subject.dataset.periods)}


def model_declined(subject: Subject) -> Iterator[Facts]:
    if subject.dataset.trend and subject.dataset.trend.shift:
        yield from _largest_change(subject.dataset.trend.shift.differences, falls_only=True)


def accuracy_flattered(subject: Subject) -> Iterator[Facts]:
    trend = subject.dataset.trend
    if trend and trend.flattered and trend.shift:
        prevalence = trend.shift.differences.get("prevalence")
        fall = -(prevalence.value or 0) if prevalence else 0
        yield {
            "change": trend.shift.differences["accuracy"].value,
            "from_class_mix": trend.shift.from_class_mix,
            "fall_in_prevalence": fall if fall > 0 else None,
        }


def challenger_better(subject: Subject) -> Iterator[Facts]:
    for name, challenger in subject.dataset.challengers.items():
        differences = challenger.comparison.differences
        behind = [metric for metric, change in differences.items() if surely_below(change, 0)]
        if challenger.comparison.accuracy != "lower" and "accuracy" in behind:
            behind.remove("accuracy")  # the exact test decides
        ahead = [metric for metric, change in differences.items() if surely_above(change, 0)]
        if behind:
            yield {"challenger": name, "better_on": behind, "worse_on": ahead}


def datasets_differ(subject: Subject) -> Iterator[Facts]:
    if shift := subject.dataset.against_lead:
        for facts in _largest_change(shift.differences, falls_only=False):
            yield {"lead": subject.lead, **facts}


def prevalence_differs(subject: Subject) -> Iterator[Facts]:
    shift = subject.dataset.against_lead
    change = shift.differences.get("prevalence") if shift else None
    if change and (surely_below(change, 0) or surely_above(change, 0)):
        yield {"lead": subject.lead, "change": change.value}
