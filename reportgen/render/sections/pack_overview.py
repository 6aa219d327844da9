"""A pack's first page: what is wrong, and a row for each model."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from markupsafe import Markup

from reportgen.render.blocks import (
    Block,
    Callout,
    Caption,
    Cell,
    Content,
    Heading,
    Masthead,
    Prose,
    Table,
    Text,
)
from reportgen.render.glance import alert_names, days_in_brief, light_cell, review_cell
from reportgen.render.pack_view import PackView
from reportgen.render.sections.conclusion import conclusion
from reportgen.render.sections.opinion import opinion
from reportgen.render.words import sentences, user_text
from reportgen.report.pack import Light, Member
from reportgen.report.standing import light_of, standing_of

_NAMED = ("absent", "rejected", "rejected_before", "conditional", "dropped")  # under the headline


class ModelRow(NamedTuple):
    light: Cell
    last_light: Cell
    model: Cell  # with its owner
    period: Cell
    headline: Cell  # with the alerts
    review: Cell


def overview(view: PackView, links: Mapping[str, str]) -> list[Block]:
    """`links` has the anchor of each model's page, by its name."""
    words, document = view.words, view.document
    masthead = Masthead(
        words("pack.eyebrow"),
        view.title,
        Markup(" · ").join(pack_subtitle(view)),
        document.logo,
        words("logo"),
    )
    any_earlier = any(member.last_light for member in view.members)
    columns = [name for name in ModelRow._fields if any_earlier or name != "last_light"]
    linked = (
        row._replace(model=row.model._replace(link=links.get(member.name, "")))
        for member, row in zip(view.members, model_rows(view), strict=True)
    )
    rows: list[list[Content]] = [[getattr(row, name) for name in columns] for row in linked]
    head = view.texts("pack.columns", columns)
    blocks = [
        masthead,
        pack_conclusion(view),
        *opinion(view),
        Table(head, rows, len(head), "pack", caption=Caption(words("pack.models"), repeats=False)),
        Text(words("pack.legend"), "note"),
    ]
    if document.commentary:
        blocks += [Heading(words("about.commentary"), 2), Prose(document.commentary)]
    return blocks


def pack_subtitle(view: PackView) -> list[Markup]:
    return [view.words("pack.size", n=len(view.members)), view.words("pack.as_of", day=view.pack.as_of)]


def pack_conclusion(view: PackView) -> Callout:
    words, groups, size = view.words, _groups(view), len(view.members)
    lights = Counter(light_of(member.report) for member in view.members)
    counts = [words(f"pack.count.{light}", n=n) for light in get_args(Light)[:-1] if (n := lights[light])]
    headline = (
        words("pack.of", n=size, counts=words.listed(counts)) if counts else words("pack.green", n=size)
    )
    said = [_named(view, key, groups[key]) + "." for key in _NAMED if groups[key]]
    reports = [member.report for member in view.members if member.report]
    if waiting := sum(bool(standing_of(report).awaited) for report in reports):
        said.append(words("pack.waiting", n=waiting))
    tone: Literal["good", "neutral", "warning"] = "neutral" if counts or view.pack.needs_attention else "good"
    return Callout(
        headline,
        sentences(said),
        "warning" if lights["red"] or groups["rejected"] or groups["rejected_before"] else tone,
    )


def pack_outcome(view: PackView) -> Markup:
    """For a subject line: the gravest by name, and then the others' number."""
    words, groups = view.words, _groups(view)
    named = [key for key in ("absent", "red", "rejected", "rejected_before") if groups[key]]
    named = named or [key for key in ("amber", "conditional", "dropped") if groups[key]]
    news = [_named(view, key, groups[key]) for key in named]
    others = [light for light in ("amber", "grey") if groups[light] and light not in named]
    if others:
        news.append(
            Markup(", ").join(words(f"pack.lights.{light}", n=len(groups[light])) for light in others)
        )
    return Markup(". ").join(news or [words("pack.green", n=len(view.members)).removesuffix(".")])


def _named(view: PackView, group: str, names: list[str]) -> Markup:
    return view.words(f"pack.named.{group}", names=names)


def _groups(view: PackView) -> dict[str, list[str]]:
    """The models' titles, by light and by what else is wrong."""
    groups: dict[str, list[str]] = {key: [] for key in (*get_args(Light), *_NAMED)}
    for member, title in zip(view.members, model_titles(view), strict=True):
        standing = member.report and standing_of(member.report)
        for key in groups.keys() & ({standing.light, standing.decision} if standing else {"absent"}):
            groups[key].append(title)
        if member.rejected_before:
            groups["rejected_before"].append(title)
    return groups | {"dropped": view.pack.dropped}


def model_titles(view: PackView) -> list[str]:
    """Where two models have one title, their configs' names tell them apart."""
    uses = Counter(member.title or member.name for member in view.members)
    return [
        f"{member.title} ({member.name})" if uses[member.title or ""] > 1 else member.title or member.name
        for member in view.members
    ]


def model_rows(view: PackView) -> list[ModelRow]:
    return [_row(view, *pair) for pair in zip(view.members, model_titles(view), strict=True)]


def _row(view: PackView, member: Member, title: str) -> ModelRow:
    words, report = view.words, member.report
    last = light_cell(view, member.last_light)._replace(strong=False) if member.last_light else Cell()
    model = Cell(user_text(title), under=user_text(member.owner or ""), strong=True)
    known = light_cell(view, light_of(report)), last, model
    if report is None:
        return ModelRow(*known, Cell(), Cell(words(f"pack.absence.{member.absence}")), Cell())
    standing, source = standing_of(report), report.lead.source
    days = source.window or source.dates
    period = Cell(days_in_brief(view, days) if days else words("pack.undated"))
    if not days and report.as_of != view.pack.as_of:
        period = Cell(words("pack.as_of", day=report.as_of))
    if report.history and report.history.same_data:
        period = period._replace(under=words("pack.same_data"))
    headline = conclusion(view.model_views[member.name])[0].headline
    alerts = Markup(" ").join("!\u00a0" + name for name in alert_names(view, standing))
    review = review_cell(view, standing)
    if member.rejected_before:
        review = review._replace(under=words("pack.rejected_before"))
    return ModelRow(*known, period, Cell(headline, under=alerts), review)
