"""Which sections follow page one, and what each regulatory clause finds in them."""

from collections.abc import Callable
from typing import NamedTuple, get_args

from markupsafe import Markup

from reportgen.render.view import View
from reportgen.render.words import read_profile, user_text
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.document import ModelCard, Section

MOST_DETAILED = 3
LONG_REPORT = 8  # sections
_APPENDICES = ("formulas", "methods", "glossary")
# Only the author can supply these: no analysis of predictions shows them.
_STATEMENTS = ("intended_use", "limitations", "imbalance_methods", "fairness_methods")
_HOLDS: dict[str, Callable[[DatasetResult], object]] = {
    "scores": lambda dataset: dataset.scores,
    "costs": lambda dataset: dataset.costs or dataset.at_prevalence,
    "groups": lambda dataset: dataset.slices,
    "periods": lambda dataset: dataset.periods,
    "challengers": lambda dataset: dataset.challengers,
}


class Clause(NamedTuple):
    reference: Markup
    asks: Markup
    sections: list[str]
    lacking: list[Markup]


def detailed(view: View, section: str) -> list[tuple[str, DatasetResult]]:
    """The datasets that a section covers. Costs and prevalence are set once, so they go with the lead."""
    having = [(name, dataset) for name, dataset in view.report.datasets.items() if _HOLDS[section](dataset)]
    return having[: 1 if section == "costs" else MOST_DETAILED]


def statements(card: ModelCard) -> dict[str, str]:
    return {key: text for key in _STATEMENTS if (text := getattr(card, key))}


def heading(view: View, section: str) -> Markup:
    """A title promises only what its section holds."""
    if section == "costs" and not view.lead.costs:
        section = "use"
    elif section == "scores" and not view.binary:
        section = "scores_alone"
    elif section == "counts":
        return view.words("first.confusion")
    return view.words(f"sections.{section}")


def sections(view: View, more_findings: bool) -> list[str]:
    report, document = view.report, view.document
    card = document.model
    has = {name: bool(detailed(view, name)) for name in _HOLDS} | {
        "about": any((card.id, card.owner, card.description, statements(card), document.commentary)),
        "datasets": len(report.datasets) > 1,
        "history": report.history is not None,
        "requirements": bool(report.requirements),
    }
    chosen = [
        name
        for name in get_args(Section)
        if has.get(name, True) and (document.sections is None or name in document.sections)
    ]
    body = [name for name in chosen if name not in _APPENDICES]
    return [
        *(["findings"] if more_findings else []),
        *body,
        *(["evidence"] if document.profile else []),
        *(["signoff"] if document.signoff else []),
        *chosen[len(body) :],
    ]


def evidence(view: View, present: list[str]) -> tuple[Markup, list[Clause]]:
    """The profile's title and its clauses."""
    profile = read_profile(view.document.profile or "")

    def worded(text: str | dict[str, str]) -> Markup:
        return user_text(text if isinstance(text, str) else text.get(view.document.language, text["en"]))

    supplies = _supplies(view)
    present = ["counts", *present]  # page one's table
    clauses = []
    for clause in profile["clauses"]:
        found = {item: [where for where in supplies[item] if where in present] for item in clause["evidence"]}
        clauses.append(
            Clause(
                worded(clause["clause"]),
                worded(clause["asks"]),
                sorted({where for places in found.values() for where in places}, key=present.index),
                [view.words(f"evidence.items.{item}") for item, places in found.items() if not places],
            )
        )
    return worded(profile["title"]), clauses


def _supplies(view: View) -> dict[str, list[str]]:
    """Each kind of evidence that a profile can ask for, and the sections that would hold it."""
    document, lead = view.document, view.lead
    card = document.model
    # Only the first dataset with scores has its charts and thresholds shown.
    scores = next((dataset.scores for _, dataset in detailed(view, "scores")), None)
    slices = [one for _, dataset in detailed(view, "groups") for one in dataset.slice_summaries.values()]
    conditional: dict[str, tuple[str, object]] = {
        **{key: ("about", key in statements(card)) for key in _STATEMENTS},
        "owner": ("about", card.owner),
        "validator": ("signoff", any("valid" in person.role.casefold() for person in document.signoff)),
        "model_id": ("about", card.id),
        "population": ("data", document.descriptions.get(view.report.lead_name)),
        "dates": ("data", lead.source.dates),
        "counts": ("counts" if view.binary else "classes", True),
        "fairness": ("groups", any(summary.gaps for summary in slices)),
        "thresholds": ("scores", scores and scores.thresholds[1:]),
        "curves": ("scores", scores and any(curves.roc for curves in scores.curves.values())),
    }
    return {
        **{name: [name] for name in (*get_args(Section), "signoff")},
        **{item: [section] if given else [] for item, (section, given) in conditional.items()},
        "monitoring": ["periods", "history"],
    }
