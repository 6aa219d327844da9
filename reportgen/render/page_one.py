"""What goes on the first page, so that it stays one page whatever the data."""

import unicodedata
from math import ceil
from typing import NamedTuple

from markupsafe import Markup

from reportgen.render import measures
from reportgen.render.findings import Remark, RequirementLine, remarks, requirement_lines
from reportgen.render.pictures import uses_marks
from reportgen.render.verdict import Conclusion, conclusion
from reportgen.render.view import View
from reportgen.render.words import plain

# Heights in millimetres, as the style sheet sets them, rounded up. Tests hold them to the real layout.
_PAGE = {"A4": 262, "Letter": 244}
_HEADING, _TABLE_HEAD, _ROW, _LINE = 12.5, 5.6, 6.3, 4.3
HEADLINE_MEASURES = ("accuracy", "recall", "precision", "specificity", "balanced_accuracy", "auc")
MOST_REQUIREMENTS = 5
MOST_REMARKS = 7
CLASS_ROWS, CONFUSION_ROWS = 5, 5
_ORDER = {"not_met": 0, "inconclusive": 1, "met": 2}


class PageOne(NamedTuple):
    subtitle: list[Markup]
    conclusion: Conclusion
    picture: bool
    measures: list[measures.MeasureRow]
    other_measures: list[measures.MeasureRow]
    matrix: measures.Matrix | None
    confusions: list[tuple[str, str, int, float]]
    requirements: list[RequirementLine]
    more_requirements: int
    remarks: list[Remark]
    more_remarks: list[Remark]


def page_one(view: View) -> PageOne:
    second = ["f1", "mcc", "kappa", "npv"] if view.binary else ["f1_macro", "precision_macro", "mcc", "kappa"]
    requirements = requirement_lines(view)
    shown = list(requirements)
    if len(shown) > MOST_REQUIREMENTS or _requirements_height(shown) > 50:
        shown.sort(key=lambda line: _ORDER[line.status])
        del shown[MOST_REQUIREMENTS:]
        while len(shown) > 1 and _requirements_height(shown) > 44:
            shown.pop()
    small = not view.binary and len(view.report.classes) <= 5 and max(map(len, view.report.classes)) <= 14
    page = PageOne(
        subtitle=subtitle(view),
        conclusion=conclusion(view),
        picture=True,
        measures=measures.measure_rows(view, view.lead, HEADLINE_MEASURES),
        other_measures=measures.measure_rows(view, view.lead, second, plotted=False),
        matrix=measures.matrix(view, 42) if small else None,
        confusions=[] if view.binary else measures.commonest_confusions(view, CONFUSION_ROWS),
        requirements=shown,
        more_requirements=len(requirements) - len(shown),
        remarks=[],
        more_remarks=remarks(view),
    )
    while len(page.confusions) > 2 and _confusions_height(page) > 42:
        page.confusions.pop()
    return _with_remarks(view, page)


def _with_remarks(view: View, page: PageOne) -> PageOne:
    """The picture gives way if the first findings, or the alerts among the first four, would not fit."""
    wanted = [remark for remark in page.more_remarks if remark.severity != "note"][:MOST_REMARKS]
    heights = [2 + _LINE * max(_lines(remark.text, 100), _lines(remark.title, 27)) for remark in wanted]
    room = _PAGE[view.document.paper] - _height(view, page) - (_HEADING + 6 if page.more_remarks else 0)
    needed = max(
        (at + 1 for at, remark in enumerate(wanted[:4]) if remark.severity == "alert" or at < 2), default=0
    )
    picture = sum(heights[:needed]) <= room - _picture_height(view)
    room -= _picture_height(view) if picture else 0
    fitting = [remark for at, remark in enumerate(wanted) if sum(heights[: at + 1]) <= room or not at]
    rest = [remark for remark in page.more_remarks if remark not in fitting]
    return page._replace(picture=picture, remarks=fitting, more_remarks=rest)


def subtitle(view: View) -> list[Markup]:
    words, lead = view.words, view.lead
    left_out = sum(
        count
        for reason, count in (lead.rows.excluded or {}).items()
        if reason not in ("blank", "outside_window")
    )
    parts = [words.styled(view.report.lead_name, "")]
    if view.model_name and view.model_name not in plain(view.title):
        parts.insert(0, words.styled(view.model_name, ""))
    if days := lead.source.window or lead.source.dates:
        parts.append(words("subtitle.days", first=days[0], last=days[1]))
    parts.append(
        words("subtitle.cases", n=lead.rows.evaluated, excluded=words("subtitle.excluded", n=left_out))
    )
    if view.binary:
        parts.append(words("subtitle.positive", name=view.positive))
    else:
        parts.append(words("subtitle.classes", n=len(view.report.classes)))
    return parts


def _lines(text: str, letters: int) -> int:
    """How many lines `text` takes where `letters` average ones fit. Capitals and other scripts are wider."""
    width = sum(
        2.3
        if unicodedata.east_asian_width(char) in "WF"
        else 1.35
        if char.isupper() or char > "\u036f"
        else 1
        for char in plain(text)
    )
    return max(1, ceil(width / letters))


def _requirements_height(lines: list[RequirementLine]) -> float:
    return _TABLE_HEAD + sum(2 + _LINE * _lines(line.declared, 33) for line in lines)


def _confusions_height(page: PageOne) -> float:
    lines = (max(_lines(actual, 19), _lines(predicted, 19)) for actual, predicted, _, _ in page.confusions)
    return _TABLE_HEAD + sum(2 + _LINE * count for count in lines)


def _measures_height(rows: list[measures.MeasureRow], letters: int) -> float:
    room = letters - max((len(row.figure.cases) + len(row.figure.interval) for row in rows), default=0)
    return _TABLE_HEAD + sum(2 + _LINE * _lines(row.name + row.note, max(room, 16)) for row in rows)


def _picture_height(view: View) -> float:
    if not view.binary:
        return _HEADING + _measures_height(measures.recall_rows(view, CLASS_ROWS), 62)
    return _HEADING + 11 + (5 + 3.3 * max(2, ceil(view.lead.rows.evaluated / 20)) if uses_marks(view) else 19)


def _height(view: View, page: PageOne) -> float:
    """Of all but the picture and the findings."""
    narrow = 0.75 if view.document.logo else 1
    header = (
        5
        + 9 * _lines(view.title, int(48 * narrow))
        + 4.8 * _lines("   ".join(page.subtitle), int(112 * narrow))
    )
    verdict = 15 + 6.4 * _lines(page.conclusion.headline, 68) + 4.9 * _lines(page.conclusion.body, 104)
    if view.binary:
        left = 39.0
    else:
        left = 12 + 6.6 * len(page.matrix.rows) if page.matrix else _confusions_height(page)
    if page.requirements:
        right = _requirements_height(page.requirements) + (6 if page.more_requirements else 0)
    else:
        right = _measures_height(page.other_measures, 52)
    return header + verdict + 2 * _HEADING + _measures_height(page.measures, 62) + max(left, right)
