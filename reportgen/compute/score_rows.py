"""Ways through a column of scores that copy little of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.compute.tally import Floats, Ints, ScoreColumn

BLOCK = 1 << 16  # rows at a time, so that temporary arrays stay in the processor's cache
_LONG_CELL = 256  # from this mean size, slicing cell by cell beats an index of every row


@dataclass(frozen=True)
class ScoreRows(ScoreColumn):
    @classmethod
    def of(cls, column: ScoreColumn) -> "ScoreRows":
        return cls(**{each.name: getattr(column, each.name) for each in fields(ScoreColumn)})

    @cached_property
    def bounds(self) -> Ints:
        """Cell i has the rows from `bounds[i]` up to `bounds[i + 1]`."""
        return np.concatenate([[0], np.cumsum(self.sizes)])

    def take(self, cells: Ints) -> "ScoreRows":
        """A copy of the rows of some cells."""
        sizes, starts = self.sizes[cells], self.bounds[cells]
        total = int(sizes.sum())
        pieces: list[Any]
        if total > _LONG_CELL * len(cells):
            pieces = [slice(start, start + size) for start, size in zip(starts, sizes, strict=True)]
        else:
            pieces = [np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(total)]

        def gathered(array: NDArray[Any]) -> NDArray[Any]:
            return np.concatenate([array[piece] for piece in pieces])

        weights = None if self.weights is None else gathered(self.weights)
        return replace(self, sizes=sizes, values=gathered(self.values), weights=weights)

    def blocks(self) -> Iterator[tuple[slice, Ints]]:
        """Consecutive rows, with the cell of each."""
        for start in range(0, len(self.values), BLOCK):
            stop = min(start + BLOCK, len(self.values))
            first, last = self.bounds.searchsorted([start, stop - 1], "right") - 1
            sizes = np.diff(self.bounds[first : last + 2].clip(start, stop)).astype(np.int64)
            yield slice(start, stop), np.repeat(np.arange(first, last + 1), sizes)

    def cell_sums(self, of: Callable[[slice, Ints], NDArray[Any]], *, squares: bool = False) -> Floats:
        """Each cell's total of a figure that `of(rows, their cells)` gives row by row.

        With `squares`, the result has two lines: the totals, and the totals of the squares.
        """
        sums = np.zeros((1 + squares, len(self.sizes)))
        for rows, cells in self.blocks():
            figure = of(rows, cells).astype(np.float64, copy=False)
            weighted = figure if self.weights is None else figure * self.weights[rows]
            starts = run_starts(cells)
            owners = cells[starts]
            sums[0][owners] += np.add.reduceat(weighted, starts)
            if squares:
                sums[1][owners] += np.add.reduceat(weighted * figure, starts)
        return sums if squares else sums[0]


def run_starts(values: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    begins = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins.nonzero()[0]
