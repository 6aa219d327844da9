"""The figures that only two classes have."""

from math import exp, sqrt

from reportgen.compute.counts import CountTable
from reportgen.compute.design import ROUNDING
from reportgen.compute.intervals import Span, add, holding, proportions, ratio, span
from reportgen.compute.tails import Z
from reportgen.compute.tally import Floats, Settings
from reportgen.report.metrics import Metric, Reason


def _likelihood_ratio(rates: list[Metric], effective_counts: list[float], infinite: Reason) -> Metric:
    """The share of positives that get an answer over the share of negatives that get it."""
    top, bottom = span(rates[0]), span(rates[1])
    if not bottom[0]:
        # Infinite, but no lower than one over the upper limit of its inverse.
        return Metric(None, 1 / ratio(bottom, top)[2] if top[0] else None, reason=infinite)
    # The log method takes an empty cell for certainty, and explodes on a fraction of a case.
    if min(effective_counts) < 1 - ROUNDING or 1 in (top[0], bottom[0]):
        return Metric(*ratio(top, bottom))
    spread = sqrt((1 - top[0]) / effective_counts[0] + (1 - bottom[0]) / effective_counts[1])
    value, factor = top[0] / bottom[0], exp(Z * spread)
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
    counts, by_cell = [tp, fp, fn, tn], effects[[positive, 1 - positive] * 2]
    rates = proportions(counts, [tp + fn, fp + tn] * 2, by_cell, settings, ["no_cases"] * 4)
    effective = (counts / by_cell).tolist()
    return {
        "recall_macro": _mean(span(rates[0]), span(rates[3])),
        "lr_pos": _likelihood_ratio(rates[:2], effective[:2], "no_false_alarms" if tp else "never_predicted"),
        "lr_neg": _likelihood_ratio(
            rates[2:], effective[2:], "no_true_negatives" if fn else "always_predicted"
        ),
    }
