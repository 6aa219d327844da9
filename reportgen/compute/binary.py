"""The figures that only two classes have."""

from math import exp, sqrt

from reportgen.compute.counts import CountTable
from reportgen.compute.intervals import Span, add, holding, proportions, ratio, span
from reportgen.compute.tails import Z
from reportgen.compute.tally import Floats, Settings
from reportgen.report.metrics import Metric, Reason


def _likelihood_ratio(rates: list[Metric], effects: list[float], infinite: Reason) -> Metric:
    """The share of positives that get an answer over the share of negatives that get it."""
    top, bottom = span(rates[0]), span(rates[1])
    if not bottom[0]:
        return Metric(None, reason=infinite)
    if not (0 < top[0] < 1 and bottom[0] < 1):  # the log method takes an empty cell for certainty
        return Metric(*ratio(top, bottom))
    variance = sum(
        effect * (1 - rate[0]) / (metric.count or 1)
        for metric, rate, effect in zip(rates, (top, bottom), effects, strict=True)
    )
    value, factor = top[0] / bottom[0], exp(min(Z * sqrt(variance), 300))
    return Metric(value, value / factor, value * factor)


def _mean(a: Span, b: Span) -> Metric:
    value, low, high = add(a, b)
    return holding(value / 2, low / 2, high / 2)


def from_both_rates(
    table: CountTable, positive: int, effects: Floats, settings: Settings
) -> dict[str, Metric]:
    """Likelihood ratios and, under the name of the average that it is, balanced accuracy."""
    tp, fp, fn, tn = table.binary(positive)
    if not (tp + fn and fp + tn):
        undefined = Metric(None, reason="no_other_class" if tp + fn else "class_absent")
        return {"lr_pos": undefined, "lr_neg": undefined}
    by_class = effects[[positive, 1 - positive]].tolist()
    rates = proportions([tp, fp, fn, tn], [tp + fn, fp + tn] * 2, by_class * 2, settings, ["no_cases"] * 4)
    return {
        "recall_macro": _mean(span(rates[0]), span(rates[3])),
        "lr_pos": _likelihood_ratio(rates[:2], by_class, "no_false_alarms" if tp else "never_predicted"),
        "lr_neg": _likelihood_ratio(rates[2:], by_class, "no_true_negatives" if fn else "always_predicted"),
    }
