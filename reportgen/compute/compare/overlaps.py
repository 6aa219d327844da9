"""Finds the groups of two slices that differ by a few cases, whom a subtraction would single out.

The groups of both slices are the nodes of a graph, whose edges weigh the cases that two groups share. A cut
of small weight is a union of groups in one slice that is nearly a union in the other. Such cuts are sought
by contracting the edges that no lightest cut crosses, as in Padberg and Rinaldi's heuristic.
"""

from typing import NamedTuple

import numpy as np

from reportgen.compute.arrays import compact, sum_by
from reportgen.compute.tally import Flags, Ints


class _Edges(NamedTuple):
    first: Ints
    second: Ints
    cases: Ints

    @classmethod
    def of(cls, first: Ints, second: Ints, cases: Ints) -> "_Edges":
        """Adds up the cases of each pair, and drops the pairs that have none."""
        width = int(second.max(initial=0)) + 1
        pairs, pair = compact(first * width + second)
        totals = sum_by(pair, cases, len(pairs))
        return cls(pairs[totals > 0] // width, pairs[totals > 0] % width, totals[totals > 0])


def merge_overlapping(rows: Ints, codes: Ints, other: Ints, cases: Ints, min_group: int) -> Ints:
    """Merges rows of a slice until no subtraction from the rows of another leaves under `min_group` cases.

    `rows` has the row that shows each group. By cell, `codes` has the group and `other` the other's row.
    """
    shared = _Edges.of(codes, other, cases)
    # A row of the other slice that is small by itself is not hidden by any merge in this one.
    is_large = sum_by(shared.second, shared.cases, int(other.max()) + 1)[shared.second] >= min_group
    groups, others, cases = (line[is_large] for line in shared)
    while True:
        edges = _Edges.of(rows[groups], others + len(rows), cases)
        inside = _thin_cut(edges, min_group)
        if inside is None:
            return rows
        crossing = np.flatnonzero(inside[edges.first] != inside[edges.second])[0]
        row, straddled = edges.first[crossing], edges.second[crossing]
        across = (edges.second == straddled) & (inside[edges.first] != inside[row])
        rows = np.where(rows == row, edges.first[across][edges.cases[across].argmax()], rows)


def _thin_cut(edges: _Edges, min_group: int) -> Flags | None:
    """Marks some nodes that share at least one case with the rest, and fewer than `min_group`."""
    size = int(edges.second.max(initial=0)) + 1
    merged = np.arange(size)
    while len(edges.cases):
        degrees = sum_by(edges.first, edges.cases, size) + sum_by(edges.second, edges.cases, size)
        is_union = np.bincount(merged, minlength=size) > 1
        if len(thin := np.flatnonzero(is_union & (degrees > 0) & (degrees < min_group))):
            inside: Flags = merged == thin[0]
            return inside
        lighter_end = np.minimum(degrees[edges.first], degrees[edges.second])
        heavy = (edges.cases >= min_group) | (2 * edges.cases > lighter_end)
        if not heavy.any():
            return None
        component = components(edges.first[heavy], edges.second[heavy], size)
        merged, first, second = component[merged], component[edges.first], component[edges.second]
        edges = _Edges.of(
            np.minimum(first, second), np.maximum(first, second), edges.cases * (first != second)
        )
    return None


def components(first: Ints, second: Ints, size: int) -> Ints:
    """Gives each node of a graph the lowest node that it is connected to."""
    lowest = np.arange(size)
    while True:
        joined = lowest.copy()
        np.minimum.at(joined, first, lowest[second])
        np.minimum.at(joined, second, lowest[first])
        if (joined == lowest).all():
            return lowest
        lowest = joined[joined]
