"""A requirement is met on the whole evidence, and not only on the cases that could be evaluated."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from reportgen.checks.at_cut import figure_at_cut
from reportgen.checks.bounds import Ruling, as_bound, bounded, judge, light, measured, p_value
from reportgen.checks.derived import derived_figure
from reportgen.compute.compare.challengers import challenge
from reportgen.compute.compare.margins import paired_difference
from reportgen.compute.corrections import Checking, Correction, completed
from reportgen.compute.counts.costs import at_prevalence
from reportgen.compute.counts.evaluate import cells_of, evaluate_table
from reportgen.compute.inference.intervals import difference, widest
from reportgen.compute.reweighting import prevalence_weights, subset
from reportgen.compute.scores.estimates import Sample
from reportgen.compute.scores.score_metrics import ScoreMetrics
from reportgen.compute.tally import Floats, Ints, Rival, Settings, Tally
from reportgen.config.requirement import Requirement
from reportgen.metrics import FIGURES, METRICS
from reportgen.metrics.kinds import OfRisk
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import MOST_UNPLACED, Evaluation, Incomplete, cases_in, combined
from reportgen.report.judgements import Corrected, RequirementResult, Status, Withheld
from reportgen.report.parts import Comparison, Group
from reportgen.report.record import Metric

_GRAVITY: dict[Status, int] = {"not_met": 0, "inconclusive": 1, "met": 2}
_BY_BAYES = ("precision", "npv", "net_benefit")


class NeedsRowsError(Exception):
    """A correction needs scores, clusters or paired answers that the tally lacks."""


class _Members(NamedTuple):
    """The cells whose code is that of one group."""

    codes: Ints
    code: int


class _Judged(NamedTuple):
    outcome: Ruling
    corrected: Corrected | None = None
    withheld: Withheld | None = None

    def without_pass(self, reason: Withheld | None) -> "_Judged":
        return self if reason is None or self.outcome.status != "met" else self.undecided(reason)

    def undecided(self, reason: Withheld) -> "_Judged":
        return _Judged(self.outcome._replace(status="inconclusive"), self.corrected, reason)


class ToBeat(NamedTuple):
    """The figure of the dataset that a requirement names as its rival."""

    observed: Metric
    corrected: Metric | None  # with its incomplete cases put back as it answered them
    lacking: bool  # evidence that no correction can make up for


def figure_to_beat(
    requirement: Requirement, dataset: DatasetResult, tally: Tally, settings: Settings
) -> ToBeat:
    own = Requirement(metric=requirement.metric or "accuracy", min=0, among="answered")
    evidence, incomplete = _Evidence(own, dataset, tally, settings), combined([dataset.incomplete])
    judged = evidence.whole()
    # Their scores are not kept, and to count them as errors would make the rival easier to beat.
    unscored = (cases_in(incomplete.unscored) + cases_in(incomplete.unopposed)) * evidence.scored
    lacking = (
        judged.withheld == "never_checked"
        or unscored > MOST_UNPLACED * (dataset.rows.evaluated + incomplete.cases)
        or _lacking_in_all(dataset, tally) is not None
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
    evidence = _Evidence(requirement, dataset, tally, settings, to_beat and to_beat.observed)
    groups = evidence.groups(requirement.each) if requirement.each else {}
    deciding = min(groups, key=lambda group: _urgency(groups[group]), default=None)
    judged = evidence.whole() if deciding is None else groups[deciding]
    if tally:
        judged = judged.without_pass(_lacking_in_all(dataset, tally))
        if to_beat and judged.outcome.status != "inconclusive":
            again = replace(evidence, to_beat=to_beat.corrected).whole() if to_beat.corrected else judged
            if to_beat.lacking or again.outcome.status != judged.outcome.status:
                judged = judged.undecided("rival")
        if requirement.each and dataset.slice_summaries[requirement.each].unevaluated_groups:
            judged = judged.without_pass("unevaluated_groups")
        if requirement.metric == "jeffreys_p" and any(grade.pooled for grade in dataset.grades.values()):
            judged = judged.without_pass("small_groups")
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
        metric=evidence.metric,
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
        prevalence=settings.prevalence if evidence.in_use or evidence.metric == "jeffreys_p" else None,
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


def _urgency(judged: _Judged) -> tuple[int, bool, float]:
    return _GRAVITY[judged.outcome.status], judged.withheld is None, judged.outcome.margin


def _lacking_in_all(dataset: DatasetResult, tally: Tally) -> Withheld | None:
    if reason := _lacking(dataset, dataset):
        return reason
    if dataset.weighted and dataset.incomplete and tally.cells.weight is None:
        raise NeedsRowsError
    masses = combined([tally.incomplete_mass])
    lost = masses.unlabelled + masses.unplaced + masses.undated
    return "heavy_gaps" if lost > MOST_UNPLACED * (int(tally.cells.mass.sum()) + masses.cases) else None


def _lacking(dataset: DatasetResult, part: DatasetResult | Group) -> Withheld | None:
    """What no correction can make up for."""
    if dataset.source.uncovered:
        return "window"
    if (incomplete := part.incomplete) is None:
        return None
    if incomplete.much_is_unplaced(part.rows.evaluated):
        return "unplaced"
    # A case without a date is as likely as any other to lie outside the window.
    inside = dataset.rows.evaluated + combined([dataset.incomplete]).cases
    share_inside = inside / (inside + (dataset.rows.excluded or {}).get("outside_window", 0))
    much = incomplete.undated * share_inside > MOST_UNPLACED * (part.rows.evaluated + incomplete.cases)
    return "undated" if much else None


@dataclass
class _Evidence:
    """What one requirement is judged on."""

    requirement: Requirement
    dataset: DatasetResult
    tally: Tally | None
    settings: Settings
    to_beat: Metric | None = None

    @cached_property
    def metric(self) -> str:
        return self.requirement.metric or "accuracy"

    @cached_property
    def rival(self) -> str | None:
        return self.requirement.beats if self.requirement.beats in self.dataset.challengers else None

    @cached_property
    def paired(self) -> bool:
        """The report's own comparison with the challenger does not have this difference."""
        own = ("accuracy", "recall", "specificity", *(() if self.requirement.margin else ("auc",)))
        return bool(self.rival) and self.metric not in own

    @cached_property
    def scored(self) -> bool:
        cut, scores = self.requirement.at, self.dataset.scores
        if cut and cut.threshold:
            return bool(scores and scores.kind == "probability")
        return bool(cut) or FIGURES[self.metric].from_scores

    @cached_property
    def correctable(self) -> bool:
        """A case can be counted against it. No probability is the worst one for a figure of calibration."""
        figure = FIGURES[self.metric]
        return bool(self.requirement.at) or (
            self.metric in METRICS and not (figure.from_scores and figure.better == "neither")
        )

    def _is_reported(self, members: _Members | None) -> bool:
        """The report holds the very figure, which is then not worked out again."""
        formula = FIGURES[self.metric].formula
        if self.requirement.at or self.paired:
            return False
        if members is None and self.metric == "observed_expected":
            return True
        if members and isinstance(formula, OfRisk) and not formula.of_parts:
            return False
        return not self.in_use

    @cached_property
    def in_use(self) -> bool:
        class_mix = FIGURES[self.metric].class_mix or (self.requirement.at and self.requirement.at.flagged)
        return bool(self.tally and self.settings.prevalence and class_mix)

    def whole(self) -> _Judged:
        comparison = self.dataset.challengers[self.rival].comparison if self.rival else None
        return self._judged(self.dataset, comparison, self.dataset.incomplete, None)

    def groups(self, name: str) -> dict[str, _Judged]:
        groups, ungrouped = self.dataset.slices[name], self.dataset.slice_summaries[name].ungrouped
        if self.tally is None:
            return {
                label: _Judged(judge(self.requirement, group, None, self.settings.level))
                for label, group in groups.items()
            }
        grouping, judged = self.tally.slices[name], {}
        for code, (label, group) in enumerate(groups.items()):
            # A case whose group is unknown could be in any.
            incomplete = combined([group.incomplete, ungrouped])
            result = self._judged(group, None, incomplete, _Members(grouping.codes, code))
            judged[label] = result.without_pass(
                "small_groups" if group.pooled else _lacking(self.dataset, group)
            )
            if (
                group.pooled
                and (self.metric in METRICS or self.requirement.at)
                and self._fails_alone(grouping.large)
            ):
                judged[label] = _Judged(result.outcome._replace(status="not_met"))
        if self.metric == "impact_ratio" and any(each.withheld == "uncorrected" for each in judged.values()):
            # Every ratio rests on the highest group, and any could be that.
            return {label: each.undecided("uncorrected") for label, each in judged.items()}
        return judged

    def _fails_alone(self, large: Ints | None) -> bool:
        """A large group keeps its failure, whatever is pooled with it."""
        return large is not None and any(
            self._outcome(_Members(large, code), Incomplete(), Correction()).status == "not_met"
            for code in np.unique(large[large >= 0]).tolist()
        )

    def _judged(
        self,
        evaluation: Evaluation,
        comparison: Comparison | None,
        incomplete: Incomplete | None,
        members: _Members | None,
    ) -> _Judged:
        if self._is_reported(members):
            outcome = self._ruling(evaluation, comparison)
        else:
            outcome = self._outcome(members, Incomplete(), Correction())
        if self.tally is None or incomplete is None or self.metric == "coverage":
            return _Judged(outcome)
        correction, never_checked = self._correction(evaluation, incomplete)
        if never_checked:
            return _Judged(outcome).undecided(
                "uncorrected" if self.metric == "impact_ratio" else "never_checked"
            )
        added = correction.added(incomplete)
        if not (added or correction.unchecked):
            return _Judged(outcome)
        if not self.correctable or (members and self.dataset.weighted):
            either_way = correction.unchecked or not self.correctable
            return (_Judged.undecided if either_way else _Judged.without_pass)(
                _Judged(outcome), "uncorrected"
            )
        other = self._outcome(members, incomplete, correction)
        corrected = Corrected(other.observed, added, correction.unchecked)
        # Uneven checking errs both ways, so it can take back a failure as well as a pass.
        decided = outcome.status == "met" or (outcome.status == "not_met" and correction.unchecked)
        if decided and other.status != outcome.status:
            return _Judged(outcome._replace(status="inconclusive"), corrected, "corrected")
        return _Judged(outcome, corrected)

    def _ruling(self, evaluation: Evaluation, comparison: Comparison | None) -> Ruling:
        requirement, cases = self.requirement, evaluation.rows.evaluated
        if self.metric not in METRICS or self.metric == "observed_expected":
            return bounded(requirement, derived_figure(requirement, evaluation, self.dataset), cases)
        if self.to_beat:
            return self._bounded(measured(evaluation, self.metric, None))
        return judge(requirement, evaluation, comparison, self.settings.level)

    def _bounded(self, figure: Metric) -> Ruling:
        return bounded(
            as_bound(self.requirement), difference(figure, self.to_beat) if self.to_beat else figure, 0
        )

    def _correction(self, evaluation: Evaluation, incomplete: Incomplete) -> tuple[Correction, bool]:
        """And whether it cannot be made, since some answer was never checked."""
        settings, class_ = self.settings, self.requirement.class_
        checking = Checking.of(cells_of(evaluation.confusion, settings), incomplete, settings)
        # A share of the cases with one answer is the same however often that answer was checked.
        within_answer = self.metric == "precision" or (self.metric == "npv" and settings.positive is not None)
        is_uneven = self.dataset.uneven_truth or (incomplete.unchecked and checking.is_uneven(settings.level))
        if self.dataset.weighted and incomplete.unchecked:
            # Even counts can hide uneven weights. Unchecked cases with no weight are already stood for.
            masses = self._needed.incomplete_mass
            is_uneven = bool(checking.never_checked or (masses and cases_in(masses.unchecked)))
        unchecked = bool(incomplete.unchecked and (self.in_use or not within_answer) and is_uneven)
        correction = Correction(
            unanswered=self.requirement.among is None,
            unchecked=unchecked,
            scored=self.scored,
            class_=settings.positive if class_ is None else settings.classes.index(class_),
        )
        return correction, unchecked and bool(checking.never_checked)

    @cached_property
    def _needed(self) -> Tally:
        """The tally without what the requirement does not look at."""
        tally = self.tally
        assert tally is not None
        if (
            (self.scored and not tally.scores)
            or (self.rival and self.rival not in tally.challengers)
            or (self.dataset.clusters and tally.cells.cluster is None)
            or (self.dataset.weighted and tally.cells.weight is None)
        ):
            raise NeedsRowsError
        rivals = {
            name: Rival(rival.predicted, rival.scores if self.scored else None)
            for name, rival in tally.challengers.items()
            if name == self.rival
        }
        return Tally(
            tally.cells,
            tally.scores if self.scored else None,
            challengers=rivals,
            incomplete_mass=tally.incomplete_mass,
        )

    def _outcome(self, members: _Members | None, incomplete: Incomplete, correction: Correction) -> Ruling:
        tally = self._needed
        if members:
            tally = subset(tally, np.flatnonzero(members.codes == members.code))
        by_class = self._class_weights(correction) if self.in_use else None
        if self.in_use and by_class is None:
            return Ruling("inconclusive", Metric(None, reason="one_class"))
        # The whole dataset's figures are then those that the report shows for that prevalence.
        by_bayes = self.in_use and self.metric in _BY_BAYES and members is None and not self.rival
        tallies = completed(tally, incomplete, correction, self.settings).weighted(
            None if by_bayes else by_class
        )
        if self.scored and not (
            correction.unchecked
            and FIGURES[self.metric].high < inf
            and (FIGURES[self.metric].low > -inf or self.requirement.at)
        ):
            del tallies[1:]  # no threshold says what an error of a score is, and no loss bounds its size
        first, *others = outcomes = [self._judge(each, by_bayes=by_bayes) for each in tallies]
        status = first.status
        if self.requirement.basis == "interval" and any(other.status != status for other in others):
            status = "inconclusive"
        return Ruling(status, widest([each.observed for each in outcomes]), first.margin)

    def _class_weights(self, correction: Correction) -> Floats | None:
        """Those of the whole dataset, so that each group's prevalence moves in proportion."""
        assert self.tally is not None
        whole = completed(
            self.tally.counts_alone(), combined([self.dataset.incomplete]), correction, self.settings
        )
        return prevalence_weights(whole.masses(), self.settings)

    def _judge(self, tally: Tally, *, by_bayes: bool) -> Ruling:
        settings, requirement = self.settings, self.requirement
        if requirement.at:
            figure = figure_at_cut(requirement, tally, settings, settings.prevalence if by_bayes else None)
            return bounded(as_bound(requirement), figure, int(tally.cells.count.sum()))
        if self.paired:
            gain = paired_difference(self.metric, tally, tally.challengers[self.rival or ""], settings)
            return bounded(as_bound(requirement), gain, self.dataset.rows.evaluated)
        sample = Sample(tally.cells, settings)
        evaluation, of_scores = evaluate_table(sample.table), None
        if tally.scores:
            score_metrics = ScoreMetrics(tally.scores, tally.cells, settings)
            of_scores = score_metrics.measure(sample, paired=bool(self.rival))
            evaluation = score_metrics.added_to(evaluation, sample, of_scores)
        if by_bayes and (use := at_prevalence(evaluation, settings)):
            of_positive = requirement.class_ in (None, settings.classes[settings.positive or 0])
            return self._bounded(use.precision if (self.metric == "precision") == of_positive else use.npv)
        rivals = [challenge(rival, sample, of_scores, settings) for rival in tally.challengers.values()]
        return self._ruling(evaluation, rivals[0].comparison if rivals else None)
