"""The figures that sum up a whole table: MCC, kappa and the averages over classes."""

from math import fsum, sqrt

from reportgen.compute.counts import CountTable
from reportgen.compute.dirichlet import dirichlet_limits
from reportgen.compute.influence import influence, linear_limits
from reportgen.compute.intervals import holding
from reportgen.report.evaluation import ClassResult
from reportgen.report.metrics import MEASURES, Metric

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
    return metrics | {name: holding(values[name], *limits[name], MEASURES[name].low) for name in values}
