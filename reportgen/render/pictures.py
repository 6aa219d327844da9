"""Page one's picture of the model beside the baseline, and the small marks used in tables and legends."""

from math import ceil
from typing import NamedTuple

from markupsafe import Markup

from reportgen.render.drawing import (
    HAIRLINE,
    INK,
    WARNING,
    Drawing,
    Point,
    Scale,
    box,
    crosses,
    dots,
    line,
    tint,
)
from reportgen.render.view import View
from reportgen.render.words import plain
from reportgen.report.record import Metric

MOST_MARKS = 150
_PITCH, _PANEL_WIDTH = 12.4, 322
_OUTCOMES = {"positive": ("tp", "fn"), "negative": ("fp", "tn")}


class Block(NamedTuple):
    """The cases of one class."""

    label: Markup
    detail: Markup
    drawing: Drawing


class Panel(NamedTuple):
    name: Markup
    right: int
    blocks: list[Block]


def rows_of_marks(view: View) -> int | None:
    """None where there are too many cases for a mark each."""
    cases = view.lead.rows.evaluated
    return max(2, ceil(cases / 20)) if cases <= MOST_MARKS else None


def panels(view: View) -> list[Panel]:
    model = view.cells(view.lead)
    positives, negatives = model["tp"] + model["fn"], model["fp"] + model["tn"]
    answer = view.lead.baseline.class_ or ""
    if answer == view.positive:
        rule = {"tp": positives, "fn": 0, "fp": negatives, "tn": 0}
    else:
        rule = {"tp": 0, "fn": positives, "fp": 0, "tn": negatives}
    return [
        Panel(name, cells["tp"] + cells["tn"], _blocks(view, cells))
        for name, cells in (
            (view.words("picture.model"), model),
            (view.words("picture.rule", answer=view.short(answer)), rule),
        )
    ]


def _blocks(view: View, cells: dict[str, int]) -> list[Block]:
    blocks = []
    for name, kinds in ((view.positive, _OUTCOMES["positive"]), (view.negative, _OUTCOMES["negative"])):
        counts = {kind: cells[kind] for kind in kinds}
        if total := sum(counts.values()):
            label = view.words("picture.cases", name=view.short(name), n=total)
            detail = Markup(", ").join(
                view.words(f"picture.count.{kind}", n=count) for kind, count in _right_first(counts) if count
            )
            draw = _marks if rows_of_marks(view) else _bar
            blocks.append(Block(label, detail, draw(view, counts, f"{plain(label)} ({plain(detail)})")))
    return blocks


def _right_first(counts: dict[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: item[0].startswith("f"))


def _marks(view: View, counts: dict[str, int], title: str) -> Drawing:
    rows = rows_of_marks(view) or 1
    total = sum(counts.values())
    drawing = Drawing(round(ceil(total / rows) * _PITCH, 1), round(rows * _PITCH, 1), title)
    centres = [((index // rows + 0.5) * _PITCH, (index % rows + 0.5) * _PITCH) for index in range(total)]
    for kind, count in counts.items():
        _mark(drawing, kind, centres[:count], view.accent)
        centres = centres[count:]
    return drawing


def _mark(drawing: Drawing, kind: str, centres: list[Point], accent: str) -> None:
    if kind == "fn":
        drawing.stroke(crosses(centres, 3.6), WARNING, 2)
    elif kind == "fp":
        drawing.stroke(dots(centres, 3.9), WARNING, 1.7)
    else:
        drawing.fill(dots(centres, 4.7), accent if kind == "tp" else tint(accent, 0.25))


def _bar(view: View, counts: dict[str, int], title: str) -> Drawing:
    drawing = Drawing(_PANEL_WIDTH, 13, title)
    total = sum(counts.values())
    (first, count), (second, _) = _right_first(counts)
    split = _PANEL_WIDTH * count / total
    if 0 < count < total:  # a share too small to see must still show
        split = min(max(split, 1.5), _PANEL_WIDTH - 1.5)
    _segment(drawing, first, 0, split, view.accent)
    _segment(drawing, second, split, _PANEL_WIDTH, view.accent)
    return drawing


def _segment(drawing: Drawing, kind: str, left: float, right: float, accent: str) -> None:
    """Errors are hatched or hollow, so that they stay apart on a grey printer."""
    height = drawing.height
    if right <= left:
        return
    if kind.startswith("t"):
        drawing.fill(box(left, 0, right, height), accent if kind == "tp" else tint(accent, 0.25))
        return
    if kind == "fn":
        starts = [left + 5 * step for step in range(int((right - left - 4) / 5) + 1) if right - left > 4]
        drawing.stroke("".join(line([(x, height - 1), (x + 4, 1)]) for x in starts), WARNING, 1.4)
    drawing.stroke(box(left + 0.6, 0.6, right - 0.6, height - 0.6), WARNING, 1.2)


def legend(view: View) -> list[tuple[Drawing, Markup]]:
    entries = []
    for kind in ("tp", "fn", "fp", "tn"):
        name = view.words(f"picture.legend.{kind}")
        swatch = Drawing(11, 11, plain(name))
        if rows_of_marks(view):
            _mark(swatch, kind, [(5.5, 5.5)], view.accent)
        else:
            _segment(swatch, kind, 0, 11, view.accent)
        entries.append((swatch, name))
    return entries


def strip(
    view: View, metric: Metric, tick: float | None, title: str, scale: Scale | None = None, width: int = 170
) -> Drawing | None:
    """An estimate and its interval on a line, with a tick at what it is compared with."""
    if metric.value is None:
        return None
    axis = scale or Scale()

    def across(value: float) -> float:
        return 4 + axis.share(value) * (width - 8)

    drawing = Drawing(width, 13, title)
    drawing.stroke(line([(4, 6.5), (width - 4, 6.5)]), HAIRLINE)
    if metric.low is not None and metric.high is not None:
        drawing.fill(box(across(metric.low), 4.8, across(metric.high), 8.2), tint(view.accent, 0.45))
        # An arrowhead shows that the interval goes on beyond the scale.
        for cut, edge, tip in ((metric.low < axis.low, 4, 0), (metric.high > axis.high, width - 4, width)):
            drawing.fill(
                line([(edge, 3), (tip, 6.5), (edge, 10)]) + "z" if cut else "", tint(view.accent, 0.45)
            )
    if tick is not None:
        drawing.stroke(line([(across(tick), 0.5), (across(tick), 12.5)]), INK, 1.2)
    drawing.fill(dots([(across(metric.value), 6.5)], 3), view.accent)
    return drawing
