"""The page that lists an archive's runs."""

from functools import cache, partial

from markupsafe import Markup

from reportgen.render.environment import filled_page
from reportgen.render.sections.remarks import days_named
from reportgen.render.sections.requirements_section import statuses_outcome
from reportgen.render.view import View
from reportgen.report import Report
from reportgen.report.earlier_runs import RunSummary


def render_index(report: Report, runs: list[tuple[RunSummary, list[str], str | None]]) -> str:
    """`runs` come oldest first, with their files and model; `report` gives the title and language."""
    view = View(report)
    outcome = cache(partial(_outcome, view))  # most runs end alike
    rows = [
        (
            run,
            files,
            model,
            _covers(view, run),
            outcome(tuple(run.requirements), run.verdict.skill, run.alerts),
        )
        for run, files, model in reversed(runs)
    ]
    mixed = len({model or "" for _, _, model in runs}) > 1
    return filled_page("index.html", view, runs=rows, mixed=mixed, screen=True)


def _covers(view: View, run: RunSummary) -> str:
    return days_named(view, run.window) if run.window else view.words.day(run.as_of)


def _outcome(view: View, statuses: tuple[str, ...], skill: str, alerts: int) -> list[tuple[Markup, bool]]:
    """Phrases, and whether each needs attention."""
    phrases = [
        (statuses_outcome(view, statuses), any(status != "met" for status in statuses)),
        (
            view.words("index.skill", skill=view.words(f"skill.{skill}.short")),
            skill != "shown",
        ),
    ]
    if alerts:
        phrases.append((view.words("index.alerts", n=alerts), True))
    return [phrase for phrase in phrases if phrase[0]]
