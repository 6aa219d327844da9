"""Rows of measures, of classes and of confusions."""

from collections.abc import Iterable
from heapq import nsmallest
from string import ascii_uppercase
from typing import NamedTuple

from markupsafe import Markup

from reportgen.metrics import CLASS_METRICS, METRICS
from reportgen.render.drawing import WARNING, Drawing, tint
from reportgen.render.figures import Figure
from reportgen.render.pictures import strip
from reportgen.render.view import View
from reportgen.render.words import plain
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import ClassResult

MOST_CLASS_ROWS, WORST_CLASS_ROWS = 40, 20
MOST_MATRIX_CLASSES = 20
CROWDED_CASES = 10**7  # counts this long leave no room for a note beside the name


class MeasureRow(NamedTuple):
    name: Markup
    note: Markup
    figure: Figure
    strip: Drawing | None


class Confusion(NamedTuple):
    actual: str
    predicted: str
    cases: int
    share: float  # of the actual class


class Matrix(NamedTuple):
    heads: list[str]
    lettered: bool  # names too long or too many to head the columns
    rows: list[tuple[str, list[tuple[str, str]]]]  # class, then each cell's text and colour


def measure_rows(
    view: View, dataset: DatasetResult, names: Iterable[str], plotted: bool = True
) -> list[MeasureRow]:
    sides = {"positive": view.short(view.positive), "negative": view.short(view.negative)}
    rows = []
    for name in names:
        if name not in dataset.metrics or not view.shows(name):
            continue
        metric, figure = dataset.metrics[name], view.against_baseline(dataset, name)
        key = f"metrics.{name}.note"
        note = view.why_undefined(metric) or (view.words(key, **sides) if view.words.has(key) else Markup())
        if metric.value is not None and dataset.rows.evaluated >= CROWDED_CASES:
            note = Markup()
        title = view.words(f"metrics.{name}.name")
        drawing = None
        if plotted and (METRICS[name].low, METRICS[name].high) == (0, 1):
            drawing = strip(view, metric, view.baseline_of(dataset, name), spoken(title, figure))
        rows.append(MeasureRow(title, note, figure, drawing))
    return rows


def spoken(name: Markup, figure: Figure) -> str:
    return f"{plain(name)} {figure.with_interval}"


def measures_needing(view: View, *needs: str) -> list[str]:
    """With two classes, averages over them say nothing new, so they stay in the JSON."""
    averages = ("_macro", "_weighted") if view.binary else ("recall_macro", "recall_weighted")
    return [
        name for name, measure in METRICS.items() if measure.needs in needs and not name.endswith(averages)
    ]


def class_measures(view: View) -> list[str]:
    scored = view.lead.scores is not None and not view.binary
    return [name for name in CLASS_METRICS[: 6 if scored else 5] if view.shows(name)]


def weakest_classes(view: View, most: int) -> list[tuple[str, ClassResult]]:
    present = [(name, result) for name, result in view.lead.per_class.items() if result.support]
    return nsmallest(most, present, key=lambda entry: (entry[1].recall.value, -entry[1].support))


def listed_classes(view: View) -> list[tuple[str, ClassResult]]:
    classes = view.lead.per_class
    return (
        list(classes.items()) if len(classes) <= MOST_CLASS_ROWS else weakest_classes(view, WORST_CLASS_ROWS)
    )


def recall_rows(view: View, most: int) -> list[MeasureRow]:
    rows = []
    for name, result in weakest_classes(view, most):
        tick = float(name == view.lead.baseline.class_)
        figure = view.figures.metric("recall", result.recall, tick)
        label = view.words.styled(name, "")
        rows.append(
            MeasureRow(label, Markup(), figure, strip(view, result.recall, tick, spoken(label, figure)))
        )
    return rows


def commonest_confusions(view: View, most: int) -> list[Confusion]:
    errors = (
        Confusion(actual, predicted, count, count / view.lead.per_class[actual].support)
        for actual, row in view.lead.confusion.items()
        for predicted, count in row.items()
        if predicted != actual
    )
    return nsmallest(most, errors, key=lambda error: -error.cases)


def cell_colour(view: View, right: bool, share: float) -> str:
    """Deeper with the cell's share of its row, and light enough for black figures."""
    return tint(view.accent, 0.08 + 0.3 * share) if right else tint(WARNING, 0.07 + 0.33 * share)


def matrix(view: View, most_letters: int = 100) -> Matrix | None:
    """None where the counts would not fit across `most_letters`."""
    classes, lead = view.report.classes, view.lead
    if len(classes) > MOST_MATRIX_CLASSES:
        return None
    rows = []
    for actual in classes:
        counts = [lead.confusion.get(actual, {}).get(predicted, 0) for predicted in classes]
        cells = [
            (
                view.numbers.integer(count),
                cell_colour(view, name == actual, count / sum(counts)) if count else "",
            )
            for name, count in zip(classes, counts, strict=True)
        ]
        rows.append((actual, cells))
    room = most_letters / len(classes)
    if max(len(text) for _, cells in rows for text, _ in cells) >= room:
        return None
    lettered = any(len(name.encode()) > room - 2 for name in classes)
    return Matrix(list(ascii_uppercase[: len(classes)]) if lettered else classes, lettered, rows)


def quadrants(view: View) -> list[tuple[Markup, list[tuple[str, Markup, str]]]]:
    """The two-class matrix: for each actual class, each cell's count, name and colour."""
    cells = view.cells(view.lead)
    rows = []
    for actual, kinds in ((view.positive, ("tp", "fn")), (view.negative, ("fp", "tn"))):
        total = sum(cells[kind] for kind in kinds) or 1
        row = [
            (
                view.numbers.integer(cells[kind]),
                view.words(f"cells.{kind}.name", n=cells[kind]),
                cell_colour(view, kind.startswith("t"), cells[kind] / total),
            )
            for kind in kinds
        ]
        rows.append((view.short(actual), row))
    return rows
