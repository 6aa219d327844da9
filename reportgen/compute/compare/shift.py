"""What changed between two evaluations on separate rows: the mix of classes, or the model."""

from math import fsum

from reportgen.compute.inference.intervals import difference, with_limits
from reportgen.compute.inference.tails import TAIL, Z, normal_quantile
from reportgen.report.evaluation import Evaluation
from reportgen.report.parts import Shift
from reportgen.report.record import Metric

_HEADLINES = ("accuracy", "balanced_accuracy", "recall", "precision", "specificity", "prevalence", "auc")
_OWN_WORK = ("recall", "specificity", "balanced_accuracy", "auc")


def _shares_and_recalls(evaluation: Evaluation) -> dict[str, tuple[float, float]]:
    return {
        name: (result.support / evaluation.rows.evaluated, result.recall.value)
        for name, result in evaluation.per_class.items()
        if result.recall.value is not None
    }


def _established(differences: dict[str, Metric]) -> list[str]:
    """The class mix moves none of these. Each interval is stretched by Bonferroni's correction."""
    tested = {
        name: change for name, change in differences.items() if name in _OWN_WORK and change.low is not None
    }
    stretch = normal_quantile(1 - TAIL / max(len(tested), 1)) / Z
    figures = {name: with_limits(change) for name, change in tested.items()}
    return [
        name
        for name, (value, low, high) in figures.items()
        if abs(value) > stretch * (value - low if value > 0 else high - value)
    ]


def shift(before: Evaluation, after: Evaluation) -> Shift:
    differences = {
        name: difference(after.metrics[name], before.metrics[name])
        for name in _HEADLINES
        if name in before.metrics and name in after.metrics
    }
    old, new = _shares_and_recalls(before), _shares_and_recalls(after)
    change = differences["accuracy"].value
    if change is None or not new.keys() <= old.keys():  # a new class has no earlier recall to carry over
        return Shift(differences, established=_established(differences))
    # Accuracy is the sum of share × recall: keep the old recalls and take the new shares.
    from_mix = fsum((new.get(name, (0, 0))[0] - share) * recall for name, (share, recall) in old.items())
    from_model = fsum(share * (recall - old[name][1]) for name, (share, recall) in new.items())
    return Shift(differences, from_mix, from_model, _established(differences))
