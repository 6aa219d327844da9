"""How skewed the classes are, and what rules that never look at the data would score."""

from math import fsum, log
from typing import Literal

from reportgen.compute.tally import Settings
from reportgen.report.dataset_result import BreakEven, Imbalance, Strategy
from reportgen.report.evaluation import Evaluation


def _supports(evaluation: Evaluation, settings: Settings) -> dict[str, int]:
    """Every declared class, with the majority answer first and the others by falling size."""
    sizes = {name: result.support for name, result in evaluation.per_class.items()}
    order = sorted(
        settings.classes, key=lambda name: (name != evaluation.baseline.class_, -sizes.get(name, 0))
    )
    return {name: sizes.get(name, 0) for name in order}


def imbalance(evaluation: Evaluation, settings: Settings) -> Imbalance:
    """For a table that is not empty."""
    cases, supports = evaluation.rows.evaluated, _supports(evaluation, settings)
    present = [name for name, size in supports.items() if size]
    commonest, rarest = present[0], present[-1]
    entropy = fsum(supports[name] / cases * log(cases / supports[name]) for name in present)
    return Imbalance(
        shares={name: supports[name] / cases for name in settings.classes},
        commonest=commonest,
        rarest=rarest,
        ratio=supports[commonest] / supports[rarest],
        entropy=min(1.0, entropy / log(len(present))) if len(present) > 1 else None,
        accuracy_without_rarest=(cases - supports[rarest]) / cases,
    )


def _over(top: float, bottom: float) -> float | None:
    return top / bottom if bottom else None


def strategies(evaluation: Evaluation, settings: Settings) -> list[Strategy]:
    """For a table that is not empty. Each figure is that of the rule's expected table."""
    cases, supports = evaluation.rows.evaluated, _supports(evaluation, settings)
    present = sum(size > 0 for size in supports.values())

    def strategy(
        kind: Literal["constant", "prevalence", "uniform"], odds: dict[str, int], answer: str | None = None
    ) -> Strategy:
        """The rule gives each answer in proportion to its `odds`."""
        total = sum(odds.values())
        metrics = {
            "accuracy": _over(sum(supports[name] * n for name, n in odds.items()), total * cases),
            "balanced_accuracy": _over(sum(n for name, n in odds.items() if supports[name]), total * present),
        }
        if settings.positive is not None:
            positive = settings.classes[settings.positive]
            positives, yes = supports[positive], odds.get(positive, 0)
            tp, fp, fn, tn = (n * m for m in (yes, total - yes) for n in (positives, cases - positives))
            metrics |= {
                "recall": _over(tp, tp + fn),
                "precision": _over(tp, tp + fp),
                "specificity": _over(tn, tn + fp),
                "npv": _over(tn, tn + fn),
                "f1": _over(2 * tp, 2 * tp + fp + fn),
            }
        return Strategy(kind, metrics, answer)

    return [
        *(strategy("constant", {name: 1}, name) for name in supports),
        strategy("prevalence", supports),
        strategy("uniform", dict.fromkeys(supports, 1)),
    ]


def break_even(evaluation: Evaluation, settings: Settings) -> BreakEven | None:
    """None with more than two classes, and where no ratio of costs favours the model."""
    if settings.positive is None:
        return None
    positive, negative = settings.classes[settings.positive], settings.classes[1 - settings.positive]
    tp, fp, fn, tn = (
        evaluation.confusion.get(actual, {}).get(predicted, 0)
        for predicted in (positive, negative)
        for actual in (positive, negative)
    )
    return BreakEven(fp / tp, _over(tn, fn)) if tp * tn > fp * fn else None
