"""Rating grades, the worth of acting on a risk, and how far the population has moved."""

from typing import Literal

from reportgen.report.parts import Pooled
from reportgen.report.record import Metric, Record

# The customary readings of a population stability index.
SOME_DRIFT, MUCH_DRIFT = 0.1, 0.25


class Grade(Record, frozen=True):
    cases: int
    events: int
    share: float  # of all cases
    predicted: float | None  # the mean probability; None if the model gives a mere score
    observed: Metric
    p: float | None  # Jeffreys' test. Small if there are more events than predicted
    pooled: Pooled | None = None
    underestimated: bool = False  # by a quarter or more, and beyond chance for so many grades
    # Cases and events. With sampling weights, their sums; with those or clusters, what the test counts.
    weighted: tuple[float, float] | None = None
    effective: tuple[float, float] | None = None
    # Of all grades together: how many more have cases, but none with a truth and a score.
    untested_grades: int = 0


class NetBenefit(Record, frozen=True):
    """True positives a case, less the false ones at the odds of the threshold. Acting on none gives 0."""

    threshold: float
    model: Metric
    all: float
    gain: Metric  # over the better of acting on all and on none


class DriftBin(Record, frozen=True):
    name: str | None  # None: those that are too small to show, or too many
    reference: float
    share: float
    psi: float  # its part of the index
    edge: float | None = None  # the score at which a band starts, coming from the safe end


class Drift(Record, frozen=True):
    """One distribution against that of the reference dataset."""

    of: Literal["grades", "scores", "answers", "slice"]
    slice: str | None = None
    psi: Metric | None = None  # None in the reference itself
    noise: float | None = None  # what sampling alone would give, on average
    bins: list[DriftBin] = []
    periods: dict[str, Metric] = {}
    reference_incomplete: bool = False  # in formats 1 and 2: many of its cases were left out
