"""A report with its language: what every part of a page starts from."""

from markupsafe import Markup

from reportgen.metrics import METRICS
from reportgen.render.drawing import DEFAULT_ACCENT
from reportgen.render.figures import Figure, Figures
from reportgen.render.words import Words, read_profile, user_text
from reportgen.report import Report
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.document import Document
from reportgen.report.evaluation import Evaluation
from reportgen.report.record import Metric

LONG_NAME = 20
# What any constant answer scores, given two classes or more. Its correlation with anything is undefined.
_CONSTANT = {"auc": 0.5, "kappa": 0.0, "mcc": None}


def _vocabulary(document: Document) -> str | None:
    """Against a mere comparator nothing is "right" or "missed"; a profile may bring its field's own terms."""
    if not document.reference_standard:
        return "agreement"
    return read_profile(document.profile).get("vocabulary") if document.profile else None


class View:
    def __init__(self, report: Report) -> None:
        self.report, self.document, self.lead = report, report.document, report.lead
        self.words = Words(self.document.language, _vocabulary(self.document))
        self.numbers = self.words.numbers
        self.figures = Figures(self.words)
        self.accent = self.document.accent or DEFAULT_ACCENT
        self.binary = report.positive is not None
        # Meaningful with two classes only.
        self.positive = report.positive or ""
        self.negative = next(name for name in report.classes if name != self.positive)
        self.selected = report.favourable or self.positive  # the answer that a selection rate counts

    @property
    def model_name(self) -> str:
        model = self.document.model
        return " ".join(filter(None, (model.name, model.name and model.version)))

    @property
    def title(self) -> Markup:
        untitled = self.words("untitled.classes", n=len(self.report.classes))
        return user_text(self.document.title or self.model_name or untitled)

    def short(self, name: str) -> Markup:
        """A class in a tight spot. Long names give way to "positive" and "negative"."""
        if self.binary and max(map(len, self.report.classes)) > LONG_NAME:
            return self.words("positive" if name == self.positive else "negative")
        return self.words.styled(name, "q")

    def shows(self, metric: str) -> bool:
        return self.document.reference_standard or not METRICS[metric].needs_reference

    def cells(self, evaluation: Evaluation) -> dict[str, int]:
        """tp, fn, fp and tn."""
        positives, negatives = (evaluation.confusion.get(name, {}) for name in (self.positive, self.negative))
        return {
            "tp": positives.get(self.positive, 0),
            "fn": positives.get(self.negative, 0),
            "fp": negatives.get(self.positive, 0),
            "tn": negatives.get(self.negative, 0),
        }

    def baseline_of(self, dataset: DatasetResult, name: str) -> float | None:
        """What the majority answer scores; for score metrics, what a constant score does."""
        calibration = dataset.scores.calibration if dataset.scores else None
        if calibration and name in ("brier", "log_loss"):
            return calibration.brier_baseline if name == "brier" else calibration.log_loss_baseline
        if name == "average_precision":
            present = sum(1 for share in dataset.imbalance.shares.values() if share)
            return dataset.imbalance.shares[self.positive] if self.binary else 1 / present
        if name in _CONSTANT:
            return None if dataset.imbalance.entropy is None else _CONSTANT[name]
        return dataset.baselines[0].metrics.get(name)

    def against_baseline(self, dataset: DatasetResult, name: str) -> Figure:
        baseline = self.baseline_of(dataset, name)
        figure = self.figures.metric(name, dataset.metrics[name], baseline)
        compared = baseline is not None or name in (*dataset.baselines[0].metrics, *_CONSTANT)
        return figure if compared else figure._replace(beside="")

    def why_undefined(self, metric: Metric) -> Markup:
        return self.words(f"reasons.{metric.reason}", classes=metric.classes) if metric.reason else Markup()
