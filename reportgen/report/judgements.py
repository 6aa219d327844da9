"""Findings and requirements: codes and numbers, worded only when rendered."""

from typing import Literal

from reportgen.report.metrics import Metric, Reason
from reportgen.report.record import Record

Fact = str | int | float | list[str] | None
Status = Literal["met", "not_met", "inconclusive"]


class Finding(Record, frozen=True):
    code: str
    dataset: str
    severity: Literal["alert", "caution", "note"]
    facts: dict[str, Fact]


class RequirementResult(Record, frozen=True):
    """For `beats`, `observed` is the model's gain. For `each`, it belongs to the deciding `group`."""

    status: Status
    dataset: str
    metric: str
    observed: Metric
    basis: Literal["interval", "estimate"]
    min: float | None = None
    max: float | None = None
    beats: str | None = None  # "baseline" or a challenger
    class_: str | None = None
    each: str | None = None
    group: str | None = None
    groups: dict[str, Status] = {}
    # About how many cases in all would settle an inconclusive one, if the rates held.
    cases_to_settle: int | None = None
    reason: Reason | Literal["no_interval"] | None = None
