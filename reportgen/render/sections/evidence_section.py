"""What each clause of a regulatory profile finds in the report."""

from collections.abc import Iterator

from markupsafe import Markup

from reportgen.render.blocks import (
    Block,
    Cell,
    Content,
    Table,
    Text,
)
from reportgen.render.view import ORDER, View
from reportgen.render.words import read_profile
from reportgen.report.document import STATEMENTS


def blocks(view: View) -> Iterator[Block]:
    if not view.document.profile:
        return
    words, profile, supplies = view.words, read_profile(view.document.profile), _supplies(view)
    body = [name for name in ORDER if name != "evidence" and view.section(name)]
    present = ["measures", "counts", *body]  # the first two are on page one

    def worded(text: str | dict[str, str]) -> str:
        return text if isinstance(text, str) else text.get(view.document.language, text["en"])

    rows: list[list[Content]] = []
    for clause in profile["clauses"]:
        found = {item: [where for where in supplies[item] if where in present] for item in clause["evidence"]}
        places = [
            Cell(view.heading(name), link=name)
            for name in present
            if any(name in each for each in found.values())
        ]
        if lacking := view.texts("evidence.items", (item for item in found if not found[item])):
            places.append(Cell(words("evidence.lacking", items=Markup(", ").join(lacking)), kind="not_met"))
        rows.append([worded(clause["clause"]), worded(clause["asks"]), places])
    yield Text(words("evidence.intro", title=worded(profile["title"])))
    yield Table(view.texts("evidence", ("clause", "asks", "where")), rows, 3, "evidence")


def _supplies(view: View) -> dict[str, list[str]]:
    """Each kind of evidence that a profile can ask for, and the sections that would hold it."""
    document, lead = view.document, view.lead
    card = document.model
    roles = [place.role for place in document.signoff] + [review.role for review in view.report.reviews]
    # Only the first dataset with scores has its charts and thresholds shown.
    scores = next((dataset.scores for _, dataset in view.detailed(lambda dataset: dataset.scores)), None)
    slices = [
        one
        for _, dataset in view.detailed(lambda dataset: dataset.slices)
        for one in dataset.slice_summaries.values()
    ]
    conditional: dict[str, tuple[str, object]] = {
        **{key: ("about", getattr(card, key)) for key in STATEMENTS},
        "owner": ("about", card.owner),
        "validator": ("signoff", any("valid" in role.casefold() for role in roles)),
        "model_id": ("about", card.id),
        "population": ("data", document.descriptions.get(view.report.lead_name)),
        "dates": ("data", lead.source.dates),
        "counts": ("counts" if view.binary else "classes", view.report.cut_off),
        "usual_intervals": ("measures", view.report.level.confidence >= 0.95),
        "earlier_auc": ("datasets", sum("auc" in each.metrics for each in view.report.datasets.values()) > 1),
        "fairness": ("groups", any(summary.gaps for summary in slices)),
        "thresholds": ("scores", scores and scores.thresholds[1:]),
        "curves": ("scores", scores and any(curves.roc for curves in scores.curves.values())),
    }
    return {
        **{name: [name] for name in ORDER},
        **{item: [section] if given else [] for item, (section, given) in conditional.items()},
        "classes": ["measures", "classes"],
        "baselines": ["baselines" if view.report.cut_off else "measures"],
        "monitoring": ["periods", "history", "stability"],
        "migration": [],
    }
