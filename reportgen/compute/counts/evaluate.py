"""The one function that a dataset, a group, a period and a challenger all go through."""

from collections.abc import Mapping
from math import exp, fsum, sqrt

import numpy as np

from reportgen.compute.counts.class_effects import class_effects, joint_recall_effects
from reportgen.compute.counts.count_table import CountTable, tabulate
from reportgen.compute.counts.influence import dirichlet_limits, influence, linear_limits
from reportgen.compute.counts.majority import majority_baseline
from reportgen.compute.counts.paired import direction
from reportgen.compute.counts.skill import verdict
from reportgen.compute.inference.design_effects import ROUNDING
from reportgen.compute.inference.intervals import (
    Triple,
    add,
    clamped,
    proportion,
    proportions,
    ratio,
    with_limits,
)
from reportgen.compute.inference.tails import Z
from reportgen.compute.tally import Cells, Floats, Ints, Settings
from reportgen.report.evaluation import ClassResult, Evaluation, Rows
from reportgen.report.record import MEASURES, Metric, Reason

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
    low, high = (2 * limit / (1 + limit) for limit in with_limits(jaccard)[1:])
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
    metrics["recall_weighted"] = Metric(*with_limits(metrics["accuracy"]))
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


def _likelihood_ratio(rates: list[Metric], effective_counts: list[float], infinite: Reason) -> Metric:
    """The share of positives that get an answer over the share of negatives that get it."""
    top, bottom = with_limits(rates[0]), with_limits(rates[1])
    if not bottom[0]:
        # Infinite, but no lower than one over the upper limit of its inverse.
        return Metric(None, 1 / ratio(bottom, top)[2] if top[0] else None, reason=infinite)
    # The log method takes an empty cell for certainty, and explodes on a fraction of a case.
    if min(effective_counts) < 1 - ROUNDING or 1 in (top[0], bottom[0]):
        return Metric(*ratio(top, bottom))
    spread = sqrt((1 - top[0]) / effective_counts[0] + (1 - bottom[0]) / effective_counts[1])
    value, factor = top[0] / bottom[0], exp(Z * spread)
    return Metric(value, value / factor, value * factor)


def _mean(a: Triple, b: Triple) -> Metric:
    value, low, high = add(a, b)
    return clamped(value / 2, low / 2, high / 2)


def from_both_rates(
    table: CountTable, positive: int, effects: Floats, settings: Settings
) -> dict[str, Metric]:
    """Likelihood ratios and, under the name of the average that it is, balanced accuracy."""
    tp, fp, fn, tn = table.binary(positive)
    if not (tp + fn and fp + tn):
        undefined = Metric(None, reason="no_other_class" if tp + fn else "class_absent")
        return {"lr_pos": undefined, "lr_neg": undefined}
    counts, by_cell = [tp, fp, fn, tn], effects[[positive, 1 - positive] * 2]
    rates = proportions(counts, [tp + fn, fp + tn] * 2, by_cell, settings, ["no_cases"] * 4)
    effective = (counts / by_cell).tolist()
    return {
        "recall_macro": _mean(with_limits(rates[0]), with_limits(rates[3])),
        "lr_pos": _likelihood_ratio(rates[:2], effective[:2], "no_false_alarms" if tp else "never_predicted"),
        "lr_neg": _likelihood_ratio(
            rates[2:], effective[2:], "no_true_negatives" if fn else "always_predicted"
        ),
    }


# With more classes, Dirichlet draws cover too seldom (benchmarks/coverage.py) and cost K² each.
MAX_DIRICHLET_CLASSES = 3


def _agreement(table: CountTable) -> dict[str, Metric]:
    # Python's integers: these products pass int64 at 200,000 cases.
    support, answers = (margin[table.seen].tolist() for margin in (table.support, table.answers))
    square = table.cases**2
    chance = sum(s * a for s, a in zip(support, answers, strict=True))
    excess = table.correct * table.cases - chance
    truth_spread, answer_spread = (square - sum(n * n for n in margin) for margin in (support, answers))
    if truth_spread and answer_spread:
        mcc = Metric(sqrt(excess**2 / (truth_spread * answer_spread)) * (-1 if excess < 0 else 1))
    else:
        mcc = Metric(None, reason="constant" if truth_spread else "one_class")
    kappa = Metric(excess / (square - chance)) if chance < square else Metric(None, reason="one_class")
    return {"mcc": mcc, "kappa": kappa}


def _averages(per_class: dict[str, ClassResult], measure: str) -> dict[str, Metric]:
    present = {name: result for name, result in per_class.items() if result.support}
    rates = [getattr(result, measure) for result in present.values()]
    undefined = tuple(name for name, rate in zip(present, rates, strict=True) if rate.value is None)
    if undefined:
        macro = weighted = Metric(None, reason="classes_never_predicted", classes=undefined)
    elif len(rates) == 1:
        macro = weighted = Metric(rates[0].value, rates[0].low, rates[0].high)
    else:
        sizes = [result.support for result in present.values()]
        macro = Metric(fsum(rate.value for rate in rates) / len(rates))
        weighted = Metric(fsum(rate.value * n for rate, n in zip(rates, sizes, strict=True)) / sum(sizes))
    return {f"{measure}_macro": macro, f"{measure}_weighted": weighted}


def _limits(table: CountTable, values: dict[str, float], effect: float) -> dict[str, tuple[float, float]]:
    if len(table.seen) > MAX_DIRICHLET_CLASSES:
        return {name: linear_limits(table, name, value, effect) for name, value in values.items()}
    return dirichlet_limits(table, list(values), effect)


def summaries(
    table: CountTable, per_class: dict[str, ClassResult], known: dict[str, Metric]
) -> dict[str, Metric]:
    """For a table that is not empty. `known` holds the figures that already have a better interval."""
    metrics = _agreement(table)
    for measure in ("precision", "recall", "f1"):
        metrics |= _averages(per_class, measure)
    metrics |= known
    values = {name: m.value for name, m in metrics.items() if m.value is not None and m.low is None}
    limits = _limits(table, values, 1) if values else {}
    if table.design:
        for name, value in values.items():
            steps = influence(table, name, value).of(table.actual, table.predicted)
            low, high = _limits(table, {name: value}, table.mean_effect(steps))[name]
            # Allowances for small counts weigh more on effective ones, and must not pull a limit inwards.
            limits[name] = min(low, limits[name][0]), max(high, limits[name][1])
    return metrics | {name: clamped(values[name], *limits[name], MEASURES[name].low) for name in values}
