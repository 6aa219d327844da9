"""Each requirement's result."""

from dataclasses import replace
from typing import NamedTuple

from reportgen.checks.bounds import light, p_value
from reportgen.checks.evidence import Judged, lacking_in_all, of_groups, of_whole
from reportgen.checks.measurement import Measurement
from reportgen.compute.tally import Settings, Tally
from reportgen.config.requirement import Requirement
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import MOST_UNPLACED, cases_in, combined
from reportgen.report.judgements import RequirementResult, Status, Withheld
from reportgen.report.record import Metric

_GRAVITY: dict[Status, int] = {"not_met": 0, "inconclusive": 1, "met": 2}


class ToBeat(NamedTuple):
    """The figure of the dataset that a requirement names as its rival."""

    observed: Metric
    corrected: Metric | None  # with its incomplete cases put back as it answered them
    lacking: bool  # evidence that no correction can make up for


def figure_to_beat(
    requirement: Requirement, dataset: DatasetResult, tally: Tally, settings: Settings
) -> ToBeat:
    own = Requirement(metric=requirement.metric_name, min=0, among="answered")
    measurement, incomplete = Measurement(own, dataset, tally, settings), combined([dataset.incomplete])
    judged = of_whole(measurement)
    # Their scores are not kept, and to count them as errors would make the rival easier to beat.
    unscored = (cases_in(incomplete.unscored) + cases_in(incomplete.unopposed)) * measurement.scored
    lacking = (
        judged.withheld == "never_checked"
        or unscored > MOST_UNPLACED * (dataset.rows.evaluated + incomplete.cases)
        or lacking_in_all(dataset, tally) is not None
    )
    return ToBeat(judged.outcome.observed, judged.corrected.observed if judged.corrected else None, lacking)


def judge_requirement(
    requirement: Requirement,
    name: str,
    dataset: DatasetResult,
    tally: Tally | None,
    settings: Settings,
    to_beat: ToBeat | None = None,
) -> RequirementResult:
    """Without a `tally`, it is judged on the evaluated cases alone."""
    measurement = Measurement(requirement, dataset, tally, settings, to_beat and to_beat.observed)
    groups = of_groups(measurement, requirement.each) if requirement.each else {}
    deciding = min(groups, key=lambda group: _urgency(groups[group]), default=None)
    judged = of_whole(measurement) if deciding is None else groups[deciding]
    if tally:
        judged = judged.without_pass(lacking_in_all(dataset, tally))
        if to_beat and judged.outcome.status != "inconclusive":
            again = of_whole(replace(measurement, to_beat=to_beat.corrected)) if to_beat.corrected else judged
            if to_beat.lacking or again.outcome.status != judged.outcome.status:
                judged = judged.undecided("rival")
        judged = judged.without_pass(_unseen_by(requirement, dataset))
        if requirement.metric == "psi" and any(drift.reference_incomplete for drift in dataset.stability):
            judged = judged.undecided("rival")
    outcome = judged.outcome
    observed, undecided = outcome.observed, outcome.status == "inconclusive" and not judged.withheld
    no_interval = undecided and observed.value is not None and observed.low is None
    figures = [
        figure
        for each in groups.values() or [judged]
        for figure in (each.outcome.observed, *([each.corrected.observed] if each.corrected else []))
    ]
    exact = settings.interval == "exact" and not dataset.clusters
    p_values = [p_value(requirement, figure, settings.level, exact=exact) for figure in figures]
    return RequirementResult(
        status=outcome.status,
        dataset=name,
        metric=measurement.metric,
        observed=observed,
        basis=requirement.basis,
        min=requirement.min,
        max=requirement.max,
        beats=requirement.beats,
        class_=requirement.class_,
        each=requirement.each,
        group=deciding,
        groups={group: result.outcome.status for group, result in groups.items()},
        cases_to_settle=outcome.cases_to_settle if undecided else None,
        reason="no_interval" if no_interval else observed.reason if observed.low is None else None,
        among=requirement.among,
        prevalence=settings.prevalence
        if measurement.in_use or _is_stored_in_use(requirement, dataset)
        else None,
        corrected=judged.corrected,
        withheld=judged.withheld,
        margin=requirement.margin,
        amber=requirement.amber,
        light=light(requirement, outcome.status, figures),
        p=None
        if None in p_values or judged.withheld not in (None, "corrected")
        else max(p or 0.0 for p in p_values),
        at=requirement.at.given if requirement.at else {},
        slice=requirement.slice,
    )


def _unseen_by(requirement: Requirement, dataset: DatasetResult) -> Withheld | None:
    """What its figure does not show, and could fail it."""
    calibration = dataset.scores.calibration if dataset.scores else None
    if dataset.source.lost_with_truth and requirement.among is None:
        return "lost_with_truth"
    if may_be_mispaired(requirement, dataset):
        return "mispaired"
    if requirement.each and dataset.slice_summaries[requirement.each].unevaluated_groups:
        return "unevaluated_groups"
    if requirement.metric == "jeffreys_p" and any(grade.pooled for grade in dataset.grades.values()):
        return "small_groups"
    is_fit = requirement.metric in ("calibration_slope", "calibration_intercept")
    return (
        "sure_and_wrong" if is_fit and calibration and calibration.clipped and calibration.certain else None
    )


def may_be_mispaired(requirement: Requirement, dataset: DatasetResult) -> bool:
    """Ids that name other cases in the other file leave a rival guessing, and any model then beats it."""
    rival, source = dataset.challengers.get(requirement.beats or ""), dataset.source
    if rival is None or not (source.paired_by_position or "key" in source.columns):
        return False
    auc = rival.metrics.get("auc") or Metric(0.5)
    varies = sum(each.predicted > 0 for each in rival.per_class.values()) > 1 or auc.value != 0.5
    return varies and rival.verdict.skill in ("not_shown", "inverted") and (auc.low or 0) <= 0.5


def _is_stored_in_use(requirement: Requirement, dataset: DatasetResult) -> bool:
    return dataset.has_truth and requirement.metric in ("cost", "jeffreys_p", "concentration", "psi")


def _urgency(judged: Judged) -> tuple[int, bool, float]:
    return _GRAVITY[judged.outcome.status], judged.withheld is None, judged.outcome.margin
