"""The figure that a requirement is about: taken from the report, or worked out from the tally."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import NamedTuple, cast

import numpy as np

from reportgen.checks.bounds import Ruling, as_bound, bounded, judge, measured
from reportgen.compute.compare.challengers import challenge
from reportgen.compute.compare.groups import MIN_OF_GROUP
from reportgen.compute.compare.margins import paired_difference
from reportgen.compute.compare.slices import impact_ratio
from reportgen.compute.corrections import Correction, completed
from reportgen.compute.counts.costs import at_prevalence
from reportgen.compute.counts.evaluate import evaluate_table
from reportgen.compute.inference.intervals import difference, proportion, widest
from reportgen.compute.reweighting import prevalence_weights, subset
from reportgen.compute.scores.cuts import Cuttable, Held
from reportgen.compute.scores.estimates import Sample
from reportgen.compute.scores.score_metrics import ScoreMetrics
from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import Floats, Ints, Rival, Settings, Tally
from reportgen.compute.unanswered import coverage, coverage_in_use
from reportgen.compute.usefulness import net_benefits
from reportgen.config.requirement import Requirement
from reportgen.metrics import FIGURES, METRICS
from reportgen.metrics.kinds import OfRisk
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import Evaluation, Incomplete, combined
from reportgen.report.parts import Comparison, Group
from reportgen.report.record import Metric

_BY_BAYES = ("precision", "npv", "net_benefit")


class NeedsRowsError(Exception):
    """A correction needs scores, clusters or paired answers that the tally lacks."""


class Members(NamedTuple):
    """The cells whose code is that of one group."""

    codes: Ints
    code: int


@dataclass
class Measurement:
    requirement: Requirement
    dataset: DatasetResult
    tally: Tally | None
    settings: Settings
    to_beat: Metric | None = None

    @cached_property
    def metric(self) -> str:
        return self.requirement.metric_name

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

    @cached_property
    def in_use(self) -> bool:
        class_mix = FIGURES[self.metric].class_mix or (self.requirement.at and self.requirement.at.flagged)
        return bool(self.tally and self.settings.prevalence and class_mix)

    def is_reported(self, members: Members | None) -> bool:
        """The report holds the very figure, which is then not worked out again."""
        formula = FIGURES[self.metric].formula
        if self.requirement.at or self.paired:
            return False
        if members is None and self.metric == "observed_expected":
            return True
        if members and isinstance(formula, OfRisk) and not formula.of_parts:
            return False
        return not self.in_use

    def as_reported(self, evaluation: Evaluation, comparison: Comparison | None) -> Ruling:
        requirement, cases = self.requirement, evaluation.rows.evaluated
        if self.metric not in METRICS or self.metric == "observed_expected":
            return bounded(requirement, _derived_figure(requirement, evaluation, self.dataset), cases)
        if self.to_beat:
            return self._bounded(measured(evaluation, self.metric, None))
        return judge(requirement, evaluation, comparison, self.settings.level)

    def _bounded(self, figure: Metric) -> Ruling:
        return bounded(
            as_bound(self.requirement), difference(figure, self.to_beat) if self.to_beat else figure, 0
        )

    @cached_property
    def needed(self) -> Tally:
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

    def worked_out(self, members: Members | None, incomplete: Incomplete, correction: Correction) -> Ruling:
        if members and self.metric == "impact_ratio":
            return bounded(self.requirement, self._ratios_in_use[members.code], 0)
        tally = self._of_members(members)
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

    def coverage(self, members: Members | None, incomplete: Incomplete) -> Ruling:
        """Of a group, only if there are no sampling weights."""
        tally = self._of_members(members)
        known = tally.cells, incomplete, tally.incomplete_mass
        if not self.in_use:
            figure = coverage(*known, self.settings)
        elif (by_class := self._class_weights(Correction(unanswered=True))) is None:
            figure = Metric(None, reason="one_class")
        else:
            figure = coverage_in_use(*known, by_class, self.settings)
        return bounded(self.requirement, figure, 0)

    def _of_members(self, members: Members | None) -> Tally:
        return subset(self.needed, np.flatnonzero(members.codes == members.code)) if members else self.needed

    @cached_property
    def _ratios_in_use(self) -> list[Metric]:
        """By group: its impact ratio, from the selection rates at the declared prevalence."""
        assert self.tally is not None and self.requirement.each is not None
        codes, groups = (
            self.tally.slices[self.requirement.each].codes,
            self.dataset.slices[self.requirement.each],
        )
        of_rates = replace(self, requirement=self.requirement.model_copy(update={"metric": "selection_rate"}))
        rates = [
            of_rates.worked_out(Members(codes, code), Incomplete(), Correction()).observed
            for code in range(len(groups))
        ]
        large = (
            rate
            for rate, group in zip(rates, groups.values(), strict=True)
            if group.rows.evaluated >= MIN_OF_GROUP
        )
        top = max(large, key=lambda rate: rate.value or 0, default=None)
        ratios = [impact_ratio(rate, top) for rate in rates]
        return [_against_any(ratio, ratios) or Metric(None, reason="no_cases") for ratio in ratios]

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
            figure = _figure_at_cut(requirement, tally, settings, settings.prevalence if by_bayes else None)
            return bounded(as_bound(requirement), figure, int(tally.cells.count.sum()))
        if self.paired:
            gain = paired_difference(self.metric, tally, tally.challengers[self.rival or ""], settings)
            return bounded(as_bound(requirement), gain, self.dataset.rows.evaluated)
        sample = Sample(tally.cells, settings)
        if self.metric == "selection_rate":
            selected = sample.table.rate(sample.table.predicted == settings.favourable)
            return self._bounded(proportion(selected, settings))
        evaluation, of_scores = evaluate_table(sample.table), None
        if tally.scores:
            score_metrics = ScoreMetrics(tally.scores, tally.cells, settings)
            of_scores = score_metrics.measure(sample, paired=bool(self.rival))
            evaluation = score_metrics.added_to(evaluation, sample, of_scores)
        if by_bayes and (use := at_prevalence(evaluation, settings)):
            of_positive = requirement.class_ in (None, settings.classes[settings.positive or 0])
            return self._bounded(use.precision if (self.metric == "precision") == of_positive else use.npv)
        rivals = [challenge(rival, sample, of_scores, settings) for rival in tally.challengers.values()]
        return self.as_reported(evaluation, rivals[0].comparison if rivals else None)


def _derived_figure(requirement: Requirement, part: Evaluation, dataset: DatasetResult) -> Metric:
    name = requirement.metric or ""
    calibration = dataset.scores.calibration if dataset.scores else None
    found = part.metrics.get(name)
    if name == "cost" and dataset.costs:
        found = dataset.costs.model
    elif name == "observed_expected" and calibration and part is dataset:
        found = calibration.observed_over_expected_in_use or calibration.observed_over_expected or found
    elif requirement.slice:
        found = next((drift.psi for drift in dataset.stability if drift.slice == requirement.slice), None)
    elif isinstance(part, Group) and name == "selection_rate":
        found = part.selection_rate
    elif isinstance(part, Group) and name == "impact_ratio":
        groups = dataset.slices[requirement.each or ""].values()
        found = _against_any(part.impact_ratio, (group.impact_ratio for group in groups))
    return found or Metric(None, reason="no_cases")


def _against_any(ratio: Metric | None, ratios: Iterable[Metric | None]) -> Metric | None:
    """The reference of an impact ratio was picked as the highest. In truth another group may be higher."""
    if not (ratio and ratio.value == 1 and ratio.low is None):
        return ratio
    return Metric(1.0, 1 / max([1.0, *(each.high for each in ratios if each and each.high)]), 1.0)


def _figure_at_cut(
    requirement: Requirement, tally: Tally, settings: Settings, prevalence: float | None
) -> Metric:
    """For beating the baseline, the gain over it."""
    assert requirement.at is not None and settings.positive is not None
    ((held, share),) = requirement.at.given.items()
    sample = Sample(tally.cells, settings)
    if not sample.support.all():
        return Metric(None, reason="one_class" if sample.cases else "no_cases")
    column = tally.scores and ScoreRows.of(tally.scores.columns[settings.positive])
    is_ranked = column and (held != "threshold" or column.binned)
    cuttable = Cuttable.of(column, sample, settings.positive) if column and is_ranked else None
    if cuttable and held != "threshold":
        return cuttable.best_while(cast(Held, held), share)
    slack = cuttable.ranking.largest_bin if cuttable else 0
    (point,) = net_benefits(sample, tally.scores, [share], prevalence, slack)
    return point.gain if requirement.beats else point.model
