"""Each requirement is met, not met or inconclusive, according to where its whole interval lies."""

from math import inf
from typing import NamedTuple

from reportgen.compute.intervals import span
from reportgen.compute.settle import cases_to_clear, cases_to_show_skill, cases_to_win
from reportgen.config.model import Config
from reportgen.config.requirement import Requirement
from reportgen.report.dataset import DatasetResult
from reportgen.report.evaluation import Direction, Evaluation, Skill
from reportgen.report.judgements import RequirementResult, Status
from reportgen.report.metrics import Metric

_BY_DIRECTION: dict[Direction, Status] = {
    "higher": "met",
    "lower": "not_met",
    "not_distinguishable": "inconclusive",
}
_BY_SKILL: dict[Skill, Status] = {"shown": "met", "inverted": "not_met"}
_GRAVITY: dict[Status, int] = {"not_met": 0, "inconclusive": 1, "met": 2}
_ROUNDING = 1e-12  # an average that is exactly on its bound may be computed a hair off


class _Outcome(NamedTuple):
    status: Status
    observed: Metric
    margin: float = inf  # of the estimate from the nearer bound; negative on the wrong side
    cases_to_settle: int | None = None


def _measured(evaluation: Evaluation, name: str, class_: str | None) -> Metric:
    """A part leaves out the classes it has not seen; a figure that is not there is undefined."""
    if class_ is None:
        metric = evaluation.metrics.get(name)
    else:
        metric = getattr(evaluation.per_class.get(class_), name, None)
    return metric or Metric(None, reason="class_absent" if evaluation.rows.evaluated else "no_cases")


def _bounded(requirement: Requirement, evaluation: Evaluation, name: str) -> _Outcome:
    observed = _measured(evaluation, name, requirement.class_)
    if observed.value is None:
        return _Outcome("inconclusive", observed)
    least = -inf if requirement.min is None else requirement.min
    most = inf if requirement.max is None else requirement.max
    margin = min(observed.value - least, most - observed.value)
    if requirement.basis == "estimate":
        return _Outcome("met" if margin >= -_ROUNDING else "not_met", observed, margin)
    if observed.low is None or observed.high is None:
        return _Outcome("inconclusive", observed, margin)
    if least <= observed.low and observed.high <= most:
        return _Outcome("met", observed, margin)
    if observed.high < least or most < observed.low:
        return _Outcome("not_met", observed, margin)
    # An estimate within the bounds must get clear of both; one outside, of the bound that it breaks.
    lowest, highest = (observed.low, observed.high) if margin >= 0 else (observed.value, observed.value)
    crossed = [bound for bound, is_crossed in ((least, lowest < least), (most, highest > most)) if is_crossed]
    needed = cases_to_clear(observed, crossed, evaluation.rows.evaluated)
    return _Outcome("inconclusive", observed, margin, needed)


def _contested(requirement: Requirement, gain: Metric, tested: Status, needed: int | None) -> _Outcome:
    """The status is that of the report's own test, so that the two never disagree."""
    assert gain.value is not None
    if requirement.basis == "estimate":
        return _Outcome("met" if gain.value > _ROUNDING else "not_met", gain, gain.value)
    return _Outcome(tested, gain, gain.value, needed if tested == "inconclusive" else None)


def _against_baseline(requirement: Requirement, evaluation: Evaluation, name: str) -> _Outcome:
    verdict, cases = evaluation.verdict, evaluation.rows.evaluated
    if verdict.skill == "not_assessable":
        return _Outcome("inconclusive", Metric(None, reason="one_class" if cases else "no_cases"))
    if name == "accuracy":
        # The verdict says "beats" only when both of its questions are answered with yes.
        unproven = verdict.accuracy == "higher" and verdict.skill != "shown"
        gain, tested = (
            evaluation.baseline.gain,
            "inconclusive" if unproven else _BY_DIRECTION[verdict.accuracy],
        )
        return _contested(requirement, gain, tested, cases_to_win(gain, cases))
    # Every constant answer scores 1 / K, and the test of skill is the test of this gain.
    chance = 1 / sum(result.support > 0 for result in evaluation.per_class.values())
    value, low, high = (figure - chance for figure in span(evaluation.metrics[name]))
    gain, tested = Metric(value, low, high), _BY_SKILL.get(verdict.skill, "inconclusive")
    return _contested(requirement, gain, tested, cases_to_show_skill(gain, verdict.p_skill, cases))


def _against_challenger(requirement: Requirement, dataset: DatasetResult, rival: str, name: str) -> _Outcome:
    comparison, cases = dataset.challengers[rival].comparison, dataset.rows.evaluated
    gain = comparison.differences.get(name, Metric(None, reason="one_class"))
    if gain.value is None:
        return _Outcome("inconclusive", gain)
    if name == "accuracy":
        return _contested(requirement, gain, _BY_DIRECTION[comparison.accuracy], cases_to_win(gain, cases))
    if gain.low is None or gain.high is None:
        return _contested(requirement, gain, "inconclusive", None)
    tested: Status = "met" if gain.low > 0 else "not_met" if gain.high < 0 else "inconclusive"
    return _contested(requirement, gain, tested, cases_to_clear(gain, [0], cases))


def _judge(requirement: Requirement, dataset_name: str, dataset: DatasetResult) -> RequirementResult:
    name = requirement.metric or "accuracy"
    judge = _against_baseline if requirement.beats else _bounded
    groups: dict[str, _Outcome] = {}
    deciding = None
    if requirement.each:
        members = dataset.slices[requirement.each]
        groups = {group: judge(requirement, part, name) for group, part in members.items()}
        deciding = min(groups, key=lambda group: (_GRAVITY[groups[group].status], groups[group].margin))
        outcome = groups[deciding]
    elif requirement.beats and requirement.beats != "baseline":
        outcome = _against_challenger(requirement, dataset, requirement.beats, name)
    else:
        outcome = judge(requirement, dataset, name)
    observed = outcome.observed
    no_interval = outcome.status == "inconclusive" and observed.value is not None and observed.low is None
    return RequirementResult(
        status=outcome.status,
        dataset=dataset_name,
        metric=name,
        observed=observed,
        basis=requirement.basis,
        min=requirement.min,
        max=requirement.max,
        beats=requirement.beats,
        class_=requirement.class_,
        each=requirement.each,
        group=deciding,
        groups={group: result.status for group, result in groups.items()},
        cases_to_settle=outcome.cases_to_settle,
        reason="no_interval" if no_interval else observed.reason,
    )


def judge_requirements(config: Config, datasets: dict[str, DatasetResult]) -> list[RequirementResult]:
    names = [requirement.dataset or next(iter(datasets)) for requirement in config.requirements]
    return [_judge(rule, name, datasets[name]) for rule, name in zip(config.requirements, names, strict=True)]
