"""Groups and periods of a few cases are a few people. They are counted together, or with a larger one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.compute.arrays import compact, sum_by
from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import GRADES, Flags, Floats, Grouping, Ints, Tally, Timeline
from reportgen.report.parts import POOL, Pooled

_UNDATED = 10**7  # in place of a day, and later than any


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


def pool_small(tally: Tally, evaluated: Flags, min_group: int) -> Tally:
    """A group is small if it has few cases, or if few of them are evaluated and so make up its figures."""
    cases, timeline = tally.cells.count, tally.timeline
    if cases.min() >= min_group:
        return tally

    def split(codes: Ints, places: Ints | None = None, cases: Ints = cases) -> _Split:
        sizes, in_all = (sum_by(codes, each, codes.max() + 1) for each in (cases * evaluated, cases))
        small = (in_all > 0) & (np.where(sizes > 0, sizes, in_all) < min_group)

        def cost(small: Flags) -> Ints:
            own = sizes if places is None else np.abs(places[:, None] - places[small]).min(axis=1)
            return np.where(sizes > 0, own, own.max() + 1)  # a group with no figures hides none

        return _Split(codes, sizes, small, small.copy(), cost)

    splits = [
        split(grouping.codes, _in_order_of_risk(tally, grouping) if name == GRADES else None)
        for name, grouping in tally.slices.items()
    ]
    if timeline:
        # The cases with no date are one more period, which the others would give away by subtraction.
        undated = np.isnat(timeline.starts)
        days, codes = compact(np.where(undated, _UNDATED, timeline.starts.view(np.int64)))
        splits.append(split(codes, days, cases * (evaluated | ~undated)))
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
    sums = column.cell_sums(lambda rows, _: column.values[rows])
    totals, masses = (
        np.bincount(grouping.codes, each)
        for each in (np.nan_to_num(sums), tally.cells.mass * ~np.isnan(sums))
    )
    ranks = (totals / np.maximum(masses, 1)).argsort(kind="stable").argsort()
    places: Ints = ranks * (4 * len(ranks) ** 2 - ranks)
    return places


def _pooled_slice(grouping: Grouping, split: _Split) -> Grouping:
    (host, moved), names = split.host(), list(grouping.names)
    if host is None:
        host = len(names)
        names.append(next(name for stars in range(host + 1) if (name := POOL + "*" * stars) not in names))
    kept = np.flatnonzero(np.append(~moved, host == len(moved)))
    numbers = kept.searchsorted(np.where(moved, host, np.arange(len(moved))))
    return replace(
        grouping,
        names=tuple(names[at] for at in kept.tolist()),
        codes=numbers[grouping.codes],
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
    dated = days != _UNDATED
    starts = np.where(dated, days.astype(timeline.starts.dtype), np.datetime64("NaT", "D"))
    counted_in = np.where(moved, np.datetime64("NaT", "D") if host is None else starts[host], starts)
    with_figures = dated & (own.sizes > 0)
    halves = np.full(len(days), 2)  # in neither
    halves[with_figures] = is_later(int(with_figures.sum()))
    totals = _totals(own, [halves[own.codes], *(other.shown for other in others)])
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
