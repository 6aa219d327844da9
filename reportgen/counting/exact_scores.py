"""Exact scores, cell after cell, in an order that does not depend on that of the rows.

Sums of floats do depend on it, and the same data must give the same bytes of report.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.compute.arrays import in_order
from reportgen.compute.tally import Floats, Ints, ScoreColumn
from reportgen.counting.raw_counts import sums

_LONG_ENTRY = 200  # from this mean size, copying entry by entry beats an index of every row
_ODD = np.uint64(0x9E3779B97F4A7C15)


def exact_scores(
    pieces: dict[str, list[Floats]], rows: Ints, cells: Ints, each: Ints, places: Ints | None = None
) -> dict[str, ScoreColumn]:
    """Uses up `pieces`, each column's scores entry after entry, which may fill much of the memory.

    For each entry: its `rows`, its cell or -1, and the cases that `each` of its rows stands for.
    If the scores are in another order, `places` has their positions, entry after entry.
    """
    chosen = cells >= 0
    sizes = sums(cells[chosen], rows[chosen], cells.max() + 1)
    weighted = bool((each[chosen] != 1).any())
    if places is None and len(pieces) == 1 and not weighted and rows.sum() > _LONG_ENTRY * len(rows):
        name, own = pieces.popitem()
        return {name: ScoreColumn(sizes, _sorted_in_cells(own, rows, cells, sizes))}

    columns = {name: _joined(pieces.pop(name)) for name in list(pieces)}
    weights = np.repeat(each, rows) if weighted else None
    key = _mixed(np.zeros(rows.sum(), dtype=np.uint64), columns.values())
    key = _mixed(key if places is None else key[places], [] if weights is None else [weights])
    order = _row_order(np.where(chosen, cells, len(sizes)), rows, key)[: sizes.sum()]
    del key
    weights = None if weights is None else weights[order]
    order = order if places is None else places[order]

    def reordered(values: Floats) -> Floats:
        """In place: what one thread frees is not reused by another."""
        values = np.require(values, requirements=("C", "W"))
        values[: len(order)] = values.take(order)
        return values[: len(order)]

    ordered = in_order(reordered, list(columns.values()), len(order))
    return {name: ScoreColumn(sizes, values, weights) for name, values in zip(columns, ordered, strict=True)}


def _joined(pieces: list[Floats]) -> Floats:
    return np.concatenate(pieces) if pieces[1:] else pieces[0]


def _sorted_in_cells(pieces: list[Floats], rows: Ints, cells: Ints, sizes: Ints) -> Floats:
    values = np.empty(sizes.sum())
    starts = (np.cumsum(sizes) - sizes).tolist()
    ends = starts.copy()
    piece = np.empty(0)
    for cell, size in zip(cells.tolist(), rows.tolist(), strict=True):
        while not len(piece):
            piece = pieces.pop(0)
        if cell >= 0:
            values[ends[cell] : ends[cell] + size] = piece[:size]
            ends[cell] += size
        piece = piece[size:]
    for start, end in zip(starts, ends, strict=True):
        values[start:end].sort()
    return values


def _mixed(key: NDArray[np.uint64], columns: Iterable[NDArray[Any]]) -> NDArray[np.uint64]:
    """The hash of each row, with these columns added in place."""
    for column in columns:
        key ^= column.view(np.uint64)
        key *= _ODD
        key ^= key >> np.uint64(29)
    return key


def _row_order(cells: Ints, rows: Ints, key: NDArray[np.uint64]) -> Ints:
    """By cell, then by the row's hash, so that one sort keeps any number of columns in step."""
    key *= _ODD
    bits = int(cells.max()).bit_length() or 1
    key >>= np.uint64(bits)
    key |= np.repeat(cells.astype(np.uint64) << np.uint64(64 - bits), rows)
    return key.argsort()
