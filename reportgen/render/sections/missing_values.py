"""What is missing, what it could do to a requirement, and what is assumed of it, put into words."""

from markupsafe import Markup

from reportgen.render.view import View
from reportgen.render.words import sentences
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.judgements import Assumption, RequirementResult


def assumed(view: View, result: RequirementResult) -> Markup | None:
    """Says what a status rests on, to stand beside it."""
    words, dataset = view.words, view.report.datasets[result.dataset]
    rival = view.report.datasets.get(result.beats or "", dataset)
    stated = [
        assumption_named(view, one, dataset if one in dataset.assumptions else rival)
        for one in result.assumptions
    ]
    stated += declared_calendar(view, result.dataset)
    said = [words("missing.assuming", what=words.listed(stated))] if stated else []
    if dataset.source.filtered_on:
        said.insert(0, words("missing.filtered", where=dataset.source.where))
    return sentences(said) if said else None


def assumption_named(view: View, assumption: Assumption, dataset: DatasetResult) -> Markup:
    return view.words(f"missing.assumptions.{assumption}", columns=dataset.depends_on)


def declared_calendar(view: View, name: str) -> list[Markup]:
    """Lists what the config says of the days that a window should have, as far as the check used it."""
    words, source = view.words, view.report.datasets[name].source
    is_declared = view.report.config["datasets"][name].get("arrives") == source.arrives
    stated = (
        [words(f"missing.rhythms.{source.arrives}")]
        if is_declared and source.arrives not in (None, "daily")
        else []
    )
    if days := sum((last - first).days + 1 for first, last in source.closed):
        stated.append(words("missing.closed_days", n=days))
    return stated


def what_gaps_could_do(view: View, result: RequirementResult, figure: str | None) -> Markup:
    """Says in one sentence what is missing, what would tip the status, and how to state an assumption.

    `figure` is that of the worst case, or of a failure's best case.
    """
    words, worst = view.words, result.worst_case
    if worst is None:
        return Markup()
    clauses = words.listed([words(f"missing.gaps.{gap}", n=cases) for gap, cases in worst.gaps.items()])
    what = words("missing.gain" if result.beats else "missing.figure", metric=result.metric)
    if result.status == "met":
        outcome = "holds" if figure else "holds_unshown"
    elif result.withheld != "missing":
        outcome = "noted"
    else:
        outcome = "tips" if worst.tipping else "could_be" if figure else "could_change"
    said = words(f"missing.outcome.{outcome}", gaps=clauses, what=what, figure=figure, n=worst.tipping or 0)
    can_assume = result.status == "inconclusive" and result.withheld in (None, "missing")
    sentence = words("missing.semicolon").join([said, *(_advice(view, result) if can_assume else ())]) + "."
    withdrawn = words("missing.withdrawn", column=result.withdrawn) if result.withdrawn else None
    return sentences([withdrawn, sentence])


def _advice(view: View, result: RequirementResult) -> list[Markup]:
    words, worst = view.words, result.worst_case
    assert worst is not None
    ways = []
    if worst.to_assume:
        lines = [words("quoted", text=line) for line in worst.to_assume]
        ways.append(words("missing.advice.write", lines=words.listed(lines)))
    if "truth" in worst.gaps and not any(line.startswith("missing_truth") for line in worst.to_assume):
        uneven = view.report.datasets[result.dataset].uneven_truth
        ways.append(
            words("missing.advice.wait" if uneven and uneven.kind == "date" else "missing.advice.check")
        )
    return ways
