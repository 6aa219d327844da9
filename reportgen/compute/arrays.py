"""Grouping and adding up, on arrays of any size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.compute.tally import Ints


def compact(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and the position of each key among them."""
    bins = _dense_size(keys)
    if bins is None:
        return np.unique(keys, return_inverse=True)
    used = np.zeros(bins, bool)
    used[keys] = True
    distinct = used.nonzero()[0]
    return distinct, keys if len(distinct) == bins else (used.cumsum() - 1)[keys]


def as_indices(keys: Ints) -> tuple[Ints, int]:
    """Keys that can index an array, and its size. Unlike `compact`, this may leave gaps."""
    if (size := _dense_size(keys)) is not None:
        return keys, size
    distinct, position = np.unique(keys, return_inverse=True)
    return position, len(distinct)


def _dense_size(keys: Ints) -> int | None:
    """Dense keys need no sort."""
    size = int(keys.max(initial=-1)) + 1
    return size if size <= 8 * len(keys) + 1024 and keys.min(initial=0) >= 0 else None


def sum_by(index: Ints, counts: Ints, size: int) -> Ints:
    """Like `bincount`, which would round large counts to floats."""
    sums = np.zeros(size, np.int64)
    np.add.at(sums, index, counts)
    return sums


def run_starts(values: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    begins = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins.nonzero()[0]
