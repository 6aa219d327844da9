"""What goes on the first page, so that it stays one page whatever the data."""

from typing import NamedTuple

from markupsafe import Markup

from reportgen.render import heights, measures
from reportgen.render.changes import days_named
from reportgen.render.findings import Remark, remarks
from reportgen.render.pictures import rows_of_marks
from reportgen.render.requirements import RequirementLine, requirement_lines
from reportgen.render.verdict import Conclusion, conclusion
from reportgen.render.view import LONG_NAME, View
from reportgen.render.words import plain

HEADLINE_MEASURES = ("accuracy", "recall", "precision", "specificity", "balanced_accuracy", "auc")
MOST_REMARKS = 7
CLASS_ROWS = 5
_TALLEST_TABLE = 44  # millimetres, of the two that stand side by side
_ROOMY = 32  # millimetres to spare, from which the page is set more loosely
_URGENCY = {"not_met": 0, "inconclusive": 1, "met": 2}


class PageOne(NamedTuple):
    subtitle: list[Markup]
    conclusion: Conclusion
    measures: list[measures.MeasureRow]
    other_measures: list[measures.MeasureRow]
    weakest: list[measures.MeasureRow]
    matrix: measures.Matrix | None
    confusions: list[measures.Confusion]
    wide_confusions: bool
    requirements: list[RequirementLine]
    more_requirements: int
    remarks: list[Remark]
    more_remarks: list[Remark]
    picture: bool = True
    roomy: bool = False


def page_one(view: View) -> PageOne:
    others = ["f1", "mcc", "kappa", "npv"] if view.binary else ["f1_macro", "precision_macro", "mcc", "kappa"]
    requirements = requirement_lines(view)
    if heights.requirements(requirements) > _TALLEST_TABLE:
        requirements.sort(key=lambda line: _URGENCY[line.status])
        while len(requirements) > 1 and heights.requirements(requirements) > _TALLEST_TABLE - heights.NOTE:
            requirements.pop()
    longest = max(map(len, view.report.classes))
    confusions = [] if view.binary else measures.commonest_confusions(view, CLASS_ROWS)
    wide = bool(confusions) and longest > LONG_NAME and not requirements
    while len(confusions) > 1 and heights.confusions(confusions, wide=wide) > _TALLEST_TABLE:
        confusions.pop()
    small = not view.binary and len(view.report.classes) <= CLASS_ROWS and longest <= 14
    page = PageOne(
        subtitle=subtitle(view),
        conclusion=conclusion(view),
        measures=measures.measure_rows(view, view.lead, HEADLINE_MEASURES),
        other_measures=measures.measure_rows(view, view.lead, others, plotted=False),
        weakest=[] if view.binary else measures.recall_rows(view, CLASS_ROWS),
        matrix=measures.matrix(view, 42) if small else None,
        confusions=confusions,
        wide_confusions=wide,
        requirements=requirements,
        more_requirements=len(view.report.requirements) - len(requirements),
        remarks=[],
        more_remarks=remarks(view),
    )
    return _with_remarks(view, page)


def subtitle(view: View) -> list[Markup]:
    words, lead = view.words, view.lead
    excluded = lead.rows.excluded or {}
    filtered = excluded.get("filtered", 0) + excluded.get("filter_undecided", 0)
    left_out = (
        sum(excluded.values()) - excluded.get("blank", 0) - excluded.get("outside_window", 0) - filtered
    )
    omitted = [words("subtitle.excluded", n=left_out)] if left_out or not filtered else []
    omitted += [words("subtitle.filtered", n=filtered)] if filtered else []
    parts = [words.styled(view.report.lead_name, "")]
    if view.model_name not in plain(view.title):
        parts.insert(0, words.styled(view.model_name, ""))
    dates = lead.source.dates
    if days := lead.source.window or dates:
        parts.append(days_named(view, days))
    if dates and dates[0] == dates[1] and days != dates:
        parts.append(words("subtitle.snapshot", day=dates[0]))
    parts.append(words("subtitle.cases", n=lead.rows.evaluated, excluded=Markup(", ").join(omitted)))
    if view.binary:
        return [*parts, words("subtitle.positive", name=view.positive)]
    return [*parts, words("subtitle.classes", n=len(view.report.classes))]


def _with_remarks(view: View, page: PageOne) -> PageOne:
    """The picture gives way if the first finding, or the alerts among the first four, would not fit."""
    wanted = [remark for remark in page.more_remarks if remark.severity != "note"][:MOST_REMARKS]
    tall = [heights.remark(remark) for remark in wanted]
    room = heights.PAGE[view.document.paper] - _fixed_height(view, page)
    if page.more_remarks:
        room -= heights.HEADING + heights.NOTE
    picture = (
        heights.picture(rows_of_marks(view))
        if view.binary
        else heights.HEADING + heights.measures(page.weakest)
    )
    needed = max((at + 1 for at, remark in enumerate(wanted[:4]) if remark.severity == "alert"), default=1)
    keeps_picture = sum(tall[:needed]) <= room - picture
    room -= picture if keeps_picture else 0
    fitting = [remark for at, remark in enumerate(wanted) if not at or sum(tall[: at + 1]) <= room]
    return page._replace(
        picture=keeps_picture,
        roomy=room - sum(tall) >= _ROOMY,
        remarks=fitting,
        more_remarks=[remark for remark in page.more_remarks if remark not in fitting],
    )


def _fixed_height(view: View, page: PageOne) -> float:
    """Of all but the picture and the findings."""
    if view.binary:
        left = heights.QUADRANTS
    elif page.matrix:
        left = heights.matrix(page.matrix)
    else:
        left = heights.confusions(page.confusions, wide=page.wide_confusions)
    if page.requirements:
        right = heights.requirements(page.requirements) + heights.NOTE * bool(page.more_requirements)
    else:
        right = heights.measures(page.other_measures, 43)
    top = heights.header(view.title, page.subtitle, logo=bool(view.document.logo)) + heights.verdict(
        page.conclusion
    )
    return top + 2 * heights.HEADING + heights.measures(page.measures) + max(left, right)
