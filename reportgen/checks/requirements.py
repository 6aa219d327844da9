"""Each requirement is met, not met or inconclusive, according to where its whole interval lies."""

from math import inf
from typing import NamedTuple

from reportgen.compute.intervals import span
from reportgen.compute.settle import cases_to_clear, cases_to_tell_apart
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


def _contested(requirement: Requirement, gain: Metric, tested: Status | None, cases: int) -> _Outcome:
    """`tested` is what the report's own test says, where it has one: the two must never disagree."""
    if gain.value is None:
        return _Outcome("inconclusive", gain)
    if requirement.basis == "estimate":
        return _Outcome("met" if gain.value > _ROUNDING else "not_met", gain, gain.value)
    if tested is None and gain.low is not None and gain.high is not None:
        tested = "met" if gain.low > 0 else "not_met" if gain.high < 0 else None
    if tested in ("met", "not_met"):
        return _Outcome(tested, gain, gain.value)
    return _Outcome("inconclusive", gain, gain.value, cases_to_tell_apart(gain, cases))


def _against_baseline(requirement: Requirement, evaluation: Evaluation, name: str) -> _Outcome:
    verdict, cases = evaluation.verdict, evaluation.rows.evaluated
    if verdict.skill == "not_assessable":
        return _Outcome("inconclusive", Metric(None, reason="one_class" if cases else "no_cases"))
    if name == "accuracy":
        # The verdict says "beats" only when both of its questions are answered with yes.
        unproven = verdict.accuracy == "higher" and verdict.skill != "shown"
        tested = "inconclusive" if unproven else _BY_DIRECTION[verdict.accuracy]
        return _contested(requirement, evaluation.baseline.gain, tested, cases)
    # Every constant answer scores 1 / K, and the test of skill is the test of this gain.
    chance = 1 / sum(result.support > 0 for result in evaluation.per_class.values())
    value, low, high = (figure - chance for figure in span(evaluation.metrics[name]))
    return _contested(
        requirement, Metric(value, low, high), _BY_SKILL.get(verdict.skill, "inconclusive"), cases
    )


def _against_challenger(requirement: Requirement, dataset: DatasetResult, rival: str, name: str) -> _Outcome:
    comparison = dataset.challengers[rival].comparison
    gain = comparison.differences.get(name, Metric(None, reason="one_class"))
    tested = _BY_DIRECTION[comparison.accuracy] if name == "accuracy" else None
    return _contested(requirement, gain, tested, dataset.rows.evaluated)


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
