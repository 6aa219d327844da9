"""What a check looks at, and what it gives back."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.report.dataset_result import DatasetResult
from reportgen.report.earlier_runs import History, Restart
from reportgen.report.judgements import Fact
from reportgen.report.record import Level, Metric

Facts = dict[str, Fact]


class Subject(NamedTuple):
    dataset: DatasetResult
    positive: str | None
    lead: str | None  # the name of the dataset that leads the report, if this is another
    reference: bool  # false when the truth column is only another method
    history: History | None  # of the lead dataset
    level: Level
    undeclared_answers: Sequence[str] = ()
    restart: Restart | None = None  # of the lead dataset's history


def surely_below(metric: Metric | None, limit: float) -> bool:
    return metric is not None and metric.high is not None and metric.high < limit
