"""Findings and requirements: codes and numbers, worded only when rendered."""

from typing import Literal

from reportgen.report.record import Metric, Reason, Record

Fact = str | int | float | list[str] | None
Status = Literal["met", "not_met", "inconclusive"]
# Why the evaluated cases alone do not decide a requirement.
Withheld = Literal[
    "corrected",  # the figure that allows for the incomplete cases says otherwise
    "never_checked",  # it needs an answer that no case with a truth has
    "unplaced",  # over a tenth of the cases lack a filter's cell, a cluster or all labels
    "undated",
    "window",
    "by_score",  # with no cut-off, whether a case has a truth depends on its score
    "lost_with_truth",  # cases that a challenger answered lack both the model's answer and the truth
    "mispaired",  # the challenger, in a join, is no better than chance
    "small_groups",
    "unevaluated_groups",
    "heavy_gaps",  # as unplaced and undated, by their weight
    "rival",  # the dataset to beat is itself incomplete
    "sure_and_wrong",  # a probability of 0 or 1 was wrong, and the fit of calibration leaves those out
    "uncorrected",  # cases are incomplete, and this figure has no correction for that
]


class Finding(Record, frozen=True):
    code: str
    dataset: str
    severity: Literal["alert", "caution", "note"]
    facts: dict[str, Fact]


class Corrected(Record, frozen=True):
    """A requirement's figure once the incomplete cases are allowed for."""

    observed: Metric
    added: int  # cases put back, as errors where the model gave no answer
    reweighted: bool  # the checked cases stand for the unchecked ones with the same answer


class RequirementResult(Record, frozen=True):
    """For `beats`, `observed` is the model's gain. For `each`, it belongs to the deciding `group`."""

    status: Status
    dataset: str
    metric: str
    observed: Metric
    basis: Literal["interval", "estimate"]
    min: float | None = None
    max: float | None = None
    beats: str | None = None  # "baseline", a challenger or a dataset
    class_: str | None = None
    each: str | None = None
    group: str | None = None
    groups: dict[str, Status] = {}
    # About how many cases in all would settle an inconclusive one, if the rates held.
    cases_to_settle: int | None = None
    reason: Reason | Literal["no_interval"] | None = None
    among: Literal["answered"] | None = None
    prevalence: float | None = None  # if it is judged at a declared one
    corrected: Corrected | None = None
    withheld: Withheld | None = None
    margin: float | None = None
    amber: float | None = None
    light: Literal["green", "amber", "red"] | None = None  # reports of 0.1.0 lack it
    p: float | None = None  # one-sided, against the bound or the margin
    at: dict[str, float] = {}  # what fixes the cut: specificity, recall, flagged or threshold
    slice: str | None = None  # whose stability it is
