"""Groups and periods of a few cases are a few people. They are counted together, or with a larger one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.compute.arrays import compact, sum_by
from reportgen.compute.tally import Flags, Floats, Grouping, Ints, Tally, Timeline
from reportgen.report.evaluation import Incomplete, combined
from reportgen.report.parts import POOL, Pooled


def pool_small(tally: Tally, min_group: int) -> Tally:
    """From the coarsest split to the finest, so that each allows for the totals that the others show."""
    cases, timeline, slices = tally.cells.count, tally.timeline, dict(tally.slices)
    if cases.min() >= min_group:
        return tally
    sizes: dict[str | None, int] = {name: len(grouping.names) for name, grouping in slices.items()}
    if timeline:
        days, period_codes = compact(timeline.starts.view(np.int64))
        sizes[None] = len(days)
    shown = [np.zeros_like(cases)]
    for name in sorted(sizes, key=sizes.__getitem__):
        if name is not None:
            slices[name] = _pooled_slice(slices[name], cases, shown, min_group)
            shown.append(slices[name].codes)
        elif timeline:
            timeline, codes = _pooled_periods(timeline, days, period_codes, cases, shown, min_group)
            shown.append(codes)
    return replace(tally, slices=slices, timeline=timeline)


def _pooled_slice(grouping: Grouping, cases: Ints, shown: list[Ints], min_group: int) -> Grouping:
    sizes = sum_by(grouping.codes, cases, len(grouping.names))
    hidden = _to_hide(grouping.codes, sizes, shown, min_group, lambda _: sizes)
    if not hidden.any():
        return grouping
    (host, moved), names = _host(hidden, sizes, min_group), list(grouping.names)
    if host is None:
        host = len(names)
        names.append(next(name for stars in range(host + 1) if (name := POOL + "*" * stars) not in names))
    kept = np.flatnonzero(np.append(~moved, host == len(sizes)))
    numbers = kept.searchsorted(np.where(moved, host, np.arange(len(sizes))))
    incomplete: dict[int, list[Incomplete]] = {}
    for code, own in grouping.incomplete.items():
        incomplete.setdefault(code if code < 0 else int(numbers[code]), []).append(own)
    return replace(
        grouping,
        names=tuple(names[at] for at in kept.tolist()),
        codes=numbers[grouping.codes],
        incomplete={code: combined(parts) for code, parts in incomplete.items()},
        pooled={int(kept.searchsorted(host)): Pooled(int(moved.sum()), int(sizes[moved].sum()))},
        guests=moved[grouping.codes],
    )


def is_later(periods: int) -> Flags:
    """For each of the periods that have cases, its half. An odd one goes to the later half."""
    return np.arange(periods) >= periods // 2


def _pooled_periods(
    timeline: Timeline, days: Ints, codes: Ints, cases: Ints, shown: list[Ints], min_group: int
) -> tuple[Timeline, Ints]:
    """The trend shows each half's total, so each half is pooled by itself."""
    sizes, later = sum_by(codes, cases, len(days)), is_later(len(days))
    if min(sizes[later].sum(), sizes[~later].sum()) < min_group:  # there is no trend
        later[:] = False

    def distance(small: Flags) -> Ints:
        nearest: Ints = np.abs(days[:, None] - days[small]).min(axis=1)
        return nearest

    hidden = _to_hide(codes, sizes, [later[codes].astype(np.int64), *shown], min_group, distance)
    if not hidden.any():
        return timeline, codes
    numbers = np.arange(len(days))
    for half in (False, True):
        host, moved = _host(hidden & (later == half), sizes, min_group)
        numbers[moved] = len(days) + half if host is None else host
    starts = np.append(days.astype(timeline.starts.dtype), [np.datetime64("NaT", "D")] * 2)
    return replace(timeline, counted_in=starts[numbers[codes]]), numbers[codes]


def _host(hidden: Flags, sizes: Ints, min_group: int) -> tuple[int | None, Flags]:
    """A single large group among the hidden keeps its name. Gives it, and those that lose theirs."""
    large = hidden & (sizes >= min_group)
    return (int(large.argmax()), hidden & ~large) if large.sum() == 1 else (None, hidden)


def _to_hide(
    codes: Ints, sizes: Ints, shown: Sequence[Ints], min_group: int, cost: Callable[[Flags], Ints]
) -> Flags:
    """The small groups, and as many others as keep the `shown` totals from giving one away.

    `cost` says, for some small groups, how unwelcome it is to hide each of the others with them.
    """
    small: Flags = sizes < min_group
    hidden = small.copy()
    if not small.any():
        return hidden
    blocks = [_blocks(codes, other, len(sizes)) for other in shown]
    # One line for each total that a reader can work out, with the groups that it covers.
    totals = np.concatenate([np.unique(block[small])[:, None] == block for block in blocks])
    totals = totals[np.argsort(totals.sum(axis=1), kind="stable")]

    def hide_one(among: Flags, to_cover: Flags) -> bool:
        if len(free := np.flatnonzero(among & ~hidden)):
            hidden[free[cost(to_cover)[free].argmin()]] = True
        return bool(len(free))

    for total in totals:
        if sizes[total & hidden].sum() < min_group:
            hide_one(total, total & small)
    # Totals that cross, as a table's rows and columns do, can single out a group that none does alone.
    while sum(block.any() for block in blocks) > 1:
        known = np.concatenate([np.unique(block[hidden])[:, None] == block for block in blocks])
        exposed = np.zeros_like(hidden)
        exposed[hidden] = _solvable(known[:, hidden].astype(float))
        lone = np.arange(len(sizes)) == (exposed & small).argmax()
        if not (exposed & small).any() or not hide_one(_to_close(known, hidden, lone), lone):
            break
    return hidden


def _to_close(totals: Flags, hidden: Flags, lone: Flags) -> Flags:
    """The shown groups that are the most use in covering the `lone` one: all their totals hide others."""
    overlaps = totals[totals[:, lone].any(axis=1)].sum(axis=0) + totals.sum(axis=0)
    best: Flags = overlaps == overlaps[~hidden].max(initial=0)
    return best


def _solvable(equations: Floats) -> Flags:
    """The unknowns whose value follows from the equations."""
    values, vectors = np.linalg.eigh(equations @ equations.T)
    basis = (vectors[:, values > 1e-8] / np.sqrt(values[values > 1e-8])).T @ equations
    solvable: Flags = np.square(basis).sum(axis=0) > 1 - 1e-8
    return solvable


def _blocks(codes: Ints, other: Ints, size: int) -> Ints:
    """For each group, the first of the fewest groups that together are also whole groups of another split."""
    width = int(other.max()) + 1
    ours, theirs = np.divmod(compact(codes * width + other)[0], width)
    block = np.arange(size)
    while True:
        through = np.full(width, size)
        np.minimum.at(through, theirs, block[ours])
        joined = block.copy()
        np.minimum.at(joined, ours, through[theirs])
        if (joined == block).all():
            return block
        block = joined[joined]
