"""One evaluation meets a requirement, or not, according to where the whole interval lies."""

from math import inf
from typing import NamedTuple

from reportgen.compute.inference.intervals import with_limits
from reportgen.compute.inference.sample_size import cases_to_clear, cases_to_show_skill, cases_to_win
from reportgen.config.requirement import Requirement
from reportgen.report.evaluation import Direction, Evaluation, Skill
from reportgen.report.judgements import Status
from reportgen.report.parts import Comparison
from reportgen.report.record import Level, Metric

_BY_DIRECTION: dict[Direction, Status] = {
    "higher": "met",
    "lower": "not_met",
    "not_distinguishable": "inconclusive",
}
_BY_SKILL: dict[Skill, Status] = {"shown": "met", "inverted": "not_met"}
_ROUNDING = 1e-12  # an average that is exactly on its bound may be computed a hair off


class Ruling(NamedTuple):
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


def bounded(requirement: Requirement, observed: Metric, cases: int) -> Ruling:
    least = -inf if requirement.min is None else requirement.min
    most = inf if requirement.max is None else requirement.max
    if observed.value is None:
        if observed.low is None:
            return Ruling("inconclusive", observed)
        low = inf if requirement.basis == "estimate" else observed.low  # of an infinite ratio
        return Ruling(
            "not_met" if low > most else "met" if least <= low and most == inf else "inconclusive", observed
        )
    margin = min(observed.value - least, most - observed.value)
    if requirement.basis == "estimate":
        return Ruling("met" if margin >= -_ROUNDING else "not_met", observed, margin)
    if observed.low is None or observed.high is None:
        return Ruling("inconclusive", observed, margin)
    if least <= observed.low and observed.high <= most:
        return Ruling("met", observed, margin)
    if observed.high < least or most < observed.low:
        return Ruling("not_met", observed, margin)
    # An estimate within the bounds must get clear of both; one outside, of the bound that it breaks.
    lowest, highest = (observed.low, observed.high) if margin >= 0 else (observed.value, observed.value)
    crossed = [bound for bound, is_crossed in ((least, lowest < least), (most, highest > most)) if is_crossed]
    needed = cases_to_clear(observed, crossed, cases)
    return Ruling("inconclusive", observed, margin, needed)


def _contested(requirement: Requirement, gain: Metric, tested: Status, needed: int | None) -> Ruling:
    """The status is that of the report's own test, so that the two never disagree."""
    assert gain.value is not None
    if requirement.basis == "estimate":
        return Ruling("met" if gain.value > _ROUNDING else "not_met", gain, gain.value)
    return Ruling(tested, gain, gain.value, needed if tested == "inconclusive" else None)


def _against_baseline(requirement: Requirement, evaluation: Evaluation, name: str, level: Level) -> Ruling:
    verdict, cases = evaluation.verdict, evaluation.rows.evaluated
    if verdict.skill == "not_assessable":
        return Ruling("inconclusive", Metric(None, reason="one_class" if cases else "no_cases"))
    if name == "accuracy":
        # The verdict says "beats" only when both of its questions are answered with yes.
        unproven = verdict.accuracy == "higher" and verdict.skill != "shown"
        gain, tested = (
            evaluation.baseline.gain,
            "inconclusive" if unproven else _BY_DIRECTION[verdict.accuracy],
        )
        return _contested(requirement, gain, tested, cases_to_win(gain, cases, cases, level.z))
    # Every constant answer scores 1 / K, and the test of skill is the test of this gain.
    chance = 1 / sum(result.support > 0 for result in evaluation.per_class.values())
    value, low, high = (figure - chance for figure in with_limits(evaluation.metrics[name]))
    gain, tested = Metric(value, low, high), _BY_SKILL.get(verdict.skill, "inconclusive")
    return _contested(requirement, gain, tested, cases_to_show_skill(gain, verdict.p_skill, cases, level.z))


def _against_challenger(
    requirement: Requirement, evaluation: Evaluation, comparison: Comparison, name: str, level: Level
) -> Ruling:
    gain = comparison.differences.get(name, Metric(None, reason="one_class"))
    if gain.value is None:
        return Ruling("inconclusive", gain)
    cases = evaluation.rows.evaluated
    if name != "auc":
        needed = cases_to_win(gain, cases, evaluation.metrics[name].total or cases, level.z)
    else:
        needed = None if gain.low is None else cases_to_clear(gain, [0], cases)
    return _contested(requirement, gain, _BY_DIRECTION[comparison.direction(name, level)], needed)


def judge(
    requirement: Requirement, evaluation: Evaluation, comparison: Comparison | None, level: Level
) -> Ruling:
    """`comparison` is that with the challenger which the requirement names, if any."""
    name = requirement.metric or "accuracy"
    if comparison:
        return _against_challenger(requirement, evaluation, comparison, name, level)
    if requirement.beats:
        return _against_baseline(requirement, evaluation, name, level)
    return bounded(requirement, _measured(evaluation, name, requirement.class_), evaluation.rows.evaluated)
