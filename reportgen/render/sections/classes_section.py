"""Every metric of counts, and each class against the rest."""

from collections.abc import Iterator

from reportgen.render.blocks import (
    Block,
    Chart,
    Columns,
    Content,
    Heading,
    Table,
    Text,
)
from reportgen.render.sections.axes import blank_plot, percent_label
from reportgen.render.sections.metric_tables import (
    class_matrix,
    class_metrics,
    confusions,
    listed_metrics,
    metric_rows,
    plotted_table,
    small_matrix,
    weakest_classes,
)
from reportgen.render.svg import Scale, box, scale_around
from reportgen.render.view import View
from reportgen.render.words import sentences
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.record import Metric

MOST_CLASS_ROWS, WORST_CLASS_ROWS = 40, 20


def blocks(view: View) -> Iterator[Block]:
    words = view.words
    yield from view.dataset_line(view.report.lead_name)
    yield plotted_table(view, metric_rows(view, view.lead, listed_metrics(view, from_scores=False)))
    if not view.binary:
        yield Text(words("classes.averages"), "note")
    if view.document.reference_standard:
        yield from _each_class(view)
    if small_matrix(view):  # page one has it
        return
    if matrix := class_matrix(view):
        yield from (Heading(words("first.confusion")), matrix)
    elif (commonest := confusions(view, 10)).rows:
        yield Columns(
            [
                [Heading(words("classes.confusions")), commonest],
                [Heading(words("classes.spread")), _recall_chart(view, view.lead)],
            ]
        )


def _each_class(view: View) -> Iterator[Block]:
    words, display, classes, names = view.words, view.display, view.lead.per_class, class_metrics(view)
    many = len(classes) > MOST_CLASS_ROWS
    rows: list[list[Content]] = [
        [
            name,
            display.count(result.support),
            display.cell("rate", view.lead.imbalance.shares[name]),
            *(display.metric(key, getattr(result, key) or Metric(None)).stacked() for key in names),
        ]
        for name, result in (weakest_classes(view, WORST_CLASS_ROWS) if many else classes.items())
    ]
    yield Heading(words("classes.weakest" if many else "classes.each", n=len(rows), of=len(classes)))
    head = [*view.texts("columns", ("class", "cases", "share")), *view.metric_names(names)]
    yield Table(head, rows, kind="classes whole" if len(rows) < 7 else "classes")
    yield Text(sentences([words("classes.note"), words("all_in_json") if many else None]), "note")


def _recall_chart(view: View, dataset: DatasetResult) -> Chart:
    """Many classes: how many fall in each tenth of recall."""
    tenths = [0] * 10
    for result in dataset.per_class.values():
        if result.support:
            tenths[min(9, (result.recall.count or 0) * 10 // result.support)] += 1
    title, caption, plot = blank_plot(view, "recalls", Scale(0, 1, 0.2), scale_around([0, 5, *tenths]))
    plot.axes([(tick, percent_label(view)(tick)) for tick in plot.x.ticks()], view.numbers.integer)
    bars = (
        box(*plot.at(at / 10 + 0.005, count), *plot.at(at / 10 + 0.095, 0)) for at, count in enumerate(tenths)
    )
    plot.fill("".join(bars), view.accent)
    return Chart(title, caption, plot, {"classes": [(at / 10, count) for at, count in enumerate(tenths)]})
