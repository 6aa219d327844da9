"""Is accuracy better than always answering the commonest class?"""

import numpy as np

from reportgen.compute.arrays import run_starts
from reportgen.compute.counts.count_table import CountTable
from reportgen.compute.counts.paired import paired_gain
from reportgen.compute.inference.tails import binomial_tails
from reportgen.compute.tally import Floats, Ints
from reportgen.report.evaluation import Baseline
from reportgen.report.record import Metric


def _effect(table: CountTable, answer: int) -> float:
    return table.mean_effect((table.predicted == table.actual).astype(float) - (table.actual == answer))


def _hardest(wins: Floats, losses: Floats) -> list[tuple[float, float]]:
    """Without the answers that are easier to beat than another on both counts: they decide neither tail."""
    order = np.lexsort((-losses, wins))
    records = order[run_starts(np.maximum.accumulate(losses[order]))]
    return list(zip(wins[records].tolist(), losses[records].tolist(), strict=True))


def _contenders(table: CountTable, ranked: Ints) -> int:
    """How many classes could be the commonest: the first, and those that it does not clearly lead."""
    if len(ranked) < 2:
        return 1
    effect = table.mean_effect((table.actual == ranked[0]).astype(float) - (table.actual == ranked[1]))
    sizes = table.support[ranked] / effect
    z = table.settings.level.z_of(len(ranked) - 1)
    return int(np.count_nonzero(sizes[0] - sizes <= z * np.sqrt(sizes[0] + sizes)))


def majority_baseline(table: CountTable) -> Baseline:
    settings = table.settings
    if not table.total:
        return Baseline(None, None, None, None, None, Metric(None, reason="no_cases"), 0, 0)
    # Commonest first. A tie goes to the negative class, or else to the one declared first.
    present = table.present
    ranked = present[np.lexsort((present == settings.positive, -table.support[present]))]
    wins, losses = table.correct - table.hits[ranked], (table.support - table.hits)[ranked]
    effects = np.full(len(ranked), _effect(table, ranked[0]))
    if len(ranked) > 1:  # the runner-up stands for all the rarer classes
        effects[1:] = _effect(table, ranked[1])
    # The majority was picked from these data, so the model must beat every constant answer.
    better, worse = zip(
        *(binomial_tails(*counts) for counts in _hardest(wins / effects, losses / effects)), strict=True
    )
    accuracy = int(table.support[ranked[0]]) / table.total
    right, common = table.actual == table.predicted, table.actual == ranked[0]
    shrink = 1 if table.cells.weight is None else table.rate(right).effect
    return Baseline(
        class_=settings.classes[ranked[0]],
        accuracy=accuracy,
        p_better=max(better),
        p_worse=min(1.0, min(worse) * len(ranked)),
        p_binomial=binomial_tails(table.correct / shrink, (table.total - table.correct) / shrink, accuracy)[
            0
        ],
        gain=paired_gain(
            int(wins[0]),
            int(losses[0]),
            table.total,
            float(effects[0]),
            settings.level,
            _contenders(table, ranked),
        ),
        only_model_right=int(table.count[right & ~common].sum()),
        only_baseline_right=int(table.count[common & ~right].sum()),
    )
