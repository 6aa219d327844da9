"""The base of everything in report.json, and a measured figure."""

from math import inf
from typing import Literal, NamedTuple

import msgspec


class Record(msgspec.Struct, frozen=True, omit_defaults=True, rename=lambda name: name.removesuffix("_")):
    """A frozen result. Fields at their default stay out of the JSON; `class_` is written `class`."""


Reason = Literal[
    "no_cases",  # the table is empty
    "class_absent",  # the class does not occur in the truth
    "no_other_class",  # nothing but this class occurs in the truth
    "never_predicted",
    "always_predicted",
    "one_class",  # a single class occurs in the truth
    "constant",  # the model gives a single answer
    "no_false_alarms",  # a ratio over a false positive rate of zero
    "no_true_negatives",
    "no_detections",  # a ratio over a recall of zero
    "classes_never_predicted",  # an average over undefined values; `classes` names them
]


class Metric(Record, frozen=True):
    """An estimate with its 95% interval, or `value=None` with the reason. An infinite ratio keeps `low`."""

    value: float | None
    low: float | None = None
    high: float | None = None
    # The two counts of a plain proportion.
    count: int | None = None
    total: int | None = None
    reason: Reason | None = None
    classes: tuple[str, ...] = ()

    @property
    def excludes_zero(self) -> bool:
        return (self.low or 0) > 0 or (self.high or 0) < 0


class Measure(NamedTuple):
    """What a metric's name means: its range, how it is printed and what it takes to compute."""

    low: float = 0
    high: float = 1
    percent: bool = True
    better: Literal["higher", "lower", "neither"] = "higher"
    needs: Literal["counts", "two_classes", "scores", "probabilities"] = "counts"
    class_mix: bool = True  # it moves with the shares of the classes


MEASURES: dict[str, Measure] = {
    "accuracy": Measure(),
    "recall": Measure(needs="two_classes", class_mix=False),
    "precision": Measure(needs="two_classes"),
    "specificity": Measure(needs="two_classes", class_mix=False),
    "npv": Measure(needs="two_classes"),
    "balanced_accuracy": Measure(class_mix=False),
    "f1": Measure(percent=False, needs="two_classes"),
    "mcc": Measure(low=-1, percent=False),
    "kappa": Measure(low=-1, percent=False),
    "lr_pos": Measure(high=inf, percent=False, needs="two_classes", class_mix=False),
    "lr_neg": Measure(high=inf, percent=False, better="lower", needs="two_classes", class_mix=False),
    "prevalence": Measure(better="neither", needs="two_classes", class_mix=False),
    "precision_macro": Measure(),
    "recall_macro": Measure(class_mix=False),
    "f1_macro": Measure(percent=False),
    "precision_weighted": Measure(),
    "recall_weighted": Measure(),
    "f1_weighted": Measure(percent=False),
    "auc": Measure(percent=False, needs="scores", class_mix=False),
    "average_precision": Measure(percent=False, needs="scores"),
    "brier": Measure(high=2, percent=False, better="lower", needs="probabilities"),
    "log_loss": Measure(high=inf, percent=False, better="lower", needs="probabilities"),
}

# The measures that each class has against the rest.
CLASS_MEASURES = ("recall", "precision", "specificity", "npv", "f1", "auc", "average_precision")

# Left out of the pages when the truth column is only another method (`reference_standard: false`).
NEED_REFERENCE = frozenset(
    {"precision", "npv", "lr_pos", "lr_neg", "f1", "average_precision"}
    | {f"{name}_{average}" for name in ("precision", "f1") for average in ("macro", "weighted")}
)
