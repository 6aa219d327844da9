"""How the model compares with earlier runs and with challengers, in a sentence each."""

from collections.abc import Iterator
from datetime import date, timedelta

from markupsafe import Markup

from reportgen.render.view import View
from reportgen.render.words import sentences
from reportgen.report.earlier_runs import RunSummary
from reportgen.report.parts import Shift, material_falls


def is_month(window: tuple[date, date]) -> bool:
    first, last = window
    return first == last.replace(day=1) and (last + timedelta(1)).day == 1


def days_named(view: View, window: tuple[date, date]) -> Markup:
    if is_month(window):
        return view.words.styled(view.numbers.day(window[0], "LLLL\u00a0y"), "")
    return view.words("subtitle.days", first=window[0], last=window[1])


def run_named(view: View, run: RunSummary) -> Markup:
    """By the days that it covers, where it has a window."""
    if run.window is None:
        return view.words("history.run_of", day=run.as_of)
    return view.words(
        "history.month" if is_month(run.window) else "history.days", days=days_named(view, run.window)
    )


def since_last_run(view: View) -> Markup | None:
    history, words = view.report.history, view.words
    if history is None:
        return None
    last = run_named(view, history.runs[-1])
    if history.same_data:
        return words("history.same_data", run=last, lead=view.report.lead_name)
    names = ("accuracy", "recall", "specificity", "balanced_accuracy", "auc", "prevalence")
    clear = [
        name for name in names if (change := history.change.differences.get(name)) and change.excludes_zero
    ]
    said = [
        words(
            "history.changed" if clear else "history.steady",
            run=last,
            changes=_listed(view, history.change, clear),
        )
    ]
    # A slow slide never shows from one run to the next.
    if history.since_first and (falls := material_falls(history.since_first)):
        first = run_named(view, history.runs[0])
        said.append(words("history.slid", run=first, changes=_listed(view, history.since_first, falls[:2])))
    return sentences(said)


def _listed(view: View, shift: Shift, names: list[str]) -> Markup:
    return Markup(", ").join(
        view.words(
            "history.moved", metric=name, change=view.figures.difference(name, shift.differences[name]).value
        )
        for name in names
    )


def against_challengers(view: View) -> Iterator[tuple[str, Markup]]:
    for name, challenger in view.lead.challengers.items():
        figure = view.figures.metric(
            "accuracy", view.lead.metrics["accuracy"], challenger.metrics["accuracy"].value
        )
        said = view.words("challengers.figures", rival=name, model=figure.value, theirs=figure.beside)
        yield name, sentences([said, accuracy_against(view, view.report.lead_name, name)])


def accuracy_against(view: View, dataset: str, rival: str) -> Markup:
    challengers = view.report.datasets[dataset].challengers
    comparison = challengers[rival].comparison
    if comparison.p_accuracy is None:
        return Markup()
    flagged = any(
        (one.code, one.dataset, one.facts.get("challenger")) == ("challenger_better", dataset, rival)
        and isinstance(ahead := one.facts["better_on"], list)
        and "accuracy" in ahead
        for one in view.report.findings
    )
    outcome = "one_of_many" if comparison.accuracy == "lower" and not flagged else comparison.accuracy
    return view.words(f"challengers.accuracy.{outcome}", p=comparison.p_accuracy, rivals=len(challengers))
