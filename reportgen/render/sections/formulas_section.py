"""Each formula with this report's own numbers in it, so that a reader can redo it by hand."""

from collections.abc import Iterator

from markupsafe import Markup

from reportgen.metrics import METRICS
from reportgen.render.blocks import (
    Block,
    Cell,
    Content,
    Table,
    Text,
)
from reportgen.render.view import View
from reportgen.report.record import Metric


def blocks(view: View) -> Iterator[Block]:
    words, lead, numbers = view.words, view.lead, view.numbers
    counts = _two_class_counts(view) if view.binary else _sums(view)
    counts |= {"n": lead.rows.evaluated, "m": lead.per_class[lead.imbalance.commonest].support}
    names = {key: str(words(f"formulas.symbols.{key}")) for key in counts}
    values = {key: numbers.fixed(count, 6, trim=True) for key, count in counts.items()}

    def worked(name: Markup, pattern: str, value: float | None) -> list[Content]:
        result = view.display.undefined if value is None else numbers.decimal(value, 4, trim=True)
        return [
            name,
            Cell(pattern.format(**names), kind="muted"),
            Cell(f"{pattern.format(**values)} =\u00a0{result}", Metric(value)),
        ]

    patterns = {
        name: METRICS[name].written[not view.binary]
        for name in METRICS
        if name in lead.metrics and view.shows(name)
    }
    if view.binary and not (counts["P"] and counts["N"]):
        del patterns["balanced_accuracy"]  # it then covers the one class that occurs
    if not view.binary:
        patterns = dict(sorted(patterns.items(), key=lambda item: len(item[1])))  # the simplest first
    rows = [
        worked(words(f"metrics.{name}.name"), pattern, lead.metrics[name].value)
        for name, pattern in patterns.items()
        if pattern
    ]
    rows.insert(1, worked(words("formulas.baseline"), "{m} / {n}", lead.baseline.accuracy))
    yield Text(
        words("formulas.two_classes", positive=view.positive, **view.cells(lead))
        if view.binary
        else words("formulas.more_classes")
    )
    yield Table([words("columns.measure"), *view.texts("formulas", ("formula", "here"))], rows, 3, "formulas")


def _two_class_counts(view: View) -> dict[str, float]:
    cells = view.cells(view.lead)
    tp, fn, fp, tn = cells.values()
    return {**cells, "P": tp + fn, "N": fp + tn, "P_": tp + fp, "N_": fn + tn}


def _sums(view: View) -> dict[str, float]:
    classes = view.lead.per_class.values()
    return {
        "c": view.lead.metrics["accuracy"].count or 0,
        "K": sum(1 for one in classes if one.support),
        "R": sum(one.recall.value or 0 for one in classes),
        "S": sum(one.support * one.predicted for one in classes),
        "St": sum(one.support**2 for one in classes),
        "Sp": sum(one.predicted**2 for one in classes),
    }
