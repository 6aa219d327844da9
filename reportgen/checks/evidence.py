"""A pass must hold on the whole evidence, and not only on the cases that could be evaluated."""

from typing import NamedTuple

import numpy as np

from reportgen.checks.bounds import Ruling, judge
from reportgen.checks.measurement import Measurement, Members, NeedsRowsError
from reportgen.compute.corrections import Checking, Correction
from reportgen.compute.counts.evaluate import cells_of
from reportgen.compute.tally import Ints, Tally
from reportgen.metrics import METRICS
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import MOST_UNPLACED, Evaluation, Incomplete, cases_in, combined
from reportgen.report.judgements import Corrected, Withheld
from reportgen.report.parts import Comparison, Group


class Judged(NamedTuple):
    outcome: Ruling
    corrected: Corrected | None = None
    withheld: Withheld | None = None

    def without_pass(self, reason: Withheld | None) -> "Judged":
        return self if reason is None or self.outcome.status != "met" else self.undecided(reason)

    def undecided(self, reason: Withheld) -> "Judged":
        return Judged(self.outcome._replace(status="inconclusive"), self.corrected, reason)


def of_whole(own: Measurement) -> Judged:
    if own.metric == "coverage":
        return _answering(own, own.dataset, None, Incomplete())
    comparison = own.dataset.challengers[own.rival].comparison if own.rival else None
    return _judged(own, own.dataset, comparison, own.dataset.incomplete, None)


def of_groups(own: Measurement, name: str) -> dict[str, Judged]:
    groups, ungrouped = own.dataset.slices[name], own.dataset.slice_summaries[name].ungrouped
    if own.tally is None:
        return {
            label: Judged(judge(own.requirement, group, None, own.settings.level))
            for label, group in groups.items()
        }
    grouping, judged = own.tally.slices[name], {}
    for code, (label, group) in enumerate(groups.items()):
        # A case whose group is unknown could be in any.
        members = Members(grouping.codes, code)
        if own.metric == "coverage":
            result = _answering(own, group, members, combined([ungrouped]))
        else:
            result = _judged(own, group, None, combined([group.incomplete, ungrouped]), members)
        judged[label] = result.without_pass("small_groups" if group.pooled else _lacking(own.dataset, group))
        if (
            group.pooled
            and (own.metric in METRICS or own.requirement.at)
            and _fails_alone(own, grouping.large)
        ):
            judged[label] = Judged(result.outcome._replace(status="not_met"))
    if own.metric == "impact_ratio" and any(each.withheld == "uncorrected" for each in judged.values()):
        # Every ratio rests on the highest group, and any could be that.
        return {label: each.undecided("uncorrected") for label, each in judged.items()}
    return judged


def _fails_alone(own: Measurement, large: Ints | None) -> bool:
    """A large group keeps its failure, whatever is pooled with it."""
    return large is not None and any(
        own.worked_out(Members(large, code), Incomplete(), Correction()).status == "not_met"
        for code in np.unique(large[large >= 0]).tolist()
    )


def _answering(
    own: Measurement, part: DatasetResult | Group, members: Members | None, ungrouped: Incomplete
) -> Judged:
    """Coverage, which has the part's own incomplete cases in it already."""
    known = combined([part.incomplete])
    outcome = own.coverage(members, known) if own.in_use else own.as_reported(part, None)
    declined = Incomplete(ungrouped.unanswered, unlabelled=ungrouped.unlabelled)
    if not declined.cases:
        return Judged(outcome)
    other = own.coverage(members, combined([known, declined]))
    judged = Judged(outcome, Corrected(other.observed, declined.cases, False))
    return judged.without_pass(None if other.status == "met" else "corrected")


def _judged(
    own: Measurement,
    evaluation: Evaluation,
    comparison: Comparison | None,
    incomplete: Incomplete | None,
    members: Members | None,
) -> Judged:
    if own.is_reported(members):
        outcome = own.as_reported(evaluation, comparison)
    else:
        outcome = own.worked_out(members, Incomplete(), Correction())
    if own.tally is None or incomplete is None:
        return Judged(outcome)
    correction, never_checked = _correction(own, evaluation, incomplete)
    if never_checked:
        return Judged(outcome).undecided("uncorrected" if own.metric == "impact_ratio" else "never_checked")
    added = correction.added(incomplete)
    if not (added or correction.unchecked):
        return Judged(outcome)
    if not own.correctable or (members and own.dataset.weighted):
        either_way = correction.unchecked or not own.correctable
        return (Judged.undecided if either_way else Judged.without_pass)(Judged(outcome), "uncorrected")
    other = own.worked_out(members, incomplete, correction)
    corrected = Corrected(other.observed, added, correction.unchecked)
    # Uneven checking errs both ways, so it can take back a failure as well as a pass.
    decided = outcome.status == "met" or (outcome.status == "not_met" and correction.unchecked)
    if decided and other.status != outcome.status:
        return Judged(outcome._replace(status="inconclusive"), corrected, "corrected")
    return Judged(outcome, corrected)


def _correction(own: Measurement, evaluation: Evaluation, incomplete: Incomplete) -> tuple[Correction, bool]:
    """And whether it cannot be made, since some answer was never checked."""
    settings, class_ = own.settings, own.requirement.class_
    checking = Checking.of(cells_of(evaluation.confusion, settings), incomplete, settings)
    # A share of the cases with one answer is the same however often that answer was checked.
    within_answer = own.metric == "precision" or (own.metric == "npv" and settings.positive is not None)
    is_uneven = own.dataset.uneven_truth or (incomplete.unchecked and checking.is_uneven(settings.level))
    if own.dataset.weighted and incomplete.unchecked:
        # Even counts can hide uneven weights. Unchecked cases with no weight are already stood for.
        masses = own.needed.incomplete_mass
        is_uneven = bool(checking.never_checked or (masses and cases_in(masses.unchecked)))
    unchecked = bool(incomplete.unchecked and (own.in_use or not within_answer) and is_uneven)
    correction = Correction(
        unanswered=own.requirement.among is None,
        unchecked=unchecked,
        scored=own.scored,
        class_=settings.positive if class_ is None else settings.classes.index(class_),
    )
    return correction, unchecked and bool(checking.never_checked)


def lacking_in_all(dataset: DatasetResult, tally: Tally) -> Withheld | None:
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
    if dataset.source.truth_follows_score:
        return "by_score"
    # A case without a date is as likely as any other to lie outside the window.
    inside = dataset.rows.evaluated + combined([dataset.incomplete]).cases
    share_inside = inside / (inside + (dataset.rows.excluded or {}).get("outside_window", 0))
    much = incomplete.undated * share_inside > MOST_UNPLACED * (part.rows.evaluated + incomplete.cases)
    return "undated" if much else None
