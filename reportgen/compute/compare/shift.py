"""What changed between two evaluations on separate rows: the mix of classes, or the model."""

from math import fsum

from reportgen.compute.inference.intervals import difference
from reportgen.report.evaluation import Evaluation
from reportgen.report.parts import Shift

_HEADLINES = ("accuracy", "balanced_accuracy", "recall", "precision", "specificity", "prevalence", "auc")


def _shares_and_recalls(evaluation: Evaluation) -> dict[str, tuple[float, float]]:
    return {
        name: (result.support / evaluation.rows.evaluated, result.recall.value)
        for name, result in evaluation.per_class.items()
        if result.recall.value is not None
    }


def shift(before: Evaluation, after: Evaluation) -> Shift:
    differences = {
        name: difference(after.metrics[name], before.metrics[name])
        for name in _HEADLINES
        if name in before.metrics and name in after.metrics
    }
    old, new = _shares_and_recalls(before), _shares_and_recalls(after)
    change = differences["accuracy"].value
    if change is None or not new.keys() <= old.keys():  # a new class has no earlier recall to carry over
        return Shift(differences)
    # Accuracy is the sum of share × recall: keep the old recalls and take the new shares.
    from_mix = fsum((new.get(name, (0, 0))[0] - share) * recall for name, (share, recall) in old.items())
    from_model = fsum(share * (recall - old[name][1]) for name, (share, recall) in new.items())
    return Shift(differences, from_mix, from_model)
