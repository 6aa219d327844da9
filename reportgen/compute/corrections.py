"""The figures on the whole evidence: with the incomplete cases, and at the prevalence in use."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from reportgen.compute.arrays import sum_by
from reportgen.compute.counts.evaluate import cells_of, evaluate
from reportgen.compute.inference.intervals import widest
from reportgen.compute.inference.tails import fisher_tails
from reportgen.compute.reweighting import reweighted, with_cases
from reportgen.compute.tally import Cells, Floats, Ints, Settings, Tally
from reportgen.report.dataset_result import UnevenTruth
from reportgen.report.evaluation import Incomplete, added_up, cases_in
from reportgen.report.record import Level

_HEAVY = 1.5  # times the lightest case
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
        checked = sum_by(cells.predicted, cells.count, size) + sum_by(others.predicted, others.count, size)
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
        return np.bincount(cells.actual, self.weights * cells.count, len(self.by_answer)).astype(float)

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
        if len(index := np.flatnonzero(heavy > _HEAVY * weights.min())):
            # Wilson's limit allows z² errors where none was seen, and one of this weight gives the same.
            share = self.z**2 / (1 + self.z**2 / 2 + self.z * sqrt(1 + self.z**2 / 4))
            doubting, _ = with_cases(self.tally, unseen.take(index))
            tallies.append(reweighted(doubting, np.append(weights, heavy[index] * share)))
        return tallies

    def _unseen_errors(self) -> Cells:
        """One case, with the heaviest wrong answer, of up to two classes that were never missed."""
        cells, size = self.tally.cells, len(self.by_answer)
        missed = sum_by(cells.actual, cells.count * (cells.actual != cells.predicted), size)
        flawless = np.flatnonzero((sum_by(cells.actual, cells.count, size) > 0) & (missed == 0))
        actual = flawless[np.argsort(flawless != self.class_, kind="stable")][:2]
        heaviest, second = np.argsort(-self.by_answer, kind="stable")[:2]
        return Cells(actual, np.where(actual == heaviest, second, heaviest), np.ones_like(actual))


def completed(tally: Tally, incomplete: Incomplete, correction: Correction, settings: Settings) -> Completed:
    checking = Checking.of(tally.cells, incomplete, settings)
    by_answer, unanswered_weight = np.ones(len(settings.classes)), 1.0
    if correction.unchecked:
        by_answer += checking.unchecked / np.maximum(checking.checked, 1)
        unanswered_weight += incomplete.unlabelled / max(sum(incomplete.unanswered.values()), 1)

    def wrong(actual: Ints) -> Ints:
        """The answer that harms most: the class in question, or else the one that is given least."""
        first, second = sorted(range(len(by_answer)), key=lambda at: (at != correction.class_, given[at]))[:2]
        return np.where(actual == first, second, first)

    given, weights = checking.checked, by_answer[tally.cells.predicted]
    additions = []
    if answered := correction.answered(incomplete):
        known = cells_of(answered, settings)
        answers = wrong(known.actual) if correction.scored else known.predicted
        additions.append((Cells(known.actual, answers, known.count), by_answer[known.predicted]))
    if correction.unanswered and incomplete.unanswered:
        lacking = cells_of({name: {name: cases} for name, cases in incomplete.unanswered.items()}, settings)
        heavy = np.full(len(lacking.count), unanswered_weight)
        additions.append((Cells(lacking.actual, wrong(lacking.actual), lacking.count), heavy))
    for cells, heavy in additions:
        tally, origins = with_cases(tally, cells)
        weights = np.append(weights, heavy[origins])
    return Completed(tally, weights, by_answer, correction.class_, settings.level.z)


def uneven_truth(tally: Tally, settings: Settings) -> UnevenTruth | None:
    if tally.incomplete is None or not tally.incomplete.unchecked:
        return None
    checking = Checking.of(tally.cells, tally.incomplete, settings)
    if not checking.is_uneven(settings.level):
        return None
    if checking.never_checked:
        return UnevenTruth([settings.classes[at] for at in checking.never_checked], {})
    whole = completed(Tally(tally.cells), tally.incomplete, Correction(unchecked=True), settings)
    results = [evaluate(each.cells, settings).metrics for each in whole.weighted()]
    return UnevenTruth(
        [], {name: widest([each[name] for each in results]) for name in _MAIN if name in results[0]}
    )
