"""The conclusion as plain lines."""

from reportgen.render.sections.conclusion import conclusion
from reportgen.render.sections.remarks import remarks
from reportgen.render.sections.requirements_section import requirement_lines
from reportgen.render.view import View
from reportgen.render.words import plain
from reportgen.report import Report

MOST_REMARKS = 5


def verdict_lines(report: Report) -> list[str]:
    view = View(report)
    headline, body, _ = conclusion(view)[0]
    pressing = [remark for remark in remarks(view) if remark.severity != "note"][:MOST_REMARKS]
    listed = [view.words("labelled", label=remark.title, text=remark.text) for remark in pressing]
    listed += [line.spoken for line in requirement_lines(view)]
    return [plain(line) for line in (headline, body, *(f"  {line}" for line in listed))]
