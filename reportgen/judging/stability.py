"""Judges the population stability index of each distribution that a requirement is about."""

from collections import Counter

import numpy as np

from reportgen.compute.compare.stability import Key, KnownPart, Reference
from reportgen.compute.distribution import Distribution, stability_index, stability_terms, with_unknown_in
from reportgen.config.requirement import Requirement
from reportgen.judging.bounds import Ruling, bounded
from reportgen.judging.datasets import Basis
from reportgen.judging.worst_case import UNANSWERED, Outcome, held_to
from reportgen.report.judgements import Gap
from reportgen.report.record import Level, Metric


def of_distributions(
    requirement: Requirement, outputs: list[str], basis: Basis, reference: Reference, assumed: set[Gap]
) -> dict[Key, Outcome]:
    """Without `of`, the grades and the scores must both hold. The answers stand in only if there are neither.

    `outputs` are those that both datasets have. The reference's gaps in `assumed` are left out.
    """
    keys: list[Key] = [("slice", requirement.slice)]
    if not requirement.slice:
        named: list[Key] = [("grades", None), ("scores", None)]
        keys = [key for key in named if key[0] in outputs and requirement.of in (None, key[0])] or [
            ("answers", None)
        ]
    return {key: _of_one(requirement, key, basis, reference, assumed) for key in keys}


def _of_one(
    requirement: Requirement, key: Key, basis: Basis, reference: Reference, assumed: set[Gap]
) -> Outcome:
    before, after = reference.known.get(key), reference.known_part(basis.tally, key)
    if before is None or after is None or before.spread is None or after.spread is None:
        return Outcome(
            Ruling("inconclusive", Metric(None, reason="ungraded" if key[0] == "grades" else "no_cases"))
        )
    level, spreads = basis.settings.level, _on_the_same_bins(before, after)
    stored = next((drift.psi for drift in basis.result.stability if (drift.of, drift.slice) == key), None)
    has_unnamed = any(part.unknown.keys() & {"grade", "group"} for part in (before, after))
    figure = (
        stored
        if stored and basis.is_reported and not has_unnamed
        else stability_index(spreads[0], spreads[1], level)[0]
    )

    ignored: set[Gap] = set(UNANSWERED) if requirement.is_among("answered") else set()
    sides = (before, ignored | assumed), (after, ignored | ({"group"} if basis.random_groups else set()))
    unknown = [
        {gap: each for gap, each in part.unknown.items() if gap not in left_out} for part, left_out in sides
    ]
    lacking = sum(
        (Counter({gap: cases for gap, (cases, _) in each.items()}) for each in unknown), Counter[Gap]()
    )
    weights = [sum(weight for _, weight in each.values()) for each in unknown]
    outcome = held_to(
        requirement,
        bounded(requirement, figure, basis.result.rows.evaluated),
        dict(lacking),
        lambda direction: _extreme(spreads, weights, direction, level),
    )
    is_mostly_empty = any(part.unknown.get("grade", (0, 0))[1] > 1 for part in (before, after))
    return outcome.without_pass(
        "one_band" if np.count_nonzero(before.spread.shares) < 2 or is_mostly_empty else None
    )


def _on_the_same_bins(before: KnownPart, after: KnownPart) -> list[Distribution]:
    names = list(dict.fromkeys([*before.names, *after.names]))
    places, spreads = {name: at for at, name in enumerate(names)}, []
    for part in (before, after):
        assert part.spread is not None
        moved, shares = np.array([places[name] for name in part.names]), np.zeros(len(names))
        shares[moved] = part.spread.shares
        units, bins, pieces = part.spread.pieces
        spreads.append(part.spread._replace(shares=shares, pieces=(units, moved[bins], pieces)))
    return spreads


def _extreme(spreads: list[Distribution], weights: list[float], direction: int, level: Level) -> Metric:
    """The index is convex, so it is highest with each side's unknown cases in a single bin.

    That bin is sought for one side and then the other, twice over.
    """
    filled, bins = list(spreads), np.flatnonzero(spreads[0].shares + spreads[1].shares).tolist()
    for side in (1, 0, 1, 0):
        if weights[side]:
            options = (with_unknown_in(spreads[side], at, weights[side]) for at in bins)
            other = filled[1 - side]
            filled[side] = max(
                options, key=lambda option: direction * stability_terms(other, option)[0].sum()
            )
    return stability_index(filled[0], filled[1], level)[0]
