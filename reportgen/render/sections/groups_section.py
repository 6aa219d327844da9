"""Each slice's groups side by side, who gets which answer, and the widest gaps."""

from collections.abc import Iterator, Mapping

from reportgen.render.blocks import (
    Block,
    Box,
    Cell,
    Columns,
    Content,
    Heading,
    Table,
    Text,
)
from reportgen.render.sections.side_by_side import part_name, side_by_side
from reportgen.render.view import View
from reportgen.report.parts import Group, SliceSummary, hides_any

_MOST_SELECTION_ROWS = 6


def blocks(view: View) -> Iterator[Block]:
    words = view.words
    for at, (name, dataset) in enumerate(view.detailed(lambda dataset: dataset.slices)):
        if at == 0:
            yield Text(words("groups.intro", metric="recall" if view.binary else "balanced_accuracy"))
        yield from view.dataset_line(name)
        for slice_, groups in dataset.slices.items():
            yield Heading(words("groups.by", slice=slice_))
            yield from side_by_side(view, "group", groups, dataset)
            if hides_any(groups):
                yield Text(words("groups.pooled", least=view.report.min_group), "note")
            if (summary := dataset.slice_summaries[slice_]).gaps:
                tables = Columns([[_selection(view, groups, summary)], [_gaps(view, summary)]])
                yield Box(
                    [
                        Text(words("groups.fairness", slice=slice_), "subhead"),
                        tables,
                        Text(words("groups.fairness_note"), "note"),
                    ]
                )


def _selection(view: View, groups: Mapping[str, Group], summary: SliceSummary) -> Table:
    """Of the groups large enough to judge; where they are many, of the lowest and the highest."""
    words, display = view.words, view.display
    rates = {
        label: group.selection_rate
        for label, group in groups.items()
        if group.selection_rate and not group.too_small
    }
    ranked = sorted(rates, key=lambda label: rates[label].value or 0)
    del ranked[_MOST_SELECTION_ROWS - 1 : -1]
    rows: list[list[Content]] = [
        [
            part_name(view, label, groups[label]),
            display.metric("rate", rates[label]).inline(),
            *(display.metric("ratio", ratio).inline() for ratio in [groups[label].impact_ratio] if ratio),
        ]
        for label in ranked
    ]
    head = [
        words("groups.extremes" if len(rates) > len(ranked) else "columns.group"),
        words("groups.selection_rate", answer=view.short(view.selected)),
        *[words("groups.impact_ratio")] * (summary.reference is not None),
    ]
    return Table(head, rows, kind="terms")


def _gaps(view: View, summary: SliceSummary) -> Table:
    words, answer = view.words, view.short(view.selected)
    rows = [
        [
            Cell(
                words(f"groups.gaps.{kind}", answer=answer),
                under=words("groups.between", highest=gap.highest, lowest=gap.lowest),
            ),
            view.display.difference("rate", gap.difference).stacked(strong=gap.established),
        ]
        for kind, gap in summary.gaps.items()
    ]
    return Table([words("groups.widest_gap"), words("columns.difference")], rows, kind="terms")
