"""The back-test of the rating grades."""

from collections.abc import Iterator
from functools import partial
from math import log

from markupsafe import Markup

from reportgen.render.blocks import Block, Cell, Content, Table, Text
from reportgen.render.sections.axes import share_ruler
from reportgen.render.sections.metric_tables import p_cell, spoken
from reportgen.render.sections.side_by_side import MOST_ROWS, group_name
from reportgen.render.svg import Ruler
from reportgen.render.view import View
from reportgen.render.words import plain, sentences
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.risk import Grade

_MOST_GRADES = 2 * MOST_ROWS  # a master scale is long, and wanted whole


def blocks(view: View) -> Iterator[Block]:
    """Of the first dataset that has them, and of any other whose grades are in question."""
    report = view.report
    named = {result.dataset for result in report.requirements if result.metric == "jeffreys_p"}
    named |= {finding.dataset for finding in report.findings if finding.code == "grade_underestimated"}
    for at, (name, dataset) in enumerate(view.detailed(lambda dataset: dataset.grades)):
        if at == 0 or name in named:
            yield from view.dataset_line(name)
            yield from _back_test(view, dataset)


def _back_test(view: View, dataset: DatasetResult) -> Iterator[Block]:
    words, grades, together = view.words, dataset.grades, dataset.all_grades
    assert together is not None
    off = [name for name, grade in grades.items() if grade.underestimated]
    yield Text(words("ratings.lead", n=len(off), grades=off, of=len(grades), name=view.positive), "lead-in")
    shares = [share for grade in grades.values() for share in (grade.predicted, grade.observed.value or 0)]
    ruler = share_ruler(view, shares, width=140)

    def rows(most: int | None) -> list[list[Content]]:
        kept = set(sorted(grades, key=lambda name: grades[name].p)[:most])
        own = [
            _row(view, group_name(view, name, grade.pooled, grade.cases), grade, ruler)
            for name, grade in grades.items()
            if name in kept
        ]
        return [*own, _row(view, Markup("<b>%s</b>") % words("ratings.all"), together, ruler)]

    head: list[str | Cell] = [
        words("ratings.grade"),
        *view.texts("columns", ("cases", "share")),
        view.short(view.positive),
        *view.texts("calibration", ("predicted", "observed")),
        Cell(drawing=ruler.head(plain(words("calibration.observed"))), kind="plot"),
        words("ratings.p"),
    ]
    trimmed = len(grades) > _MOST_GRADES
    kind = "forest whole" if len(grades) <= MOST_ROWS // 2 else "forest"
    yield Table(head, rows(_MOST_GRADES), kind=kind, every_row=partial(rows, None) if trimmed else None)
    if trimmed:
        yield Text(words("groups.hidden", n=len(grades) - _MOST_GRADES), "trimmed")
    notes = {
        "ratings.note": True,
        "ratings.effective" if dataset.clusters or dataset.weighted else "ratings.independent": True,
        "ratings.in_use": view.prevalence,
        "groups.pooled": any(grade.pooled for grade in grades.values()),
    }
    yield Text(
        sentences(words(key, least=view.report.min_group) for key, holds in notes.items() if holds), "note"
    )
    index, largest = dataset.metrics["concentration"], max(grades, key=lambda name: grades[name].share)
    count = sum(
        1 + grade.pooled.groups - (grade.pooled.cases == grade.cases) if grade.pooled else 1
        for grade in grades.values()
    )
    count -= "" in grades
    if count > 1 and index.value:
        yield Text(
            words(
                "ratings.concentration",
                index=view.display.metric("concentration", index).with_interval,
                even=1 / count,
                n=count,
                scaled=max(1 + log(index.value) / log(count), 0),
                largest=largest,
                share=grades[largest].share,
            )
        )


def _row(view: View, name: Markup, grade: Grade, ruler: Ruler) -> list[Content]:
    display = view.display
    figure = display.metric("rate", grade.observed, bounds=[grade.predicted])
    observed = figure.stacked(strong=grade.underestimated)
    return [
        name,
        display.count(grade.cases),
        display.cell("rate", grade.share),
        display.count(grade.events),
        display.cell("rate", grade.predicted),
        observed._replace(text=f"↑\u00a0{figure.value}", kind="not_met")
        if grade.underestimated
        else observed,
        Cell(
            drawing=ruler.row(
                view.accent,
                spoken(view.words("calibration.observed"), figure),
                (grade.observed, grade.predicted),
            )
        ),
        p_cell(view, grade.p),
    ]
