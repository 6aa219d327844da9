"""Findings that scores and probabilities give."""

from collections.abc import Iterator

from reportgen.checks.findings_subject import Facts, Subject, surely_below


def scores_reversed(subject: Subject) -> Iterator[Facts]:
    auc = subject.dataset.metrics.get("auc")
    if auc and (auc.value == 0 or surely_below(auc, 0.5)):
        yield {"auc": auc.value}


def poor_threshold(subject: Subject) -> Iterator[Facts]:
    scores, metrics = subject.dataset.scores, subject.dataset.metrics
    if scores and scores.poor_threshold:
        best = next(option for option in scores.thresholds if option.basis == "balanced_accuracy")
        yield {
            "auc": metrics["auc"].value,
            "threshold": best.threshold,
            "today": metrics["balanced_accuracy"].value,
            "best": best.metrics["balanced_accuracy"],
        }


def threshold_disagrees(subject: Subject) -> Iterator[Facts]:
    if subject.dataset.scores and subject.dataset.scores.disagreements:
        yield {"cases": subject.dataset.scores.disagreements}


def miscalibrated(subject: Subject) -> Iterator[Facts]:
    calibration = subject.dataset.scores.calibration if subject.dataset.scores else None
    if calibration and calibration.miscalibrated:
        ratio = calibration.observed_over_expected
        yield {"observed_over_expected": ratio.value if ratio else None}
