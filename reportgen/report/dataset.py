"""Everything known about one dataset."""

from collections.abc import Mapping

from reportgen.report.baselines import AtPrevalence, BreakEven, Costs, Imbalance, Strategy
from reportgen.report.evaluation import Evaluation, Incomplete
from reportgen.report.metrics import Metric
from reportgen.report.parts import Challenger, Group, Period, Shift, SliceSummary, Trend
from reportgen.report.record import Record
from reportgen.report.scores import Scores
from reportgen.report.source import Source

MOST_UNPLACED = 0.1  # of the cases


class Clusters(Record, frozen=True):
    count: int
    design_effect: float  # of accuracy: this many rows are worth one independent row


class UnevenTruth(Record, frozen=True):
    """Whether a case has a truth depends on the model's answer."""

    never_checked: list[str]  # the answers that no case with a truth has
    # If there are none: the main measures, with the checked cases weighted up within each answer.
    corrected: dict[str, Metric]


class DatasetResult(Evaluation, frozen=True):
    source: Source
    imbalance: Imbalance
    # The majority answer first, then the other constant answers, then the two kinds of guessing.
    baselines: list[Strategy]
    break_even: BreakEven | None = None
    # Set when cases were left out for want of a prediction.
    accuracy_if_missing_wrong: float | None = None
    incomplete: Incomplete | None = None
    uneven_truth: UnevenTruth | None = None
    clusters: Clusters | None = None
    costs: Costs | None = None
    at_prevalence: AtPrevalence | None = None
    scores: Scores | None = None
    slices: dict[str, dict[str, Group]] = {}
    slice_summaries: dict[str, SliceSummary] = {}
    periods: dict[str, Period] = {}
    trend: Trend | None = None
    challengers: dict[str, Challenger] = {}
    # This dataset minus the one that leads the report.
    against_lead: Shift | None = None

    @property
    def splits(self) -> list[Mapping[str, Group]]:
        """The groups of each slice, and the periods."""
        return [*self.slices.values(), self.periods]

    @property
    def unplaced(self) -> int:
        """The cases that lack a filter's cell, a cluster or all labels."""
        excluded = self.rows.excluded or {}
        unlabelled = self.incomplete.unlabelled if self.incomplete else 0
        return excluded.get("filter_undecided", 0) + excluded.get("missing_cluster", 0) + unlabelled

    @property
    def much_is_unplaced(self) -> bool:
        return self.unplaced > MOST_UNPLACED * self.rows.wanted
