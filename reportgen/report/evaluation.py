"""What one table of counts says. A dataset, a group, a period and a challenger each have this shape."""

from typing import Literal

from reportgen.report.metrics import Metric
from reportgen.report.record import Record

Exclusion = Literal[
    "blank",  # every label and score cell is empty
    "filtered",  # left out by `where`
    "filter_undecided",  # `where` rests on an empty cell
    "outside_window",
    "missing_actual",
    "missing_prediction",  # the truth is there; a prediction or a score is not
    "missing_challenger",  # only a challenger's answer is not there
    "missing_date",
    "missing_cluster",
    "no_matching_truth",  # a join found no partner
    "no_matching_prediction",
]
Skill = Literal["shown", "not_shown", "inverted", "constant", "not_assessable"]
Direction = Literal["higher", "not_distinguishable", "lower"]


class Rows(Record, frozen=True):
    """Cases, so a row with `count: 90` is 90. For a dataset, read = evaluated + all that is excluded."""

    evaluated: int
    read: int | None = None
    excluded: dict[Exclusion, int] | None = None


class ClassResult(Record, frozen=True):
    """One class against the rest."""

    support: int
    predicted: int
    recall: Metric
    precision: Metric
    specificity: Metric
    npv: Metric
    f1: Metric
    auc: Metric | None = None
    average_precision: Metric | None = None


class Baseline(Record, frozen=True):
    """Always answering the commonest class, on the same rows. An empty table has no class."""

    class_: str | None
    accuracy: float | None
    p_better: float | None
    p_worse: float | None
    p_binomial: float | None
    # Model minus baseline accuracy, and the rows that only one of the two gets right.
    gain: Metric
    only_model_right: int
    only_baseline_right: int


class Verdict(Record, frozen=True):
    skill: Skill
    accuracy: Direction
    p_skill: float | None
    test: Literal["fisher", "permutation", "moments", "clusters"] | None = None


class Evaluation(Record, frozen=True):
    rows: Rows
    # actual -> predicted -> count, without the zero cells.
    confusion: dict[str, dict[str, int]]
    metrics: dict[str, Metric]
    # A dataset lists every class; a part of one may leave out those neither present nor predicted.
    per_class: dict[str, ClassResult]
    baseline: Baseline
    verdict: Verdict
