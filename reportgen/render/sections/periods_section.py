"""The metrics over time, and the later half against the earlier."""

from collections.abc import Iterator

from reportgen.render.blocks import (
    Block,
    Heading,
    Text,
    in_pairs,
)
from reportgen.render.sections.side_by_side import changes_table, class_mix_sentence, side_by_side
from reportgen.render.sections.time_charts import Moment, charts_over_time
from reportgen.render.view import View
from reportgen.render.words import sentences
from reportgen.report.parts import hides_any


def blocks(view: View) -> Iterator[Block]:
    words = view.words
    for name, dataset in view.detailed(lambda dataset: dataset.periods):
        trend, periods = dataset.trend, dataset.periods
        assert trend is not None
        yield from view.dataset_line(name)
        yield Text(
            words(
                "periods.intro",
                unit=words(f"periods.units.{trend.unit}"),
                zone=dataset.source.timezone or "UTC",
            )
        )
        moments = [
            Moment(label, each.metrics, each.baseline.accuracy, each.partial)
            for label, each in periods.items()
        ]
        yield from in_pairs(charts_over_time(view, moments) if moments[1:] else [])
        yield from side_by_side(view, "period", periods, dataset)
        if hides_any(periods):
            yield Text(words("periods.pooled", least=view.report.min_group), "note")
        if trend.shift:
            later, earlier = (
                words("periods.to").join(dict.fromkeys(half or ())) for half in (trend.later, trend.earlier)
            )
            yield Heading(words("periods.halves"))
            yield Text(
                sentences(
                    [
                        words("periods.compared", later=later, earlier=earlier),
                        class_mix_sentence(view, trend.shift),
                    ]
                )
            )
            yield changes_table(view, trend.shift.differences)
