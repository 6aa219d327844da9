"""Tables that set evaluations side by side: groups, periods, datasets and challengers."""

from collections.abc import Iterator, Mapping
from datetime import date
from heapq import nsmallest

from markupsafe import Markup

from reportgen.metrics import METRICS
from reportgen.render.blocks import (
    Block,
    Cell,
    Content,
    Table,
    Text,
)
from reportgen.render.sections.metric_tables import spoken
from reportgen.render.svg import Scale, scale_around, strip
from reportgen.render.view import View
from reportgen.report.evaluation import Evaluation
from reportgen.report.parts import Comparison, Group, Period, Shift
from reportgen.report.record import Metric

MOST_ROWS, ROWS_WHEN_MANY = 24, 16
_STRIP_WIDTH = 86


def side_by_side(
    view: View, head: str, parts: Mapping[str, Evaluation], whole: Evaluation | None = None
) -> Iterator[Block]:
    """Accuracy is plotted against each part's own baseline, the second measure against `whole`."""
    words, shown = view.words, _those_that_matter(view, parts)
    names = (
        ["accuracy", "recall", "specificity"] if view.binary else ["accuracy", "balanced_accuracy", "kappa"]
    )
    if not view.report.cut_off:
        names = ["auc", "average_precision", "prevalence"]
    elif view.binary and view.shows("precision"):
        names.append("precision")

    def tick(name: str, part: Evaluation) -> float | None:
        return part.baseline.accuracy if name == "accuracy" else whole.metrics[name].value if whole else None

    scales: dict[str, Scale] = {}
    # Periods have their charts.
    for name in (
        () if any(isinstance(part, Period) for part in parts.values()) else names[: 1 + view.report.cut_off]
    ):
        # The wide interval of a tiny group would flatten all the others, so it may run off the scale.
        firm = [part for part in shown.values() if not (isinstance(part, Group) and part.too_small)]
        limits = [
            limit
            for part in firm or shown.values()
            for limit in (part.metrics[name].low, part.metrics[name].high)
        ]
        points = [point for part in shown.values() for point in (part.metrics[name].value, tick(name, part))]
        scales[name] = scale_around([*limits, *points])

    def cells(name: str, part: Evaluation) -> Iterator[Content]:
        metric = part.metrics[name]
        figure = view.display.metric(name, metric, part.baseline.accuracy if name == "accuracy" else None)
        if isinstance(part, Group) and any(shortfall.metric == name for shortfall in part.worse):
            yield figure.stacked(strong=True)._replace(text=f"↓\u00a0{figure.value}", kind="not_met")
        else:
            yield figure.stacked()
        if name == "accuracy":
            yield Cell(figure.beside, Metric(part.baseline.accuracy))
        if name in scales:
            title = spoken(words(f"metrics.{name}.name"), figure)
            yield Cell(
                drawing=strip(view.accent, metric, tick(name, part), title, scales[name], _STRIP_WIDTH)
            )

    heads: list[str | Cell] = [*view.texts("columns", (head, "cases"))]
    for name in names:
        heads += [words(f"metrics.{name}.name"), *[words("columns.baseline")] * (name == "accuracy")]
        if scale := scales.get(name):
            low = view.numbers.exact(scale.low, 100 if METRICS[name].percent else 1)
            span = f"{low}–{view.display.bound(name, scale.high)}"
            heads.append(Cell(words("groups.scale"), under=span, kind="plot"))
    rows = []
    for label, part in shown.items():
        cases, hidden = view.display.count(part.rows.evaluated), isinstance(part, Period) and part.hidden
        row: list[Content] = [Cell(part_name(view, label, part), under=Markup(", ").join(_flags(view, part)))]
        if not part.rows.evaluated:
            why = words("groups.not_shown" if hidden else "groups.no_cases")
            rows.append([*row, "" if hidden else cases, Cell(why, kind="muted", span=len(heads) - 2)])
            continue
        if view.binary:
            cases = cases._replace(under=words("groups.positives", n=part.per_class[view.positive].support))
        rows.append([*row, cases, *(cell for name in names for cell in cells(name, part))])
    yield Table(heads, rows, kind="parts whole" if len(rows) < 7 else "parts")
    if len(parts) > len(shown):
        yield Text(words("groups.hidden", n=len(parts) - len(shown)), "note")


def part_name(view: View, label: str, part: Evaluation) -> Markup:
    name = view.words.styled(label, "") if label else view.words("empty_value")
    if not (isinstance(part, Group) and part.pooled):
        return name
    if part.is_pool:
        return view.words("groups.pool")
    return view.words("groups.host", name=name, n=part.pooled.cases)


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
        name = "balanced_accuracy" if view.binary and view.report.cut_off else view.main_metric
        return not flagged, part.metrics[name].high or 2

    kept = set(nsmallest(ROWS_WHEN_MANY, parts, key=rank))
    return {label: part for label, part in parts.items() if label in kept}


def changes_table(
    view: View,
    differences: Mapping[str, Metric],
    *sides: tuple[str, Mapping[str, Metric]],
    paired: Comparison | None = None,
) -> Table:
    """Each metric's value on each side, the difference, and whether that is beyond chance."""
    words, rows = view.words, []
    for name in (name for name in METRICS if name in differences and view.shows(name)):
        change = view.display.difference(name, differences[name])
        clear = (
            paired.direction(name, view.report.level) != "not_distinguishable"
            if paired
            else differences[name].excludes_zero
        )
        values: list[Content] = [
            view.display.cell(name, side[name].value) if name in side else "" for _, side in sides
        ]
        rows.append(
            [
                words(f"metrics.{name}.name"),
                *values,
                change.cell(strong=clear),
                change.limits(),
                words("yes" if clear else "not_shown"),
            ]
        )
    last = view.texts("columns", ("difference", "interval", "beyond_chance"))
    return Table([words("columns.measure"), *(name for name, _ in sides), *last], rows, kind="whole")


def class_mix_sentence(view: View, shift: Shift) -> Markup:
    if shift.from_class_mix is None or shift.from_model is None:
        return Markup()
    mix, model = (
        view.display.difference("accuracy", Metric(part)).value
        for part in (shift.from_class_mix, shift.from_model)
    )
    return view.words("changes.split", mix=mix, model=model)
