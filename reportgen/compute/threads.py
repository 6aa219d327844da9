"""A second core for large arrays, on which NumPy works without holding the interpreter."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from reportgen.compute.tally import Floats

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
