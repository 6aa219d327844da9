"""How often a model answers at all, and what its figures would be if it always did."""

from dataclasses import replace

import numpy as np

from reportgen.compute.corrections import Correction, completed
from reportgen.compute.counts.count_table import tabulate
from reportgen.compute.counts.evaluate import evaluate
from reportgen.compute.inference.intervals import add, clamped, proportion, scaled, widest, with_limits
from reportgen.compute.reweighting import with_cases
from reportgen.compute.tally import Cells, Floats, Settings, Tally
from reportgen.report.dataset_result import Assumed
from reportgen.report.evaluation import Incomplete, cases_in, combined
from reportgen.report.record import Metric

_TWO_CLASSES, _MORE = (
    ("accuracy", "recall", "specificity", "precision", "npv"),
    ("accuracy", "balanced_accuracy"),
)


def coverage(cells: Cells, incomplete: Incomplete, masses: Incomplete | None, settings: Settings) -> Metric:
    """It needs no truth, so the cases that lack one count too."""

    def declined_and_answered(each: Incomplete) -> list[int]:
        answered = cases_in(each.unchecked) + cases_in(each.unscored) + cases_in(each.unopposed)
        return [cases_in(each.unanswered) + each.unlabelled, answered]

    count, mass = (
        np.array(declined_and_answered(each), np.int64) for each in (incomplete, masses or incomplete)
    )
    if count[0] and not mass[0]:  # no checked case can stand for them
        return Metric(None, reason="no_weights")
    others = Cells(np.arange(2), np.arange(2), count, None, mass if masses else None).take(
        np.flatnonzero(mass)
    )
    ones = np.ones_like(cells.actual)
    tally = Tally(replace(cells, actual=ones, predicted=ones))
    table = tabulate(with_cases(tally, others)[0].cells if len(others.count) else tally.cells, settings)
    metric = proportion(table.rate(table.actual == 1), settings)
    return metric if cells.weight is None else widest([metric])


def coverage_in_use(
    cells: Cells, incomplete: Incomplete, masses: Incomplete | None, by_class: Floats, settings: Settings
) -> Metric:
    """Each class's own, in the mix that these weights give. Cases with no truth are shared out."""

    def of_class(each: Incomplete, name: str, share: float) -> Incomplete:
        return Incomplete(
            {name: each.unanswered.get(name, 0)},
            {name: round(share * cases_in(each.unchecked))},
            {name: each.unscored.get(name, {})},
            {name: each.unopposed.get(name, {})},
            round(share * each.unlabelled),
        )

    declined = [(masses or incomplete).unanswered.get(name, 0) for name in settings.classes]
    support = np.bincount(cells.actual, cells.mass, 2) + declined
    terms = []
    for at in np.flatnonzero(support).tolist():
        own = settings.classes[at], float(support[at] / support.sum())
        found = coverage(
            cells.only(cells.actual == at),
            of_class(incomplete, *own),
            masses and of_class(masses, *own),
            settings,
        )
        if found.value is None:
            return found
        terms.append(scaled(with_limits(found), float(support[at] * by_class[at] / (support @ by_class))))
    # Classes may share their clusters.
    correlation = 0 if cells.cluster is None else 1
    return clamped(*(add(terms[0], terms[1], correlation) if terms[1:] else terms[0]))


def if_unanswered(tally: Tally, settings: Settings) -> list[Assumed]:
    """With two classes, given each answer in turn; and always given a wrong one."""
    if not (unanswered := combined([tally.incomplete]).unanswered):
        return []
    masses = tally.incomplete_mass and Incomplete(tally.incomplete_mass.unanswered)
    alone = Tally(tally.cells, incomplete_mass=masses)
    cells = completed(alone, Incomplete(unanswered), Correction(unanswered=True), settings).tally.cells
    added = np.arange(len(cells.count)) >= len(tally.cells.count)
    binary, assumed = settings.positive is not None, []
    for answer in (0, 1, None) if binary else (None,):
        given = (
            cells if answer is None else replace(cells, predicted=np.where(added, answer, cells.predicted))
        )
        metrics = evaluate(given, settings).metrics
        name = None if answer is None else settings.classes[answer]
        assumed.append(Assumed(name, {key: metrics[key] for key in (_TWO_CLASSES if binary else _MORE)}))
    return assumed
