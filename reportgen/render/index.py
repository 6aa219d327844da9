"""The page that lists an archive's runs."""

from reportgen.render.environment import packaged
from reportgen.render.findings import statuses_outcome
from reportgen.render.html import basic_context, with_fonts
from reportgen.render.view import View
from reportgen.report import Report
from reportgen.report.history import RunSummary


def render_index(report: Report, runs: list[tuple[RunSummary, list[str]]]) -> str:
    """`runs` come oldest first, each with the names of its files; `report` gives the title and language."""
    view = View(report)
    rows = [
        (run, files, view.words(f"skill.{run.verdict.skill}.short"), statuses_outcome(view, run.requirements))
        for run, files in reversed(runs)
    ]
    context = basic_context(view) | {"runs": rows, "screen": True}
    return with_fonts(view, packaged().get_template("index.html").render(context))
