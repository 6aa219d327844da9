"""Groups, periods, challengers, and the change from one evaluation to another."""

from datetime import date
from typing import Literal

from reportgen.report.evaluation import Direction, Evaluation
from reportgen.report.metrics import Metric
from reportgen.report.record import Record

PeriodUnit = Literal["day", "week", "month", "quarter", "year"]


class Shortfall(Record, frozen=True):
    """A group does worse than all the other cases together, after Holm's correction."""

    metric: str  # recall or specificity; with more than two classes, accuracy
    rest: float
    p: float


class Group(Evaluation, frozen=True):
    worse: list[Shortfall] = []
    too_small: bool = False
    # Two classes: the share predicted positive, and that share over the reference group's.
    selection_rate: Metric | None = None
    impact_ratio: Metric | None = None
    # It is selected less often than the reference, allowing for that being the highest of many.
    selected_less: bool = False


class Gap(Record, frozen=True):
    """The widest difference between two groups that are large enough to judge."""

    highest: str
    lowest: str
    difference: Metric  # its interval does not allow for the pair having been picked as the widest
    established: bool = False  # it stands after Bonferroni's correction for all the pairs


class SliceSummary(Record, frozen=True):
    columns: list[str]
    # The model beats the baseline overall and in no group.
    simpson: bool = False
    # The group with the highest selection rate among those large enough to judge.
    reference: str | None = None
    gaps: dict[Literal["selection_rate", "recall", "false_positive_rate"], Gap] = {}


class Period(Group, frozen=True, kw_only=True):
    start: date
    end: date
    partial: bool = False  # the data, or the window, covers only some of its days


class Shift(Record, frozen=True):
    """After minus before, on separate rows.

    The change in accuracy is split in two: what the new class mix alone would bring, and the rest.
    """

    differences: dict[str, Metric]
    from_class_mix: float | None = None
    from_model: float | None = None


def material_changes(shift: Shift) -> dict[str, float]:
    """Changes in the model's own work, which the class mix does not move, largest first.

    With many rows any difference is beyond chance; one under two points is not worth a reader's time.
    """
    changes = {
        name: change.value
        for name in ("recall", "specificity", "balanced_accuracy", "auc")
        if (change := shift.differences.get(name)) and change.excludes_zero
        if change.value and abs(change.value) >= 0.02
    }
    return dict(sorted(changes.items(), key=lambda change: -abs(change[1])))


def material_falls(shift: Shift) -> list[str]:
    return [name for name, change in material_changes(shift).items() if change < 0]


class Trend(Record, frozen=True):
    unit: PeriodUnit
    # The first and last period of the earlier and of the later half, which `shift` compares.
    earlier: tuple[str, str] | None = None
    later: tuple[str, str] | None = None
    shift: Shift | None = None
    # Accuracy rose only because the class mix changed, as when positives became rarer.
    flattered: bool = False


class Comparison(Record, frozen=True):
    """The model minus a challenger, on the same rows. p-values are two-sided."""

    p_accuracy: float | None
    accuracy: Direction  # of the model
    only_model_right: int
    only_challenger_right: int
    # accuracy; recall and specificity with two classes; auc where both have scores.
    differences: dict[str, Metric]
    p_auc: float | None = None


class Challenger(Evaluation, frozen=True):
    comparison: Comparison
