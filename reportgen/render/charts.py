"""Curves and histograms of scores, and the spread of recall over many classes."""

from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup

from reportgen.render.drawing import (
    MUTED,
    WARNING,
    Plot,
    Point,
    Scale,
    box,
    dots,
    round_step,
    scale_around,
    tint,
)
from reportgen.render.view import View
from reportgen.render.words import plain, sentences
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.scores import Curves, Histogram, ReliabilityBin


class Chart(NamedTuple):
    title: Markup
    caption: Markup
    plot: Plot


def percent_label(view: View) -> Callable[[float], str]:
    return lambda tick: view.figures.bound("rate", tick)


def _blank(view: View, key: str, x: Scale, y: Scale, **values: object) -> Chart:
    title, caption, across, up = (
        view.words(f"charts.{key}.{part}", **values) for part in ("title", "caption", "x", "y")
    )
    return Chart(
        title, caption, Plot(f"{plain(title)}. {plain(caption)}", x, y, 180, (plain(across), plain(up)))
    )


def _square(view: View, key: str, scale: Scale, **values: object) -> Chart:
    chart = _blank(view, key, scale, scale, **values)
    chart.plot.axes([(tick, percent_label(view)(tick)) for tick in scale.ticks()], percent_label(view))
    return chart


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
        chart = _square(view, key, Scale(), share=share)
        chart.plot.stroke(
            "".join(chart.plot.through(pick(one)) for one in others), tint(view.accent, 0.3), 0.8
        )
        chart.plot.stroke(chart.plot.through(chance), MUTED, dashed=True)
        chart.plot.stroke(chart.plot.through(pick(shown)), view.accent, 1.7)
        chart.plot.fill(dots([chart.plot.at(*now)] if now else [], 3.6), WARNING)
        return chart._replace(
            caption=sentences([chart.caption, view.words("charts.others") if others else None])
        )

    charts = [curve("roc", lambda one: one.roc, [(0, 0), (1, 1)], (1 - (specificity or 0), recall or 0))]
    if view.shows("precision"):
        now = None if precision is None else (recall or 0, precision)
        charts.append(
            curve("precision_recall", lambda one: one.precision_recall, [(0, share), (1, share)], now)
        )
    options = dataset.scores.thresholds if dataset.scores else []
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
    title, caption, plot = _blank(view, "histogram", x, scale_around([0, *shares[0], *shares[1]]), name=name)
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
    return Chart(title, caption, plot)


def _reliability(view: View, bins: list[ReliabilityBin], name: str) -> Chart:
    scale = scale_around([0, *(one.predicted for one in bins), *(one.observed.high for one in bins)])
    chart = _square(view, "reliability", scale, name=name)
    plot = chart.plot
    plot.stroke(plot.through([(0, 0), (scale.high, scale.high)]), MUTED, dashed=True)
    bars = (
        plot.through([(one.predicted, one.observed.low or 0), (one.predicted, one.observed.high or 0)])
        for one in bins
    )
    plot.stroke("".join(bars), tint(view.accent, 0.45), 2.4)
    plot.fill(dots([plot.at(one.predicted, one.observed.value or 0) for one in bins], 2.6), view.accent)
    return chart


def recall_chart(view: View, dataset: DatasetResult) -> Chart:
    """Many classes: how many fall in each tenth of recall."""
    tenths = [0] * 10
    for result in dataset.per_class.values():
        if result.support:
            tenths[min(9, (result.recall.count or 0) * 10 // result.support)] += 1
    title, caption, plot = _blank(view, "recalls", Scale(0, 1, 0.2), scale_around([0, 5, *tenths]))
    plot.axes([(tick, percent_label(view)(tick)) for tick in plot.x.ticks()], view.numbers.integer)
    bars = (
        box(*plot.at(at / 10 + 0.005, count), *plot.at(at / 10 + 0.095, 0)) for at, count in enumerate(tenths)
    )
    plot.fill("".join(bars), view.accent)
    return Chart(title, caption, plot)
