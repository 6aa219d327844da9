"""The metrics of scores, their curves, and what other thresholds would do."""

from collections.abc import Callable, Iterator

from reportgen.render.blocks import (
    Block,
    Cell,
    Chart,
    Content,
    Heading,
    Table,
    Text,
    in_pairs,
)
from reportgen.render.sections.axes import blank_plot, percent_label, square_plot
from reportgen.render.sections.metric_tables import listed_metrics, metric_rows, plotted_table
from reportgen.render.svg import MUTED, WARNING, Point, Scale, box, dots, round_step, scale_around, tint
from reportgen.render.view import View
from reportgen.render.words import sentences
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.record import Metric
from reportgen.report.scores import Curves, Histogram, ReliabilityBin, Threshold


def blocks(view: View) -> Iterator[Block]:
    words, display = view.words, view.display
    for at, (name, dataset) in enumerate(view.detailed(lambda dataset: dataset.scores)):
        scores = dataset.scores
        assert scores is not None
        yield from view.dataset_line(name)
        yield plotted_table(
            view, metric_rows(view, dataset, listed_metrics(view, from_scores=True)), kind="whole"
        )
        notes = [words("scores.baseline"), None if view.binary else words("scores.averaged")]
        if stated := scores.calibration:
            ratios = {
                "observed_over_expected": stated.observed_over_expected,
                "in_use": stated.observed_over_expected_in_use,
            }
            notes += [
                words(f"scores.{key}", figure=display.metric("ratio", ratio).with_interval)
                for key, ratio in ratios.items()
                if ratio
            ]
            notes += [words("scores.clipped", n=stated.clipped)] if stated.clipped else []
        if scores.auc_error_bound is not None:
            notes.append(words("scores.binned", bound=scores.auc_error_bound))
        yield Text(sentences(notes), "note")
        if at == 0:
            yield from in_pairs(score_charts(view, dataset))
            yield from _thresholds(view, dataset, scores.thresholds) if scores.thresholds[1:] else ()


def _thresholds(view: View, dataset: DatasetResult, options: list[Threshold]) -> Iterator[Block]:
    words, display, costed = view.words, view.display, options[0].cost is not None
    usual = ("recall", "specificity", "precision", "f1", "balanced_accuracy")
    names = [
        name
        for name in dict.fromkeys((*usual, *options[0].metrics))
        if name != "accuracy" and view.shows(name)
    ]
    head = [
        *view.texts("scores", ("chosen_for", "threshold")),
        *view.texts("cells", ("fn.symbol", "fp.symbol")),
    ]
    rows: list[list[Content]] = [
        [
            words(f"scores.bases.{option.basis}"),
            words("scores.given" if option.basis == "current" else "scores.never")
            if option.threshold is None
            else Cell(view.numbers.exact(option.threshold), Metric(option.threshold)),
            *map(display.count, (option.fn, option.fp)),
            *(display.cell(name, option.metrics[name]) for name in names),
            *[display.cell("ratio", option.cost)] * costed,
        ]
        for option in options
        if option.basis != "f1" or view.shows("f1")
    ]
    yield Heading(words("scores.thresholds"))
    yield Table(
        [*head, *view.metric_names(names), *[words("costs.per_case")] * costed],
        rows,
        kind="whole model-first" if view.report.cut_off else "whole",
    )
    notes = {
        "scores.optimistic": True,
        "scores.falling" if dataset.scores and dataset.scores.falling else "scores.rising": True,
        "scores.weighted": dataset.weighted,
        "costs.at_prevalence": dataset.costs and dataset.costs.prevalence,
        "scores.approximate": any(option.approximate for option in options),
    }
    yield Text(sentences(words(key) for key, holds in notes.items() if holds), "note")


def score_charts(view: View, dataset: DatasetResult) -> list[Chart]:
    """Two classes: the positive one. More: every drawn class faintly, and the weakest in full."""
    curves = {name: one for name, one in (dataset.scores.curves if dataset.scores else {}).items() if one.roc}
    if not curves:
        return []
    aucs = {name: auc.value or 0 for name in curves if (auc := dataset.per_class[name].auc)}
    name = min(aucs, key=aucs.__getitem__, default=next(iter(curves)))
    result, shown = dataset.per_class[name], curves[name]
    others = [one for one in curves.values() if one is not shown]
    recall, specificity, precision = result.recall.value, result.specificity.value, result.precision.value
    share = dataset.imbalance.shares[name]

    def curve(
        key: str, pick: Callable[[Curves], list[Point]], chance: list[Point], now: Point | None
    ) -> Chart:
        title, caption, plot = square_plot(view, key, Scale(), share=share)
        plot.stroke("".join(plot.through(pick(one)) for one in others), tint(view.accent, 0.3), 0.8)
        plot.stroke(plot.through(chance), MUTED, dashed=True)
        plot.stroke(plot.through(pick(shown)), view.accent, 1.7)
        plot.fill(dots([plot.at(*now)] if now else [], 3.6), WARNING)
        return Chart(
            title,
            sentences([caption, view.words("charts.others") if others else None]),
            plot,
            {name: pick(shown)},
        )

    now = (1 - (specificity or 0), recall or 0) if view.report.cut_off else None
    charts = [curve("roc", lambda one: one.roc, [(0, 0), (1, 1)], now)]
    if view.shows("precision"):
        now = None if precision is None else (recall or 0, precision)
        charts.append(
            curve("precision_recall", lambda one: one.precision_recall, [(0, share), (1, share)], now)
        )
    options = dataset.scores.thresholds if dataset.scores and view.report.cut_off else []
    charts.append(_histogram(view, shown.histogram, name, options[0].threshold if options else None))
    if shown.reliability:
        chart = _reliability(view, shown.reliability, name)
        if dataset.scores and (stated := dataset.scores.calibration) and stated.observed_over_expected_in_use:
            chart = chart._replace(caption=sentences([chart.caption, view.words("charts.in_use")]))
        charts.append(chart)
    if not view.binary:
        charts = [
            chart._replace(title=view.words("charts.of_class", title=chart.title, name=name))
            for chart in charts
        ]
    return charts


def _histogram(view: View, histogram: Histogram, name: str, threshold: float | None) -> Chart:
    edges = histogram.edges
    shares = [
        [count / (sum(counts) or 1) for count in counts]
        for counts in (histogram.negatives, histogram.positives)
    ]
    # Halved first, so that scores near the largest float cannot overflow the span.
    half_span = edges[-1] / 2 - edges[0] / 2 or 0.5
    x = Scale(edges[0], edges[0] + 2 * half_span, round_step(2 * half_span))
    title, caption, plot = blank_plot(
        view, "histogram", x, scale_around([0, *shares[0], *shares[1]]), name=name
    )
    ticks = [(tick, view.numbers.exact(tick)) for tick in x.ticks()]
    plot.axes(
        ticks if max(len(text) for _, text in ticks) < 9 else [ticks[0], ticks[-1]], percent_label(view)
    )
    bins = list(zip(edges, edges[1:], *shares, strict=False))
    plot.fill(
        "".join(box(*plot.at(left, share), *plot.at(right, 0)) for left, right, share, _ in bins if share),
        tint(view.accent, 0.3),
    )
    steps = [(edge, share) for left, right, _, share in bins for edge in (left, right)]
    plot.stroke(plot.through(steps), WARNING, 1.6)
    if threshold is not None and x.low <= threshold <= x.high:
        plot.stroke(plot.through([(threshold, 0), (threshold, 1)]), MUTED, dashed=True)
        caption = sentences([caption, view.words("charts.threshold")])
    if histogram.open_below or histogram.open_above:
        caption = sentences([caption, view.words("charts.open_ends")])
    return Chart(title, caption, plot, {name: [(left, share) for left, _, _, share in bins]})


def _reliability(view: View, bins: list[ReliabilityBin], name: str) -> Chart:
    scale = scale_around([0, *(one.predicted for one in bins), *(one.observed.high for one in bins)])
    title, caption, plot = square_plot(view, "reliability", scale, name=name)
    plot.stroke(plot.through([(0, 0), (scale.high, scale.high)]), MUTED, dashed=True)
    bars = (
        plot.through([(one.predicted, one.observed.low or 0), (one.predicted, one.observed.high or 0)])
        for one in bins
    )
    plot.stroke("".join(bars), tint(view.accent, 0.45), 2.4)
    points = [(one.predicted, one.observed.value or 0) for one in bins]
    plot.fill(dots([plot.at(*point) for point in points], 2.6), view.accent)
    return Chart(title, caption, plot, {name: points})
