"""Grouping, adding up and sorting, on arrays of any size."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.compute.tally import Floats, Ints


def compact(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and the position of each key among them."""
    bins = _dense_size(keys)
    if bins is None:
        return np.unique(keys, return_inverse=True)
    used = np.zeros(bins, bool)
    used[keys] = True
    distinct = used.nonzero()[0]
    if len(distinct) == bins:
        return distinct, keys
    places = np.empty(bins, np.min_scalar_type(len(distinct)))
    places[distinct] = np.arange(len(distinct))
    return distinct, places[keys].astype(np.int64)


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


LARGE = 100_000  # entries a job; on fewer, threads mostly wait for each other

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_order(work: Callable[[Job], Result], jobs: Sequence[Job], size: float) -> Iterator[Result]:
    """Like `map`, for jobs of about this size. Only two run at a time, which bounds their memory."""
    if size < LARGE or len(jobs) < 2:
        yield from map(work, jobs)
        return
    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(work, jobs)


def sort(values: Floats) -> None:
    """In place."""
    if len(values) < 20 * LARGE:
        values.sort()
        return
    middle = len(values) // 2
    values.partition(middle)
    list(in_order(lambda half: half.sort(), [values[:middle], values[middle:]], middle))
