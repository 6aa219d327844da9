"""The datasets side by side, and each against the first."""

from collections.abc import Iterator

from reportgen.render.blocks import (
    Block,
    Content,
    Heading,
    Table,
    Text,
)
from reportgen.render.sections.side_by_side import changes_table, class_mix_sentence, side_by_side
from reportgen.render.view import MOST_DETAILED, View


def blocks(view: View) -> Iterator[Block]:
    words, datasets, lead = view.words, view.report.datasets, view.report.lead_name
    if len(datasets) < 2:
        return
    yield from side_by_side(view, "dataset", datasets, view.lead)
    cells = ("tp", "fn", "fp", "tn") if view.binary and view.report.cut_off else ()
    questions = ("skill", "accuracy") if view.report.cut_off else ("skill",)
    rows: list[list[Content]] = [
        [
            name,
            words(f"skill.{dataset.verdict.skill}.short"),
            *[words(f"datasets.directions.{dataset.verdict.accuracy}")] * view.report.cut_off,
            *(view.display.count(view.cells(dataset.confusion)[cell]) for cell in cells),
        ]
        for name, dataset in datasets.items()
    ]
    symbols = [words(f"cells.{cell}.symbol") for cell in cells]
    yield Table([words("columns.dataset"), *view.texts("datasets", questions), *symbols], rows, 3)
    for name, dataset in view.detailed(lambda dataset: dataset.against_lead):
        assert dataset.against_lead is not None
        yield Heading(words("datasets.against", name=name, lead=lead))
        yield Text(class_mix_sentence(view, dataset.against_lead))
        yield changes_table(
            view, dataset.against_lead.differences, (name, dataset.metrics), (lead, view.lead.metrics)
        )
    if len(datasets) > MOST_DETAILED:
        yield Text(words("datasets.rest"), "note")
