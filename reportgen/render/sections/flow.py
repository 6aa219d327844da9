"""The cases from first to last: how many were read, left out, flagged and confirmed."""

from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import Final

from reportgen.render.blocks import Block, Chart
from reportgen.render.svg import MUTED, Drawing, Label, box, line, tint
from reportgen.render.view import View
from reportgen.render.words import plain, read_profile
from reportgen.report.dataset_result import DatasetResult

_WIDTH, _LINE, _PADDING, _GAP = 660, 13, 5, 16
_UNANSWERED: Final = ("no_answer", "no_matching_prediction", "missing_prediction")
_LETTER = 5.1  # about the width of one


def flow_diagram(view: View, name: str) -> Iterator[Block]:
    """Of the lead dataset, if a profile asks for it or cases were lost."""
    dataset, profile = view.report.datasets[name], view.document.profile
    asked = bool(profile and read_profile(profile).get("flow"))
    if name != view.report.lead_name or not (asked or dataset.incomplete):
        return

    def said(key: str, cases: int) -> str:
        return plain(view.words(key, n=cases))

    rows, middle = dataset.rows, _WIDTH / 2
    excluded = {why: cases for why, cases in (rows.excluded or {}).items() if cases and why != "blank"}
    all_cases = rows.evaluated + sum(excluded.values())
    arms = _arms(view, dataset)
    tested = max(sum(cases for _, cases, _ in arms), rows.evaluated)
    unanswered = tested - rows.evaluated  # they have an arm, so they are not shown as left out
    for why in _UNANSWERED:
        moved = min(excluded.get(why, 0), unanswered)
        excluded[why], unanswered = excluded.get(why, 0) - moved, unanswered - moved
    excluded = {why: cases for why, cases in excluded.items() if cases}
    read = said("flow.read", all_cases)
    evaluated = said("flow.evaluated" if tested == rows.evaluated else "flow.tested", tested)
    left_out = [said("flow.left_out", all_cases - tested)] if len(excluded) > 1 else []
    left_out += [said(f"data.excluded.{why}", cases) for why, cases in excluded.items()]
    branches = [(said(key, cases), [said(*leaf) for leaf in leaves]) for key, cases, leaves in arms]
    told = [read, *left_out, evaluated, *(text for own, leaves in branches for text in (own, *leaves))]
    drawing = _Flow(_WIDTH, 0, "; ".join(told))
    bottom = drawing.node(middle, 1, 170, [read])
    top = bottom + _GAP
    if left_out:
        aside = drawing.node(middle + 185, bottom + 2, 284, left_out)
        drawing.arrow([(middle, (bottom + 2 + aside) / 2), (middle + 43, (bottom + 2 + aside) / 2)])
        top = aside + 2
    drawing.arrow([(middle, bottom), (middle, top)])
    bottom = drawing.node(middle, top, 170, [evaluated], tint(view.accent, 0.14))
    for at, (text, leaves) in enumerate(branches):
        room = _WIDTH / len(branches)
        x = (at + 0.5) * room
        below = drawing.branch(middle, bottom, x, 190, text)
        for leaf_side, leaf in zip((-1, 1), leaves, strict=False):
            drawing.branch(x, below, x + leaf_side * room / 4, min(152, room / 2 - 4), leaf)
    yield Chart(
        view.words("flow.title"),
        view.words("flow.caption", name=view.positive) if view.binary else "",
        drawing,
    )


def _arms(view: View, dataset: DatasetResult) -> list[tuple[str, int, list[tuple[str, int]]]]:
    if not view.binary:
        return []
    if not view.report.cut_off:
        sides = {"flow.truly_positive": view.positive, "flow.truly_negative": view.negative}
        return [(key, dataset.per_class[name].support, []) for key, name in sides.items()]
    cells = view.cells(dataset.confusion)
    answers = [("positive", cells["tp"], cells["fp"]), ("negative", cells["fn"], cells["tn"])]
    if declined := dataset.unanswered:
        answers.append(("no_answer", declined.get(view.positive, 0), declined.get(view.negative, 0)))
    return [
        (f"flow.{answer}", yes + no, [("flow.truly_positive", yes), ("flow.truly_negative", no)])
        for answer, yes, no in answers
    ]


class _Flow(Drawing):
    def node(self, x: float, top: float, width: float, texts: Sequence[str], fill: str = "#f2f4f6") -> float:
        """Gives its bottom."""
        lines = [part for text in texts for part in wrap(text, int((width - 2 * _PADDING) / _LETTER))]
        bottom = top + 2 * _PADDING + _LINE * len(lines)
        self.fill(box(x - width / 2, top, x + width / 2, bottom), fill)
        self.labels += [Label(x, top + _PADDING + 10 + _LINE * at, text) for at, text in enumerate(lines)]
        self.height = max(self.height, bottom + 1)
        return bottom

    def arrow(self, points: list[tuple[float, float]]) -> None:
        """It ends going down, or right."""
        (before, _), (x, y) = points[-2:]
        barbs = (
            [(x - 3, y - 4), (x, y), (x + 3, y - 4)]
            if before == x
            else [(x - 4, y - 3), (x, y), (x - 4, y + 3)]
        )
        self.stroke(line(points) + line(barbs), MUTED, 0.8)

    def branch(self, start: float, top: float, x: float, width: float, text: str) -> float:
        self.arrow([(start, top), (start, top + _GAP / 2.5), (x, top + _GAP / 2.5), (x, top + _GAP)])
        return self.node(x, top + _GAP, width, [text])
