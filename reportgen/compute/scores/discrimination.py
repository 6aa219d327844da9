"""AUC and average precision of one class against the rest, with each case's influence on them.

The influences on AUC are DeLong's placements. Cases at the same step of the ranking share theirs.
"""

from dataclasses import dataclass
from math import fsum, sqrt

import numpy as np

from reportgen.compute.scores.estimates import Estimate
from reportgen.compute.scores.ranking import Ranking, Steps
from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import Flags, Floats, Ints

AUC, AVERAGE_PRECISION = 0, 1
# The three kinds of case at a step: a positive, a negative tied with it, a negative just below.
_POSITIVE, _TIED, _BETWEEN = 0, 1, 2


@dataclass(frozen=True)
class Discrimination:
    estimates: list[Estimate]  # AUC and average precision, with the variances of independent cases
    # Only if asked for: the steps' scores, and the influences by measure, kind of case and step.
    scores: Floats
    influences: Floats

    def by_row(self, column: ScoreRows, positive_cells: Flags, *, auc_only: bool) -> Floats:
        """The influence of a case in each row, on AUC and on average precision."""
        table = self.influences.reshape(2, -1)[: 1 if auc_only else 2]
        result = np.empty((len(table), len(column.values)))
        for rows, cells in column.blocks():
            values = column.values[rows]
            order = _rough_order(values)  # rising keys are found several times faster
            step = np.empty_like(order)
            step[order] = self.scores.searchsorted(values[order])
            kind = (_BETWEEN - (self.scores[step] == values)) * ~positive_cells[cells]
            result[:, rows] = table.take(kind * len(self.scores) + step, axis=1)
        return result


def _rough_order(block: Floats) -> Ints:
    """Near scores come together. A sort with the row in their last bits is far quicker than `argsort`."""
    last_bits = (1 << len(block).bit_length()) - 1
    keys = block.astype(np.float64, copy=False).view(np.int64) & ~last_bits | np.arange(len(block))
    keys.sort()
    return keys & last_bits


def discriminate(ranking: Ranking, *, keep_influences: bool) -> Discrimination:
    """One pass over a ranking that has both sides."""
    positives, negatives = ranking.positives.cases, ranking.negatives.cases
    sums, moments, scores, tables = [], [], [], []
    carried = np.zeros((2, 1))
    for steps in ranking.steps():
        flagged = np.maximum(steps.tp + steps.fp, 1)
        precision = steps.tp / flagged
        # What one more positive adds to, and one more negative takes from, the precision of all steps below.
        rates = steps.positives / flagged
        lift, drag = running = carried + np.cumsum([rates - rates * precision, rates * precision], axis=1)
        terms = np.empty((2, 3, len(flagged)))
        terms[AUC, _POSITIVE] = 1 - (steps.fp - steps.tied / 2) / negatives
        terms[AUC, _TIED] = (steps.tp - steps.positives / 2) / positives
        terms[AUC, _BETWEEN] = steps.tp / positives
        terms[AVERAGE_PRECISION] = precision + lift, -drag, rates * precision - drag
        carried = running[:, -1:]
        figures = (terms[AUC, _POSITIVE], precision, *_slack(steps, ranking))
        sums.append([(figure * steps.positives).sum() for figure in figures])
        moments.append(_moments(terms, np.array([steps.positives, steps.tied, steps.between])))
        if keep_influences:
            scores.append(steps.score)
            tables.append(terms)
    auc, average, *slack = (fsum(parts) / positives for parts in zip(*sums, strict=True))

    centres = np.array([[auc] * 3, [average, 0, 0]])
    delong = [1 / sqrt(cases * max(cases - 1, 1)) for cases in (positives, negatives, negatives)]
    scales = np.array([delong, [1 / positives] * 3])
    squares = sum(spread + cases * (mean - centres) ** 2 for cases, mean, spread in moments)
    variances = (squares * scales**2).sum(axis=1).tolist()
    ties, below, above = slack or (0.0, 0.0, 0.0)
    estimates = [Estimate(auc, variances[0], (ties, ties)), Estimate(average, variances[1], (below, above))]
    if not keep_influences:
        return Discrimination(estimates, np.empty(0), np.empty(0))
    influences = np.concatenate(tables, axis=2)
    influences -= centres[..., None]
    influences *= scales[..., None]
    return Discrimination(estimates, np.concatenate(scores), influences)


def _moments(terms: Floats, cases: Floats) -> tuple[Floats, Floats, Floats]:
    """Cases, mean, and squares around that mean, which unlike plain squares keep their digits near 1."""
    total = cases.sum(axis=1)
    mean = np.einsum("mks,ks->mk", terms, cases) / np.maximum(total, 1)
    centred = terms - mean[..., None]
    return total, mean, np.einsum("mks,mks,ks->mk", centred, centred, cases)


def _slack(steps: Steps, ranking: Ranking) -> list[Floats]:
    """What the unknown order within a bin could do to a positive's placement, and to its precision."""
    if ranking.unmixed is None:
        return []
    precision = steps.tp / np.maximum(steps.tp + steps.fp, 1)
    alone = steps.tp - steps.positives + 1
    lowest, highest = alone / (alone + steps.fp), steps.tp / np.maximum(steps.tp + steps.fp - steps.tied, 1)
    reaches = steps.tied / (2 * ranking.negatives.cases), precision - lowest, highest - precision
    mixed = ~np.isin(steps.score, ranking.unmixed)
    return [reach * mixed for reach in reaches]
