"""Groups and periods of a few cases are a few people. They are counted together, or with a larger one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.compute.arrays import compact, sum_by
from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import GRADES, Flags, Floats, Grouping, Ints, Tally, Timeline
from reportgen.report.evaluation import Incomplete, combined
from reportgen.report.parts import POOL, Pooled


@dataclass
class _Split:
    """The groups of a slice, or the periods that have cases."""

    codes: Ints  # by cell
    sizes: Ints
    small: Flags
    hidden: Flags
    cost: Callable[[Flags], Ints]  # of hiding each group with some small ones

    @property
    def shown(self) -> Ints:
        """By cell, the total that it is shown in."""
        return np.where(self.hidden, len(self.sizes), np.arange(len(self.sizes)))[self.codes]

    def host(self) -> tuple[int | None, Flags]:
        """A single large group among the hidden keeps its name. Gives it, and those that lose theirs."""
        large = self.hidden & ~self.small
        return (int(large.argmax()), self.small) if large.sum() == 1 else (None, self.hidden)


def pool_small(tally: Tally, min_group: int) -> Tally:
    cases, timeline = tally.cells.count, tally.timeline
    if cases.min() >= min_group:
        return tally

    def split(codes: Ints, places: Ints | None = None) -> _Split:
        sizes = sum_by(codes, cases, codes.max() + 1)

        def cost(small: Flags) -> Ints:
            return sizes if places is None else np.abs(places[:, None] - places[small]).min(axis=1)

        return _Split(codes, sizes, sizes < min_group, sizes < min_group, cost)

    splits = [
        split(grouping.codes, _in_order_of_risk(tally, grouping) if name == GRADES else None)
        for name, grouping in tally.slices.items()
    ]
    if timeline:
        days, codes = compact(timeline.starts.view(np.int64))
        splits.append(split(codes, days))
    # The finest first, where hiding loses least. Hiding more tells a reader less, so once round is enough.
    for own in sorted((each for each in splits if each.small.any()), key=lambda each: -len(each.sizes)):
        _hide_enough(own, [other.shown for other in splits if other is not own], min_group)
    if timeline and splits[-1].small.any():
        timeline = _pooled_periods(timeline, days, splits, min_group)
    slices = {
        name: _pooled_slice(grouping, own) if own.small.any() else grouping
        for (name, grouping), own in zip(tally.slices.items(), splits, strict=False)
    }
    return replace(tally, slices=slices, timeline=timeline)


def _in_order_of_risk(tally: Tally, grouping: Grouping) -> Ints | None:
    """Each grade's place. Of two neighbours the riskier is nearer, since a small tenth joins that one too."""
    if tally.scores is None:
        return None
    (column,) = map(ScoreRows.of, tally.scores.columns.values())
    totals = np.bincount(grouping.codes, column.cell_sums(lambda rows, _: column.values[rows]))
    ranks = (totals / np.bincount(grouping.codes, tally.cells.mass)).argsort(kind="stable").argsort()
    places: Ints = ranks * (4 * len(ranks) ** 2 - ranks)
    return places


def _pooled_slice(grouping: Grouping, split: _Split) -> Grouping:
    (host, moved), names = split.host(), list(grouping.names)
    if host is None:
        host = len(names)
        names.append(next(name for stars in range(host + 1) if (name := POOL + "*" * stars) not in names))
    kept = np.flatnonzero(np.append(~moved, host == len(moved)))
    numbers = kept.searchsorted(np.where(moved, host, np.arange(len(moved))))
    incomplete: dict[int, list[Incomplete]] = {}
    for code, own in grouping.incomplete.items():
        incomplete.setdefault(code if code < 0 else int(numbers[code]), []).append(own)
    return replace(
        grouping,
        names=tuple(names[at] for at in kept.tolist()),
        codes=numbers[grouping.codes],
        incomplete={code: combined(parts) for code, parts in incomplete.items()},
        pooled={int(kept.searchsorted(host)): Pooled(int(moved.sum()), int(split.sizes[moved].sum()))},
        large=np.where((split.hidden & ~split.small)[grouping.codes], grouping.codes, -1),
        unpooled=grouping,
    )


def is_later(periods: int) -> Flags:
    """For each of the periods that have cases, its half. An odd one goes to the later half."""
    return np.arange(periods) >= periods // 2


def _pooled_periods(timeline: Timeline, days: Ints, splits: list[_Split], min_group: int) -> Timeline:
    *others, own = splits
    host, moved = own.host()
    starts = days.astype(timeline.starts.dtype)
    counted_in = np.where(moved, np.datetime64("NaT", "D") if host is None else starts[host], starts)
    halves = is_later(len(days))[own.codes].astype(np.int64)
    totals = _totals(own, [halves, *(other.shown for other in others)])
    halves_hide = host is None and _exposed(totals, own, own.small, min_group) is None
    return replace(timeline, counted_in=counted_in[own.codes], halves_hide=halves_hide)


def _totals(split: _Split, shown: list[Ints]) -> Flags:
    """One line for each total that a reader can work out, with the groups that it covers. Smallest first."""
    blocks = [_blocks(split.codes, other, len(split.sizes)) for other in (0 * split.codes, *shown)]
    lines = np.unique(np.concatenate([np.unique(block)[:, None] == block for block in blocks]), axis=0)
    return lines[np.argsort(lines.sum(axis=1), kind="stable")]


def _hide_enough(split: _Split, shown: list[Ints], min_group: int) -> None:
    """As many large groups as keep the `shown` totals from giving a small one away."""
    totals = _totals(split, shown)
    # What the other totals give away by themselves, no hiding here can take back.
    lost = _solvable(totals.astype(float)) if len(totals) > 2 else np.zeros_like(split.small)
    totals = totals[totals @ split.sizes >= min_group]
    while (exposed := _exposed(totals, split, split.small & ~lost, min_group)) is not None:
        # The most use is a group that shares their totals, and whose other totals hide something already.
        use = 2 * totals[(totals & exposed).any(axis=1)].sum(axis=0)
        use += totals[(totals & split.hidden).any(axis=1)].sum(axis=0)
        if not len(free := np.flatnonzero(~split.hidden & (use == use[~split.hidden].max(initial=0)))):
            return
        split.hidden[free[split.cost(exposed)[free].argmin()]] = True


def _exposed(totals: Flags, split: _Split, at_stake: Flags, min_group: int) -> Flags | None:
    """Some small groups whose own sum follows from the totals, if there are any."""
    hidden = split.hidden
    totals = totals[(totals & hidden).any(axis=1)] & hidden
    if len(thin := np.flatnonzero(totals @ split.sizes < min_group)):
        found: Flags = totals[thin[0]]
        return found
    # Totals that cross, as a table's rows and columns do, can single out a group that none does alone.
    solved = np.flatnonzero(hidden)[_solvable(totals[:, hidden].astype(float)) & at_stake[hidden]]
    return np.arange(len(hidden)) == solved[0] if len(solved) else None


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
