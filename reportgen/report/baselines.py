"""How skewed the classes are, what that lets a rule score without a model, and what errors cost."""

from typing import Literal

from reportgen.report.metrics import Metric
from reportgen.report.record import Record


class Imbalance(Record, frozen=True):
    """`shares` has every class; the other figures cover the classes that occur in the truth."""

    shares: dict[str, float]
    commonest: str
    rarest: str
    ratio: float
    entropy: float | None  # normalised: 1 is balanced
    accuracy_without_rarest: float


class Strategy(Record, frozen=True):
    """A rule that never looks at the data, and its expected metrics (None where undefined).

    Always accuracy and balanced_accuracy; with two classes recall, precision, specificity, npv and f1.
    """

    kind: Literal["constant", "prevalence", "uniform"]
    metrics: dict[str, float | None]
    class_: str | None = None


class BreakEven(Record, frozen=True):
    """The model costs less than both constant answers when low < miss / false alarm < high."""

    low: float
    high: float | None  # None: no miss, so no upper limit


class Costs(Record, frozen=True):
    """Expected cost per case. `saving` is the cheaper constant answer minus the model."""

    fn: float
    fp: float
    model: Metric
    always_negative: float
    always_positive: float
    saving: Metric
    prevalence: float | None = None  # if the costs are at a declared one, and not at the dataset's own


class AtPrevalence(Record, frozen=True):
    """The same recall and specificity where the positive class has another share."""

    prevalence: float
    precision: Metric
    npv: Metric
    false_alarms_per_detection: Metric
