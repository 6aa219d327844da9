"""What one table of counts says. A dataset, a group, a period and a challenger each have this shape."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from reportgen.report.record import Metric, Record

Exclusion = Literal[
    "blank",  # every cell is empty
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
WANT_OF_LABELS: tuple[Exclusion, ...] = (
    "missing_actual",
    "missing_prediction",
    "missing_challenger",
    "no_matching_truth",
    "no_matching_prediction",
)
Skill = Literal["shown", "not_shown", "inverted", "constant", "not_assessable"]
Direction = Literal["higher", "not_distinguishable", "lower"]


class Rows(Record, frozen=True):
    """Cases, so a row with `count: 90` is 90. For a dataset, read = evaluated + all that is excluded."""

    evaluated: int
    read: int | None = None
    excluded: dict[Exclusion, int] | None = None

    @property
    def wanted(self) -> int:
        """All but the cases that were left out on purpose."""
        excluded = (self.excluded or {}).items()
        return self.evaluated + sum(
            n for why, n in excluded if why not in ("blank", "filtered", "outside_window")
        )


class Incomplete(Record, frozen=True):
    """What is known of the cases that were left out for want of a label or a score."""

    unanswered: dict[str, int] = {}  # by true class: the model gave no answer
    unchecked: dict[str, int] = {}  # by answer: there is no truth
    # actual -> predicted -> count: both are there, but a score or a challenger's answer is not.
    partly_answered: dict[str, dict[str, int]] = {}
    unlabelled: int = 0  # neither truth nor answer

    @property
    def partly_answered_cases(self) -> int:
        return sum(sum(row.values()) for row in self.partly_answered.values())

    @property
    def cases(self) -> int:
        lacking_one = sum(self.unanswered.values()) + sum(self.unchecked.values())
        return lacking_one + self.partly_answered_cases + self.unlabelled


def combined(parts: Iterable[Incomplete | None]) -> Incomplete:
    unanswered, unchecked, unlabelled = Counter[str](), Counter[str](), 0
    partly: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for part in filter(None, parts):
        unanswered.update(part.unanswered)
        unchecked.update(part.unchecked)
        unlabelled += part.unlabelled
        for actual, row in part.partly_answered.items():
            partly[actual].update(row)
    rows = {actual: dict(row) for actual, row in partly.items()}
    return Incomplete(dict(unanswered), dict(unchecked), rows, unlabelled)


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
