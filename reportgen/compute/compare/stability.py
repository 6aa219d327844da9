"""How far a dataset's cases, and those of each period, have moved from the reference's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from reportgen.compute.compare.periods import calendar
from reportgen.compute.distribution import Distribution, distribution, stability_index, stability_terms
from reportgen.compute.reweighting import at_declared_prevalence
from reportgen.compute.scores.bands import split_cells, tenths
from reportgen.compute.scores.ranking import Side
from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import GRADES, Cells, Flags, Floats, Grouping, Ints, Settings, Tally
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import MOST_UNPLACED, combined
from reportgen.report.record import Metric
from reportgen.report.risk import Drift, DriftBin

MOST_BINS = 25  # that are stored; of more, those that moved most
Identity = Callable[[str], str]  # the same for a group's spellings
_Key = tuple[Literal["grades", "scores", "answers", "slice"], str | None]


class _Binned(NamedTuple):
    cells: Cells
    origins: Ints | slice  # the tally's cell of each
    bins: Ints
    names: dict[str, str]  # of the bins in order, by identity
    hidden: frozenset[str] = frozenset()  # identities that the dataset's own tables do not show alone


class _Kept(NamedTuple):
    spread: Distribution
    names: dict[str, str]
    hidden: frozenset[str]


@dataclass(frozen=True)
class Reference:
    """The little that is kept of the reference dataset."""

    settings: Settings
    identity: Identity
    scale: tuple[str, bool] | None  # what kind of score it has, and which way that points
    edges: Floats
    incomplete: bool
    kept: dict[_Key, _Kept]

    @classmethod
    def of(
        cls, tally: Tally, result: DatasetResult, settings: Settings, identity: Identity, *, has_answers: bool
    ) -> "Reference":
        lost = combined([tally.incomplete_mass or tally.incomplete]).cases
        incomplete = lost > MOST_UNPLACED * (lost + int(tally.cells.mass.sum())) or bool(
            result.uneven_truth or result.source.uncovered or result.source.truth_follows_score
        )
        tally = at_declared_prevalence(tally, settings)
        edges = np.empty(0)
        if tally.scores and settings.positive is not None:
            column = ScoreRows.of(tally.scores.columns[settings.positive])
            side = Side.of(replace(column, values=column.values.copy()))
            edges = _around_ties(side, tenths([side], side.cases / int(tally.cells.count.sum())))
        reference = cls(settings, identity, _scale(tally, settings), edges, incomplete, {})
        for key, own in reference._binned(tally, has_answers):
            reference.kept[key] = _Kept(
                distribution(own.cells, own.bins, len(own.names)), own.names, own.hidden
            )
        return reference

    def drifts(self, tally: Tally, *, has_answers: bool, is_itself: bool) -> list[Drift]:
        if is_itself and not tally.timeline:
            return []
        # One with no truth has a single class, and stays as it is.
        tally = at_declared_prevalence(tally, self.settings)
        dates = calendar(tally.timeline) if tally.timeline else None
        drifts: list[Drift] = []
        for key, own in self._binned(tally, has_answers):
            if key not in self.kept or (key[0] == "answers" and drifts):
                continue
            theirs = self.kept[key]
            names = theirs.names | {
                each: name for each, name in own.names.items() if each not in theirs.names
            }
            places = {each: at for at, each in enumerate(names)}
            bins = np.array([places[each] for each in own.names])[own.bins]
            before = theirs.spread._replace(
                shares=np.pad(theirs.spread.shares, (0, len(names) - len(theirs.names)))
            )
            periods: dict[str, Metric] = {}
            if dates:
                codes = dates.counted_in[own.origins]
                parts = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum())
                for name, index in zip(dates.spans, parts, strict=False):
                    if len(index):
                        part = distribution(own.cells.take(index), bins[index], len(names))
                        periods[name] = stability_index(before, part, self.settings.level)[0]
            if is_itself:
                drifts.append(Drift(*key, periods=periods))
                continue
            after = distribution(own.cells, bins, len(names))
            shown = self._shown(key, names, own.hidden | theirs.hidden, before, after)
            drifts.append(
                Drift(
                    *key,
                    *stability_index(before, after, self.settings.level),
                    shown,
                    periods,
                    self.incomplete,
                )
            )
        return drifts

    def _binned(self, tally: Tally, has_answers: bool) -> Iterator[tuple[_Key, _Binned]]:
        cells, whole = tally.cells, slice(None)
        if GRADES in tally.slices:
            yield ("grades", None), self._of_groups(cells, tally.slices[GRADES])
        if tally.scores and self.scale and self.scale == _scale(tally, self.settings):
            (column,) = tally.scores.columns.values()
            bands, origins = split_cells(ScoreRows.of(column), cells, self.edges)
            yield (
                ("scores", None),
                _Binned(bands.cells, origins, bands.band, {str(at): "" for at in range(bands.size)}),
            )
        if has_answers:
            yield (
                ("answers", None),
                _Binned(cells, whole, cells.predicted, {name: name for name in self.settings.classes}),
            )
        for name, grouping in tally.slices.items():
            if name != GRADES:
                yield ("slice", name), self._of_groups(cells, grouping)

    def _of_groups(self, cells: Cells, grouping: Grouping) -> _Binned:
        """Pooled groups count apart: what is pooled in one dataset need not be in the other."""
        whole = grouping.unpooled or grouping
        names = {
            "\0".join(map(self.identity, whole.crossed.get(name, (name,)))): name for name in whole.names
        }
        alone = {name for code, name in enumerate(grouping.names) if code not in grouping.pooled}
        hidden = frozenset(each for each, name in names.items() if name not in alone)
        return _Binned(cells, slice(None), whole.codes, names, hidden)

    def _shown(
        self,
        key: _Key,
        names: dict[str, str],
        hidden: frozenset[str],
        before: Distribution,
        after: Distribution,
    ) -> list[DriftBin]:
        figures = np.array([before.shares, after.shares, stability_terms(before, after)[0]]).T
        if key[0] == "scores":
            falling = bool(self.scale and self.scale[1])
            edges = [None, *(0 - self.edges if falling else self.edges).tolist()]
            bands = map(DriftBin, names.values(), *figures.T.tolist(), edges)
            return [band for band in bands if band.reference or band.share]
        labels = list(names.values())
        free = [at for at, each in enumerate(names) if each not in hidden and figures[at].any()]
        kept = sorted(sorted(free, key=lambda at: -figures[at, 2])[:MOST_BINS])
        rest = np.delete(figures, kept, axis=0).sum(axis=0)
        bins = [DriftBin(labels[at], *figures[at].tolist()) for at in kept]
        return [*bins, DriftBin(None, *rest.tolist())] if rest.any() else bins


def _around_ties(side: Side, edges: Floats) -> Floats:
    """A score that many cases share gets a band around it, or a move away from it would go unseen."""
    lowest, highest = side.values[[0, -1]]
    if lowest == highest:
        return np.array([lowest, np.nextafter(lowest, np.inf)])

    def is_common(scores: Floats) -> Flags:
        below, through = side.cases_up_to(scores)
        common: Flags = through - below >= side.cases / 20
        return common

    if len(edges):
        before = side.values[side.values.searchsorted(edges) - 1]
        edges = np.where(is_common(before) | is_common(edges), before / 2 + edges / 2, edges)
    second, last_but_one = side.values[
        [side.values.searchsorted(lowest, "right"), side.values.searchsorted(highest) - 1]
    ]
    outer = np.array([lowest - (second - lowest) / 2, highest + (highest - last_but_one) / 2])
    return np.sort(np.append(edges, outer[is_common(np.array([lowest, highest]))]))


def _scale(tally: Tally, settings: Settings) -> tuple[str, bool] | None:
    return (
        (tally.scores.kind, tally.scores.falling) if tally.scores and settings.positive is not None else None
    )
