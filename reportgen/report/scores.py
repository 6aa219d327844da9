"""What scores and probabilities add. Curves are thinned for drawing; every metric uses all the scores."""

from typing import Literal

from reportgen.report.record import Metric, Record

Amount = int | float  # cases, or the sum of their sampling weights
Point = tuple[float, float]
Basis = Literal["current", "f1", "balanced_accuracy", "cost"]


class Histogram(Record, frozen=True):
    edges: list[float]
    positives: list[Amount]
    negatives: list[Amount]
    # The first, or the last, bin also holds outliers beyond its edge.
    open_below: bool = False
    open_above: bool = False


class ReliabilityBin(Record, frozen=True):
    predicted: float  # the mean probability in the bin
    observed: Metric


class Curves(Record, frozen=True):
    """One class against the rest. Both curves are empty where the class, or the rest, is absent."""

    roc: list[Point]  # false positive rate, recall
    precision_recall: list[Point]  # recall, precision
    histogram: Histogram
    reliability: list[ReliabilityBin] = []


class Miscalibration(Record, frozen=True):
    """Where observed over expected is furthest outside 0.8 to 1.25. Both figures are shares of the class."""

    where: Literal["total", "band"]
    class_: str
    predicted: float
    observed: float
    right_in_sample: bool = False  # it is off only at the declared prevalence


class Calibration(Record, frozen=True):
    # What stating the class shares for every case would score.
    brier_baseline: float
    log_loss_baseline: float
    clipped: int  # cases whose true class had a probability of zero, clipped for log loss
    miscalibrated: bool  # by a test and by a margin that matters
    observed_over_expected: Metric | None = None  # two classes
    fault: Miscalibration | None = None
    # At the declared prevalence, where the verdict and the reliability bins then are too.
    observed_over_expected_in_use: Metric | None = None


class Threshold(Record, frozen=True):
    """`current` is the model as evaluated. The others are chosen on these same data."""

    basis: Basis
    threshold: float | None  # None: given predictions, or (if chosen) answering negative throughout
    tp: Amount
    fp: Amount
    fn: Amount
    tn: Amount
    metrics: dict[str, float | None]  # accuracy, recall, precision, specificity, f1, balanced_accuracy
    cost: float | None = None
    # Chosen among binned scores: the counts are those of a cut between two bins, near `threshold`.
    approximate: bool = False


class Scores(Record, frozen=True):
    kind: Literal["score", "probability"]
    # Two classes: the positive one. More: all of them, or the 12 with the lowest AUC.
    curves: dict[str, Curves]
    thresholds: list[Threshold] = []
    calibration: Calibration | None = None
    # The ranking is good, and another threshold would do clearly better than today's.
    poor_threshold: bool = False
    better_threshold: Basis | None = None  # which one, if so
    # Cases whose given prediction is not what the declared threshold makes of their score.
    disagreements: int = 0
    # Set when a remote engine binned the scores.
    auc_error_bound: float | None = None
    falling: bool = False  # a higher score points to the negative class
