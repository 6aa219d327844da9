"""Rows that are empty from end to end, told from those that only lack their labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from reportgen.datasets.groups import Coded, Groups, Mask
from reportgen.datasets.query import Query, State
from reportgen.datasets.readings import is_empty
from reportgen.datasets.where_tree import draws_at_random

BLANK = "blank"  # the key that marks groups of such rows, if there are any


def set_blanks_apart(query: Query, groups: Groups, run: Callable[[str], Iterable[Sequence[Any]]]) -> Groups:
    """The columns that the config does not use are read only if some row is empty in all that it uses."""
    suspects = _empty_where_used(query, groups).nonzero()[0].tolist()
    if not suspects:
        return groups
    # A random `where` answers anew in this second scan, so its blank rows can only be counted all together.
    told_apart = [] if draws_at_random(query.roles.dataset.where) else list(query.keys)
    keys = {at: groups.keys[key] for at, key in enumerate(told_apart) if key != "cluster_id"}
    found: Counter[tuple[str | None, ...]] = Counter()
    for row in run(query.tally(rows=query.roles.table.blank_rows)):
        found[tuple(row[at] for at in keys)] += row[-1]
    blank = np.zeros_like(groups.rows)
    for group in suspects:
        values = tuple(coded.values[coded.codes[group]] for coded in keys.values())
        blank[group] = min(found[values], groups.rows[group])
        found[values] -= int(blank[group])
    return _split(groups, blank) if blank.any() else groups


def _empty_where_used(query: Query, groups: Groups) -> Mask:
    roles, keys = query.roles, groups.keys
    empty: Mask = keys["actual"].map(is_empty, bool)
    if not empty.any():
        return empty
    for key in {*roles.labels, *roles.slices.values(), "day_key", "weight"} & set(keys):
        empty &= keys[key].map(is_empty, bool)
    for model in roles.models:
        if model.scores:
            empty &= keys[model.state_key].integers() == State.EMPTY
    if "kept" in keys:
        empty &= keys["kept"].integers() != 0
    return empty if groups.clusters is None else empty & (groups.clusters < 0)


def _split(groups: Groups, blank: np.ndarray) -> Groups:
    """The two parts of a group stay side by side, as scores are held group after group."""
    parts = np.column_stack([groups.rows - blank, blank])
    origins, marks = parts.nonzero()
    keys = {key: Coded(coded.values, coded.codes[origins]) for key, coded in groups.keys.items()}
    clusters = None if groups.clusters is None else groups.clusters[origins]
    return Groups(keys | {BLANK: Coded(["0", "1"], marks)}, parts[origins, marks], clusters)
