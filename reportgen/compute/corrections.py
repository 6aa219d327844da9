"""The figures on the whole evidence: with the incomplete cases, and at the prevalence in use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.compute.arrays import sum_by
from reportgen.compute.counts.evaluate import cells_of, evaluate
from reportgen.compute.counts.sampled import HEAVY, allowance, usual_weights
from reportgen.compute.inference.intervals import widest
from reportgen.compute.inference.tails import fisher_tails
from reportgen.compute.reweighting import reweighted, with_cases
from reportgen.compute.tally import Cells, Floats, Ints, Settings, Tally
from reportgen.report.dataset_result import UnevenTruth
from reportgen.report.evaluation import Incomplete, added_up, cases_in
from reportgen.report.record import Level

_MAIN = ("recall", "specificity", "accuracy", "balanced_accuracy")


@dataclass(frozen=True)
class Checking:
    """By answer, the cases that have a truth and those that lack one."""

    checked: Ints
    unchecked: Ints

    @classmethod
    def of(cls, cells: Cells, incomplete: Incomplete, settings: Settings) -> "Checking":
        size, others = (
            len(settings.classes),
            cells_of(added_up([incomplete.unscored, incomplete.unopposed]), settings),
        )
        checked = sum_by(cells.predicted, cells.mass, size) + sum_by(others.predicted, others.count, size)
        return cls(checked, np.array([incomplete.unchecked.get(name, 0) for name in settings.classes]))

    @property
    def never_checked(self) -> list[int]:
        return np.flatnonzero((self.checked == 0) & (self.unchecked > 0)).tolist()

    def is_uneven(self, level: Level) -> bool:
        """Fisher's test of each answer against the others, after Bonferroni's correction."""
        checked, unchecked = int(self.checked.sum()), int(self.unchecked.sum())
        given = [
            pair for pair in zip(self.checked.tolist(), self.unchecked.tolist(), strict=True) if sum(pair)
        ]
        tested = given if len(given) > 2 else given[:1]
        return any(
            min(fisher_tails(has, lacks, checked - has, unchecked - lacks)) * len(tested) <= level.tail
            for has, lacks in tested
        )


@dataclass(frozen=True)
class Correction:
    """What to allow for, besides the cases that the model did answer, which are always put back."""

    unanswered: bool = False  # put them back as errors
    unchecked: bool = False  # weight the checked cases up within each answer (Begg and Greenes)
    scored: bool = False  # the metric needs scores, which no case that is put back has
    class_: int | None = None  # the class in question, which the added errors go against

    def answered(self, incomplete: Incomplete) -> dict[str, dict[str, int]]:
        lacks_answer = self.scored and not self.unanswered
        return added_up([incomplete.unopposed, {} if lacks_answer else incomplete.unscored])

    def added(self, incomplete: Incomplete) -> int:
        return self.unanswered * cases_in(incomplete.unanswered) + cases_in(self.answered(incomplete))


@dataclass(frozen=True)
class Completed:
    """A tally with the cases put back, and the weights that it has still to be given."""

    tally: Tally
    weights: Floats  # by cell
    by_answer: Floats
    class_: int | None
    z: float

    def masses(self) -> Floats:
        """By class."""
        cells = self.tally.cells
        return np.bincount(cells.actual, self.weights * cells.mass, len(self.by_answer)).astype(float)

    def weighted(self, by_class: Floats | None = None) -> list[Tally]:
        """The tally for the estimates; then, if a kind of error was not seen, one that allows for it.

        Where a case stands for many, seeing no error says little, and no variance shows that.
        """
        if by_class is None and (self.weights == 1).all():
            return [self.tally]
        by_class = np.ones_like(self.by_answer) if by_class is None else by_class
        weights = self.weights * by_class[self.tally.cells.actual]
        tallies = [reweighted(self.tally, weights)]
        unseen = self._unseen_errors()
        heavy = by_class[unseen.actual] * self.by_answer[unseen.predicted]
        if len(index := np.flatnonzero(heavy > HEAVY * weights.min())):
            doubting, _ = with_cases(self.tally, unseen.take(index))
            tallies.append(reweighted(doubting, np.append(weights, heavy[index] * allowance(self.z))))
        return tallies

    def _unseen_errors(self) -> Cells:
        """One case, with the heaviest wrong answer, of up to two classes that were never missed."""
        cells, size = self.tally.cells, len(self.by_answer)
        missed = sum_by(cells.actual, cells.count * (cells.actual != cells.predicted), size)
        flawless = np.flatnonzero((sum_by(cells.actual, cells.count, size) > 0) & (missed == 0))
        actual = flawless[np.argsort(flawless != self.class_, kind="stable")][:2]
        heaviest, second = np.argsort(-self.by_answer, kind="stable")[:2]
        answers, weight = np.where(actual == heaviest, second, heaviest), None
        if cells.weight is not None:
            by_truth, by_answer = (
                usual_weights(cells, side, size) for side in (cells.actual, cells.predicted)
            )
            weight = np.maximum(by_truth[actual], by_answer[answers]).astype(np.int64)
        return Cells(actual, answers, np.ones_like(actual), None, weight)


def completed(tally: Tally, incomplete: Incomplete, correction: Correction, settings: Settings) -> Completed:
    """With sampling weights, `incomplete` is empty or all that the tally has."""
    masses = tally.incomplete_mass if tally.incomplete_mass and incomplete.cases else incomplete
    checking = Checking.of(tally.cells, masses, settings)

    def cells_with_mass(table: Callable[[Incomplete], Mapping[str, Mapping[str, int]]]) -> Cells:
        weight = None if masses is incomplete else np.maximum(cells_of(table(masses), settings).count, 1)
        return replace(cells_of(table(incomplete), settings), weight=weight)

    by_answer, unanswered_weight = np.ones(len(settings.classes)), 1.0
    if correction.unchecked:
        by_answer += checking.unchecked / np.maximum(checking.checked, 1)
        unanswered_weight += masses.unlabelled / max(sum(masses.unanswered.values()), 1)

    def wrong(actual: Ints) -> Ints:
        """The worst answer: the class in question, the furthest grade, or the one that is given least."""
        if settings.ordered and correction.class_ is None:
            return np.where(2 * actual < len(by_answer) - 1, len(by_answer) - 1, 0)
        first, second = sorted(range(len(by_answer)), key=lambda at: (at != correction.class_, given[at]))[:2]
        return np.where(actual == first, second, first)

    given, weights = checking.checked, by_answer[tally.cells.predicted]
    additions = []
    if correction.answered(incomplete):
        known = cells_with_mass(correction.answered)
        answers = wrong(known.actual) if correction.scored else known.predicted
        additions.append((replace(known, predicted=answers), by_answer[known.predicted]))
    if correction.unanswered and incomplete.unanswered:
        lacking = cells_with_mass(
            lambda each: {name: {name: cases} for name, cases in each.unanswered.items()}
        )
        heavy = np.full(len(lacking.count), unanswered_weight)
        additions.append((replace(lacking, predicted=wrong(lacking.actual)), heavy))
    for cells, heavy in additions:
        tally, origins = with_cases(tally, cells)
        weights = np.append(weights, heavy[origins])
    return Completed(tally, weights, by_answer, correction.class_, settings.level.z)


def uneven_truth(tally: Tally, settings: Settings) -> UnevenTruth | None:
    if tally.incomplete is None or not tally.incomplete.unchecked:
        return None
    checking = Checking.of(replace(tally.cells, weight=None), tally.incomplete, settings)
    if not checking.is_uneven(settings.level):
        return None
    if checking.never_checked:
        return UnevenTruth([settings.classes[at] for at in checking.never_checked], {})
    if tally.incomplete_mass and not cases_in(tally.incomplete_mass.unchecked):
        return None  # the weights of the checked cases already stand for them
    whole = completed(tally.counts_alone(), tally.incomplete, Correction(unchecked=True), settings)
    results = [evaluate(each.cells, settings).metrics for each in whole.weighted()]
    return UnevenTruth(
        [], {name: widest([each[name] for each in results]) for name in _MAIN if name in results[0]}
    )
