"""Is accuracy better than always answering the commonest class?"""

import numpy as np

from reportgen.compute.counts import CountTable
from reportgen.compute.paired import paired_effect, paired_gain
from reportgen.compute.tails import binomial_tail
from reportgen.compute.tally import Cells, Settings
from reportgen.report.evaluation import Baseline
from reportgen.report.metrics import Metric


def majority_baseline(table: CountTable, cells: Cells, settings: Settings) -> Baseline:
    if not table.cases:
        return Baseline(None, None, None, None, None, Metric(None, reason="no_cases"), 0, 0)
    # Commonest first. A tie goes to the negative class, or else to the one declared first.
    present = table.present
    ranked = present[np.lexsort((present == settings.positive, -table.support[present]))]
    wins, losses = table.correct - table.hits[ranked], (table.support - table.hits)[ranked]
    effects = np.full(len(ranked), paired_effect(cells, int(ranked[0])))
    if len(ranked) > 1:  # the runner-up stands for all the rarer classes
        effects[1:] = paired_effect(cells, int(ranked[1]))
    # The majority was picked from these data, so the model must beat every constant answer.
    counts = np.array([wins, losses]) / effects
    better, worse = binomial_tail(counts, counts[::-1])
    accuracy = int(table.support[ranked[0]]) / table.cases
    return Baseline(
        class_=settings.classes[ranked[0]],
        accuracy=accuracy,
        p_better=float(better.max()),
        p_worse=min(1.0, float(worse.min()) * len(ranked)),
        p_binomial=float(binomial_tail(table.correct, table.cases - table.correct, accuracy)),
        gain=paired_gain(int(wins[0]), int(losses[0]), table.cases, float(effects[0])),
        only_model_right=int(wins[0]),
        only_baseline_right=int(losses[0]),
    )
