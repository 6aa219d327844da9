"""Raw slice values as named groups, in the order to show them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.compute.tally import Grouping, Ints
from reportgen.config.dataset import SliceRef
from reportgen.counting.account import Account
from reportgen.counting.faults import MAX_GROUPS, SLICE_ADVICE, too_many_groups
from reportgen.counting.incomplete import incomplete_by
from reportgen.counting.raw_counts import Mask, combinations
from reportgen.counting.spelling import group_identity, tidy
from reportgen.errors import DataError

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_INTERVAL = re.compile(r"[(\[](-?(?:inf|[0-9]+(?:\.[0-9]+)?)),")
_CROSS = " × "
_FEW_GROUPS = 20  # so few are never taken for ids


@dataclass(frozen=True)
class Named:
    """The groups of one column, and the group of each evaluated entry of the account."""

    names: list[str]
    codes: Ints
    # Of each incomplete entry. A value that no evaluated case has gets a code past the names.
    incomplete_codes: Ints
    empty: int  # the code of the empty value


def name_groups(account: Account, ref: SliceRef, incomplete: Mask) -> Named:
    coded = account.raw.keys[account.roles.slices[ref]]
    if ref.edges:
        bands = coded.integers(empty := len(ref.edges) + 1)
        return Named([*_band_names(ref.edges), ""], bands[account.evaluated], bands[incomplete], empty)
    spellings: defaultdict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for value, cases in coded.cases(account.evaluated, account.cases).items():
        spellings[group_identity(value or "")][tidy(value or "")] += cases
    if len(spellings) > max(_FEW_GROUPS, account.rows.evaluated * 2 / 3):
        raise DataError(
            f"{account.roles.table.name}: the slice {str(ref)!r} has {len(spellings):,} groups for "
            f"{account.rows.evaluated:,} cases, so it holds ids or measurements. {SLICE_ADVICE}"
        )
    numeric = all(_NUMBER.fullmatch(group) for group in spellings if group)
    order = sorted(spellings, key=lambda group: (not group, _size(group, numeric), _natural(group), group))
    names = [max(sorted(spellings[group]), key=spellings[group].__getitem__) for group in order]
    if account.roles[ref].kind == "float" and not any("." in group for group in order):
        names = order  # whole numbers, which the .0 of their type would hide
    index = {group: at for at, group in enumerate(order)}
    codes = coded.map(lambda value: index.setdefault(group_identity(value or ""), len(index)))
    return Named(names, codes[account.evaluated], codes[incomplete], index.get("", -1))


def cross(
    account: Account, refs: tuple[SliceRef, ...], parts: list[Named], cells: Ints, incomplete: Mask
) -> Grouping:
    """The combinations that occur. `cells` has one entry of each cell."""
    columns = [part.codes[cells] for part in parts]
    examples, codes = combinations(columns)
    if len(examples) > MAX_GROUPS:
        raise too_many_groups(account.roles, refs, f"{len(examples):,}")
    names = {}
    for example in examples:
        values = [part.names[column[example]] for part, column in zip(parts, columns, strict=True)]
        # Quoted, or ("a × b", "c") and ("a", "b × c") would share a name.
        names[_CROSS.join(f'"{v}"' if "×" in v and len(parts) > 1 else v for v in values)] = tuple(values)
    groups, unevaluated = _groups_of_incomplete(parts, [column[examples] for column in columns])
    left_out = incomplete_by(account, incomplete, groups)
    return Grouping(
        tuple(map(str, refs)), tuple(names), codes, left_out, unevaluated, crossed=names if parts[1:] else {}
    )


def _groups_of_incomplete(parts: list[Named], groups: list[Ints]) -> tuple[Ints, int]:
    """Each incomplete entry's group, or -1; and the number of other groups that those name in full."""
    size = len(groups[0])
    _, numbers = combinations(
        [np.append(own, part.incomplete_codes) for own, part in zip(groups, parts, strict=True)]
    )
    known = np.full(numbers.max() + 1, -1)
    known[numbers[:size]] = np.arange(size)
    codes = known[numbers[size:]]
    named = np.logical_and.reduce([part.incomplete_codes != part.empty for part in parts])
    return codes, len(np.unique(numbers[size:][named & (codes < 0)]))


def _band_names(edges: tuple[float, ...]) -> list[str]:
    marks = [np.format_float_positional(edge, trim="-").replace("-", "−") for edge in edges]
    return [f"< {marks[0]}", *(f"{low}–<{high}" for low, high in pairwise(marks)), f"≥ {marks[-1]}"]


def _size(group: str, numeric: bool) -> float:
    """Numbers go by value, and so do intervals as pandas and R write them, such as (-1, 5]."""
    if interval := _INTERVAL.match(group):
        return float(interval[1])
    return float(group) if numeric and group else 0


def _natural(group: str) -> list[tuple[int, str]]:
    """Site 2 comes before site 10."""
    runs = re.split("([0-9]+)", group)
    return [(len(run.lstrip("0")), run.lstrip("0")) if at % 2 else (0, run) for at, run in enumerate(runs)]
