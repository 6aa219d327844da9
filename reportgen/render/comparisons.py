"""Tables that set evaluations side by side: groups, periods, datasets and challengers."""

from collections.abc import Mapping
from datetime import date
from heapq import nsmallest
from typing import NamedTuple

from markupsafe import Markup

from reportgen.metrics import METRICS
from reportgen.render.drawing import Drawing, Scale, scale_around
from reportgen.render.figures import Figure
from reportgen.render.measures import spoken
from reportgen.render.pictures import strip
from reportgen.render.view import View
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import Evaluation
from reportgen.report.parts import Comparison, Group, Period, Shift
from reportgen.report.record import Metric

MOST_ROWS, ROWS_WHEN_MANY = 24, 16
MOST_SELECTION_ROWS = 6
_STRIP_WIDTH = 86


class Entry(NamedTuple):
    figure: Figure
    strip: Drawing | None = None
    worse: bool = False


class Row(NamedTuple):
    name: Markup
    flags: list[Markup]
    cases: int
    positives: int | None
    entries: list[Entry]  # none where there are no cases
    hidden: bool


class SideBySide(NamedTuple):
    columns: list[tuple[Markup, str]]  # a heading, and the range of its plot if it has one
    rows: list[Row]
    hidden: int


def side_by_side(view: View, parts: Mapping[str, Evaluation], whole: Evaluation | None = None) -> SideBySide:
    """Accuracy is plotted against each part's own baseline, the second measure against `whole`."""
    shown = _those_that_matter(view, parts)
    names = (
        ["accuracy", "recall", "specificity"] if view.binary else ["accuracy", "balanced_accuracy", "kappa"]
    )
    if view.binary and view.shows("precision"):
        names.append("precision")

    def tick(name: str, part: Evaluation) -> float | None:
        return part.baseline.accuracy if name == "accuracy" else whole.metrics[name].value if whole else None

    scales: dict[str, Scale] = {}
    # Periods have their charts.
    for name in () if any(isinstance(part, Period) for part in parts.values()) else names[:2]:
        # The wide interval of a tiny group would flatten all the others, so it may run off the scale.
        firm = [part for part in shown.values() if not (isinstance(part, Group) and part.too_small)]
        limits = [
            limit
            for part in firm or shown.values()
            for limit in (part.metrics[name].low, part.metrics[name].high)
        ]
        points = [point for part in shown.values() for point in (part.metrics[name].value, tick(name, part))]
        scales[name] = scale_around([*limits, *points])

    def entry(name: str, part: Evaluation) -> Entry:
        metric = part.metrics[name]
        figure = view.figures.metric(name, metric, part.baseline.accuracy if name == "accuracy" else None)
        worse = isinstance(part, Group) and any(shortfall.metric == name for shortfall in part.worse)
        if name not in scales:
            return Entry(figure, None, worse)
        title = spoken(view.words(f"metrics.{name}.name"), figure)
        return Entry(figure, strip(view, metric, tick(name, part), title, scales[name], _STRIP_WIDTH), worse)

    rows = [
        Row(
            part_name(view, label, part),
            _flags(view, part),
            part.rows.evaluated,
            part.metrics["recall"].total or 0 if view.binary else None,
            [entry(name, part) for name in names] if part.rows.evaluated else [],
            isinstance(part, Period) and part.hidden,
        )
        for label, part in shown.items()
    ]
    columns = [(view.words(f"metrics.{name}.name"), _range(view, scales.get(name))) for name in names]
    return SideBySide(columns, rows, len(parts) - len(shown))


def contenders(view: View, dataset: DatasetResult) -> dict[str, Evaluation]:
    # The padding keeps the model's own row apart from a challenger of the same name.
    return {view.words("picture.model") + " ": dataset, **dataset.challengers}


def part_name(view: View, label: str, part: Evaluation) -> Markup:
    name = view.words.styled(label, "") if label else view.words("empty_value")
    if not (isinstance(part, Group) and part.pooled):
        return name
    if part.is_pool:
        return view.words("groups.pool")
    return view.words("groups.host", name=name, n=part.pooled.cases)


def _range(view: View, scale: Scale | None) -> str:
    return f"{view.numbers.exact(scale.low, 100)}–{view.figures.bound('rate', scale.high)}" if scale else ""


def _flags(view: View, part: Evaluation) -> list[Markup]:
    flags = []
    if isinstance(part, Period) and part.partial:
        flags.append("partial")
    if isinstance(part, Group) and part.too_small and part.rows.evaluated:
        flags.append("too_small")
    return [view.words(f"groups.{flag}") for flag in flags]


def _those_that_matter(view: View, parts: Mapping[str, Evaluation]) -> Mapping[str, Evaluation]:
    """Of many: those flagged as worse, then the latest periods or the groups that are surely lowest."""
    if len(parts) <= MOST_ROWS or not any(isinstance(part, Group) for part in parts.values()):
        return parts

    def rank(label: str) -> tuple[bool, float]:
        part = parts[label]
        flagged = isinstance(part, Group) and bool(part.worse)
        if isinstance(part, Period):
            return not flagged, (date.max - part.start).days
        return not flagged, part.metrics["balanced_accuracy" if view.binary else "accuracy"].high or 2

    kept = set(nsmallest(ROWS_WHEN_MANY, parts, key=rank))
    return {label: part for label, part in parts.items() if label in kept}


def selection_rows(view: View, groups: Mapping[str, Group]) -> list[tuple[Markup, list[Figure]]]:
    """Of the groups large enough to judge; where they are many, of the lowest and the highest."""
    rated = {
        label: (group.selection_rate, group.impact_ratio)
        for label, group in groups.items()
        if group.selection_rate and not group.too_small
    }
    ranked = sorted(rated, key=lambda label: rated[label][0].value or 0)
    del ranked[MOST_SELECTION_ROWS - 1 : -1]
    return [
        (
            part_name(view, label, groups[label]),
            [view.figures.metric("rate", rated[label][0])]
            + [view.figures.metric("ratio", ratio) for ratio in [rated[label][1]] if ratio],
        )
        for label in ranked
    ]


def change_rows(
    view: View,
    differences: Mapping[str, Metric],
    *sides: Mapping[str, Metric],
    paired: Comparison | None = None,
) -> list[tuple[Markup, list[str], Figure, bool]]:
    """Each measure's name, its value on each side, the difference, and whether that is beyond chance."""
    return [
        (
            view.words(f"metrics.{name}.name"),
            [view.figures.number(name, side[name].value) if name in side else "" for side in sides],
            view.figures.difference(name, change),
            paired.direction(name, view.report.level) != "not_distinguishable"
            if paired
            else change.excludes_zero,
        )
        for name in METRICS
        if (change := differences.get(name)) and view.shows(name)
    ]


def class_mix_sentence(view: View, shift: Shift) -> Markup:
    if shift.from_class_mix is None or shift.from_model is None:
        return Markup()
    mix, model = (
        view.figures.difference("accuracy", Metric(part)).value
        for part in (shift.from_class_mix, shift.from_model)
    )
    return view.words("changes.split", mix=mix, model=model)
