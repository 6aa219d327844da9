"""The one function that a dataset, a group, a period and a challenger all go through."""

from collections.abc import Mapping

import numpy as np

from reportgen.compute.averages import summaries
from reportgen.compute.binary import from_both_rates
from reportgen.compute.clusters import class_effects, joint_recall_effects
from reportgen.compute.counts import CountTable, tabulate
from reportgen.compute.intervals import proportion, proportions, span
from reportgen.compute.majority import majority_baseline
from reportgen.compute.paired import direction
from reportgen.compute.skill import verdict
from reportgen.compute.tally import Cells, Floats, Ints, Settings
from reportgen.report.evaluation import ClassResult, Evaluation, Rows
from reportgen.report.metrics import MEASURES, Metric, Reason

# Why each rate of a class may be undefined, in the order of ClassResult's fields.
_CLASS_RATES: dict[str, Reason] = {
    "recall": "class_absent",
    "precision": "never_predicted",
    "specificity": "no_other_class",
    "npv": "always_predicted",
    "f1": "class_absent",
}


def cells_of(confusion: Mapping[str, Mapping[str, int]], settings: Settings) -> Cells:
    """The cells of a stored table: actual -> predicted -> count."""
    index = {name: position for position, name in enumerate(settings.classes)}
    cells = [(index[a], index[p], count) for a, row in confusion.items() for p, count in row.items()]
    actual, predicted, count = np.array(cells, np.int64).reshape(-1, 3).T
    return Cells(actual, predicted, count)


def _confusion(table: CountTable, names: tuple[str, ...]) -> dict[str, dict[str, int]]:
    answers, counts = [names[index] for index in table.predicted.tolist()], table.count.tolist()
    starts = np.searchsorted(table.actual, table.present).tolist()
    return {
        names[actual]: dict(zip(answers[start:end], counts[start:end], strict=True))
        for actual, start, end in zip(table.present.tolist(), starts, [*starts[1:], None], strict=False)
    }


def _f1(jaccard: Metric) -> Metric:
    """F1 is 2J / (1 + J) for the proportion J = TP / (TP + FP + FN), and so are its limits."""
    if jaccard.count is None or jaccard.total is None:
        return jaccard
    value = 2 * jaccard.count / (jaccard.count + jaccard.total)
    low, high = (2 * limit / (1 + limit) for limit in span(jaccard)[1:])
    return Metric(value, min(low, value), max(high, value))


def _per_class(
    table: CountTable, listed: Ints, effects: Floats, settings: Settings
) -> dict[str, ClassResult]:
    tp, support, answers = table.hits[listed], table.support[listed], table.answers[listed]
    involved = support + answers - tp
    tn = table.cases - involved
    rates = proportions(
        [tp, tp, tn, tn, tp],
        [support, answers, table.cases - support, table.cases - answers, involved],
        effects[:, listed],
        settings,
        [
            reason if table.cases else "no_cases"
            for reason in _CLASS_RATES.values()
            for _ in range(len(listed))
        ],
    )
    results = {}
    for at, (index, size, given) in enumerate(np.transpose([listed, support, answers]).tolist()):
        recall, precision, specificity, npv, jaccard = rates[at :: len(listed)]
        results[settings.classes[index]] = ClassResult(
            size, given, recall, precision, specificity, npv, _f1(jaccard)
        )
    return results


def _metrics(
    table: CountTable, per_class: dict[str, ClassResult], effects: Floats, settings: Settings
) -> dict[str, Metric]:
    needs = ("counts",) if settings.positive is None else ("counts", "two_classes")
    names = [name for name, measure in MEASURES.items() if measure.needs in needs]
    if not table.cases:
        return dict.fromkeys(names, Metric(None, reason="no_cases"))

    metrics = {"accuracy": proportion(table.rate(table.actual == table.predicted), settings)}
    metrics["recall_weighted"] = Metric(*span(metrics["accuracy"]))
    if settings.positive is not None:
        positive = per_class[settings.classes[settings.positive]]
        metrics |= {name: getattr(positive, name) for name in _CLASS_RATES}
        metrics["prevalence"] = proportion(table.rate(table.actual == settings.positive), settings)
        metrics |= from_both_rates(table, settings.positive, effects, settings)
    metrics = summaries(table, per_class, metrics)
    metrics["balanced_accuracy"] = metrics["recall_macro"]
    return {name: metrics[name] for name in names}


def evaluate(cells: Cells, settings: Settings, *, all_classes: bool = False) -> Evaluation:
    return evaluate_table(tabulate(cells, len(settings.classes)), settings, all_classes=all_classes)


def evaluate_table(table: CountTable, settings: Settings, *, all_classes: bool = False) -> Evaluation:
    """Everything that one table of counts says. The same counts, in any order, give the same result."""
    classes = len(settings.classes)
    effects = class_effects(table)
    joint = joint_recall_effects(table, effects[0])
    listed = np.arange(classes) if all_classes or settings.positive is not None else table.seen
    per_class = _per_class(table, listed, effects, settings)
    baseline = majority_baseline(table, settings)
    accuracy = direction(*(1.0 if p is None else p for p in (baseline.p_better, baseline.p_worse)))
    return Evaluation(
        rows=Rows(table.cases),
        confusion=_confusion(table, settings.classes),
        metrics=_metrics(table, per_class, joint, settings),
        per_class=per_class,
        baseline=baseline,
        verdict=verdict(table, accuracy, joint if table.design else None),
    )
