"""The cases in tenths by score: how many of the events the riskiest hold."""

import numpy as np

from reportgen.compute.scores.bands import MIN_BAND, tenths
from reportgen.compute.scores.calibration import Reliability, amounts
from reportgen.compute.scores.cuts import Cuttable
from reportgen.compute.scores.logistic import expit
from reportgen.compute.tally import Floats, Scored
from reportgen.report.scores import Tenth


def gains(cuttable: Cuttable, scored: Scored) -> list[Tenth]:
    """The riskiest first. Too few cases, or scores that are all alike, give none."""
    sample, key, ranking = cuttable.sample, cuttable.positive, cuttable.ranking
    sides, count = (ranking.positives, ranking.negatives), int(sample.cells.count.sum())
    if count < 10 * MIN_BAND or not len(edges := tenths(sides, sample.cases / count)):
        return []
    bands, scale = cuttable.bands(edges), sample.cells.scale
    masses = bands.masses(key)
    events, cases = masses[0], masses.sum(0)
    rates = Reliability(masses, masses, bands.effects(key, sample.level), 1, scale).rates(
        sample.table.settings, 1
    )
    stated = np.asarray if cuttable.column.sort_keys is None else _probabilities
    lowest = stated(np.array([min(side.values[0] for side in sides), *edges])).tolist()
    highest = stated(np.array([ranking.highest_below(edge) for edge in (*edges.tolist(), np.inf)])).tolist()
    predicted = [None] * len(cases)
    if scored.kind == "probability":
        predicted = (np.add(*(side.totals_between(edges, stated) for side in sides)) / cases).tolist()
    flagged, found = ((line[::-1].cumsum() / line.sum())[::-1].tolist() for line in (cases, events))
    rows = map(
        Tenth,
        [
            (0 - high, 0 - low) if scored.falling else (low, high)
            for low, high in zip(lowest, highest, strict=True)
        ],
        amounts(cases, scale),
        amounts(events, scale),
        rates,
        predicted,
        (events / cases * (cases.sum() / events.sum())).tolist(),
        flagged,
        found,
    )
    return list(rows)[::-1]


def _probabilities(sort_keys: Floats) -> Floats:
    return np.where((sort_keys >= 0) & (sort_keys <= 1), sort_keys, expit(sort_keys))
