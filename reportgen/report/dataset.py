"""Everything known about one dataset."""

from reportgen.report.baselines import AtPrevalence, BreakEven, Costs, Imbalance, Strategy
from reportgen.report.evaluation import Evaluation
from reportgen.report.parts import Challenger, Group, Period, Shift, SliceSummary, Trend
from reportgen.report.record import Record
from reportgen.report.scores import Scores
from reportgen.report.source import Source


class Clusters(Record, frozen=True):
    count: int
    design_effect: float  # of accuracy: this many rows are worth one independent row


class DatasetResult(Evaluation, frozen=True):
    source: Source
    imbalance: Imbalance
    # The majority answer first, then the other constant answers, then the two kinds of guessing.
    baselines: list[Strategy]
    break_even: BreakEven | None = None
    # Set when cases were left out for want of a prediction.
    accuracy_if_missing_wrong: float | None = None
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
