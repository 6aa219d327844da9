"""What `verify` checked, could not check, or found to differ."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

SIMULATION_MARGIN = 0.02
_SIMULATED = {"low", "high", "p_skill"}


class Observation(NamedTuple):
    outcome: Literal["holds", "unchecked", "unproven", "differs"]
    text: str
    run: str | None = None  # set within an archive


def holds(text: str) -> Observation:
    return Observation("holds", text)


def unchecked(text: str) -> Observation:
    return Observation("unchecked", text)


def unproven(text: str) -> Observation:
    """Pages that nothing vouches for. Unlike what is merely unchecked, they keep a report from passing."""
    return Observation("unproven", text)


def differs(text: str, run: str | None = None) -> Observation:
    return Observation("differs", text, run)


_SHOWN = 5


class Difference(NamedTuple):
    path: tuple[str, ...]
    stored: Any
    fresh: Any

    def within(self, margin: float) -> bool:
        numbers = isinstance(self.stored, float) and isinstance(self.fresh, float)
        return numbers and math.isclose(self.stored, self.fresh, rel_tol=margin, abs_tol=margin)


def differences(stored: object, fresh: object, *path: str) -> Iterator[Difference]:
    if stored != fresh:
        yield from _walk(msgspec.to_builtins(stored), msgspec.to_builtins(fresh), path)


def _walk(stored: Any, fresh: Any, path: tuple[str, ...]) -> Iterator[Difference]:
    if stored == fresh:
        return
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in stored | fresh:
            yield from _walk(stored.get(key), fresh.get(key), (*path, key))
    elif isinstance(stored, list | tuple) and isinstance(fresh, list | tuple) and len(stored) == len(fresh):
        for index, pair in enumerate(zip(stored, fresh, strict=True)):
            yield from _walk(*pair, (*path, str(index)))
    elif not (difference := Difference(path, stored, fresh)).within(1e-9):  # processors round differently
        yield difference


def has_this_numpy(versions: Mapping[str, str]) -> bool:
    return versions.get("numpy") == np.__version__


def beyond_simulation(versions: Mapping[str, str], found: Iterable[Difference]) -> list[Difference]:
    """Leaves out what another NumPy explains, since it may draw other numbers from the same seed."""
    if has_this_numpy(versions):
        return list(found)
    return [each for each in found if not (each.path[-1] in _SIMULATED and each.within(SIMULATION_MARGIN))]


def describe_differences(found: Sequence[Difference], source: str) -> Iterator[Observation]:
    for path, stored, fresh in found[:_SHOWN]:
        yield differs(f"{'.'.join(path)} is {_shown(stored)} in the report and {_shown(fresh)} {source}.")
    if more := found[_SHOWN:]:
        yield differs(f"{len(more):,} more values are not the same {source}.")


def _shown(value: object) -> str:
    return "absent" if value is None else repr(value)[:80]
