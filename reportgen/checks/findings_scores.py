"""Findings that scores and probabilities give."""

from collections.abc import Iterator

from reportgen.checks.findings_subject import Facts, Subject, surely_below

_TRADED = ("recall", "specificity")


def scores_reversed(subject: Subject) -> Iterator[Facts]:
    auc = subject.dataset.metrics.get("auc")
    if auc and surely_below(auc, 0.5):
        yield {"auc": auc.value}


def poor_threshold(subject: Subject) -> Iterator[Facts]:
    scores = subject.dataset.scores
    if scores and scores.poor_threshold:
        today = scores.thresholds[0]
        better = next(option for option in scores.thresholds if option.basis == scores.better_threshold)
        yield {
            "auc": subject.dataset.metrics["auc"].value,
            "threshold": better.threshold,
            **{
                f"{name}_{when}": option.metrics[name]
                for name in _TRADED
                for when, option in (("today", today), ("then", better))
            },
            "cost_saved": 1 - (better.cost or 0) / today.cost if today.cost else None,
        }


def threshold_disagrees(subject: Subject) -> Iterator[Facts]:
    if subject.dataset.scores and subject.dataset.scores.disagreements:
        yield {"cases": subject.dataset.scores.disagreements}


def miscalibrated(subject: Subject) -> Iterator[Facts]:
    calibration = subject.dataset.scores.calibration if subject.dataset.scores else None
    if calibration and (fault := calibration.fault):
        use = subject.dataset.at_prevalence
        ratio = calibration.observed_over_expected_in_use or calibration.observed_over_expected
        yield {
            "fault": f"{fault.where}_in_use" if fault.right_in_sample else fault.where,
            "class": fault.class_,
            "predicted": fault.predicted,
            "observed": fault.observed,
            "observed_over_expected": ratio.value if ratio else None,
            "slope": subject.dataset.metrics["calibration_slope"].value if fault.where == "slope" else None,
            "prevalence": use.prevalence if use and calibration.observed_over_expected_in_use else None,
        }
