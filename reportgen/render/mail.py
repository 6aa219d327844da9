"""What a mail says: enough to understand the result on a phone without opening the attachment."""

from datetime import datetime
from typing import Literal, NamedTuple

from reportgen.render.environment import fill_template, packaged
from reportgen.render.sections.conclusion import conclusion
from reportgen.render.sections.metric_tables import metric_rows
from reportgen.render.sections.page_one import headline_metrics, subtitle
from reportgen.render.sections.remarks import remarks
from reportgen.render.sections.requirements_section import requirement_lines, statuses_outcome
from reportgen.render.view import View
from reportgen.render.words import Words, plain, user_text
from reportgen.report import Report

Cause = Literal["config", "data", "machine", "bug", "delivery"]
MOST_REMARKS = 6


class MailText(NamedTuple):
    subject: str
    text: str
    html: str


def render_mail(report: Report) -> MailText:
    view = View(report)
    verdict, brief = conclusion(view)
    every = remarks(view)
    pressing = sorted(
        (one for one in every if one.severity != "note"), key=lambda one: one.severity != "alert"
    )
    shown = pressing[:MOST_REMARKS]
    subject = _subject(view, brief)
    context: dict[str, object] = {
        "subject": subject,
        "subtitle": subtitle(view),
        "conclusion": verdict,
        "measures": metric_rows(view, view.lead, headline_metrics(view), plotted=False),
        "requirements": requirement_lines(view),
        "alerts": [remark for remark in shown if remark.severity == "alert"],
        "remarks": [remark for remark in shown if remark.severity != "alert"],
        "more_remarks": len(every) - len(shown),
    }
    text, html = (fill_template(name, view, **context) for name in ("mail.txt", "mail.html"))
    return MailText(subject, plain(text) + "\n", html)


def _subject(view: View, brief: str) -> str:
    """Bad news leads, because a phone shows only the start of a subject."""
    report, words = view.report, view.words
    requirements = statuses_outcome(view, [result.status for result in report.requirements])
    news: list[str] = [] if report.requirements_met else [requirements]
    if report.worse_than_last_run:
        news.append(words("mail.worse"))
    alert = next((one for one in remarks(view, with_history=False) if one.severity == "alert"), None)
    if view.lead.verdict.skill != "shown" or not (news or alert):
        news.append(brief)
    elif alert:
        news.append(words.recased(plain(alert.title), upper=False) if news else alert.title)
    if requirements and report.requirements_met:
        news.append(requirements)
    outcome = ", ".join(map(plain, news))
    return f"{words.recased(outcome, upper=True)} · {plain(view.title)}"


def render_failure(title: str | None, language: str, cause: Cause, when: datetime) -> MailText:
    """Names only the kind of cause: an error's own text can hold values from the data."""
    words = Words(language)
    key = "undelivered" if cause == "delivery" else "failure"
    name = user_text(title or words("untitled.plain"))
    time = when.strftime("%H:%M %Z").strip()
    lines = [words(f"{key}.text", title=name, day=when.date(), time=time), words(f"{key}.{cause}")]
    subject = plain(words(f"{key}.subject", title=name))
    html = packaged().get_template("failure.html").render(language=language, subject=subject, lines=lines)
    return MailText(subject, "\n\n".join(map(plain, lines)) + "\n", html)
