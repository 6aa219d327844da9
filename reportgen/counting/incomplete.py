"""What is known of the cases that were left out, so that no requirement rests on those that remain."""

from collections import defaultdict
from datetime import date
from statistics import median_low

import numpy as np

from reportgen.compute.corrections import Checking
from reportgen.compute.tally import Ints
from reportgen.counting.account import Account
from reportgen.counting.query import SCORE_BAND
from reportgen.counting.raw_counts import Mask, combinations, sums
from reportgen.report.evaluation import ON_PURPOSE, Exclusion, Incomplete, combined
from reportgen.report.parts import MATERIAL_CHANGE
from reportgen.report.record import Level

_SHORTEST_GAP = 5  # days


def is_incomplete(account: Account) -> Mask:
    chosen: Mask = np.zeros_like(account.evaluated)
    for reason in account.left_out.keys() - ON_PURPOSE:
        chosen |= account.left_out[reason]
    return chosen


def incomplete_by(
    account: Account, chosen: Mask, codes: Ints, amounts: Ints | None = None
) -> dict[int, Incomplete]:
    """`codes` has the part of each chosen entry of the account. `amounts` are added up in place of cases."""
    if not chosen.any():
        return {}
    names, reasons = account.roles.classes, list(account.left_out)
    why = np.argmax([mask[chosen] for mask in account.left_out.values()], axis=0)
    actual, answer = (
        account.classes[key][chosen] for key in ("actual", account.roles.models[0].predicted_key)
    )
    if not account.roles.dataset.has_truth:
        actual = answer = np.full_like(answer, -1)
    if not account.roles.dataset.has_cut_off:
        answer = np.full_like(answer, -1)
    amounts = account.cases if amounts is None else amounts
    examples, numbers = combinations([codes, why, actual, answer])
    found = defaultdict(list)
    for at, cases in zip(examples, sums(numbers, amounts[chosen], len(examples)).tolist(), strict=True):
        truth, given = (None if each[at] < 0 else names[each[at]] for each in (actual, answer))
        found[int(codes[at])].append(_described(reasons[why[at]], truth, given, cases))
    return {code: combined(parts) for code, parts in found.items()}


def _described(reason: Exclusion, truth: str | None, answer: str | None, cases: int) -> Incomplete:
    if reason in ("filter_undecided", "missing_cluster"):
        return Incomplete(unplaced=cases)
    if reason == "missing_date":
        return Incomplete(undated=cases)
    if truth is None:
        return Incomplete(unlabelled=cases) if answer is None else Incomplete(unchecked={answer: cases})
    if answer is None:
        return Incomplete(unanswered={truth: cases})
    table = {truth: {answer: cases}}
    return Incomplete(unopposed=table) if reason == "missing_challenger" else Incomplete(unscored=table)


def truth_follows_score(account: Account, level: Level) -> bool:
    """With no cut-off: whether a case has a truth depends on its score, for enough cases to matter."""
    if SCORE_BAND not in account.raw.keys:
        return False
    coded = account.raw.keys[SCORE_BAND]
    unchecked = is_incomplete(account) & (account.classes["actual"] < 0) & coded.map(bool, bool)
    rarer = np.bincount(
        account.classes["actual"][account.evaluated], account.cases[account.evaluated], 2
    ).min()
    if account.cases[unchecked].sum() <= MATERIAL_CHANGE * rarer:
        return False
    bands, band = np.unique(coded.integers(), return_inverse=True)
    cases = np.array(
        [sums(band, account.cases * side, len(bands)) for side in (account.evaluated, unchecked)]
    )
    # Neighbouring bands are tested together, by the tenth of all cases that their middle lies in.
    tenth = (10 * (cases.sum(0).cumsum() - cases.sum(0) / 2) / cases.sum()).astype(np.int64)
    return Checking(*(sums(tenth, line, 11) for line in cases)).is_uneven(level)


def lost_with_truth(account: Account, level: Level) -> bool:
    """A challenger's answer shows that a case exists. Without its truth it cannot be put back as an error."""
    model, *rivals = (account.classes[each.predicted_key] >= 0 for each in account.roles.models)
    if not (rivals and account.roles.dataset.has_truth):
        return False
    wanted, known = account.evaluated | is_incomplete(account), account.classes["actual"] >= 0
    sides = wanted & ~model & np.logical_or.reduce(rivals), wanted & model
    checked, unchecked = (
        np.array([account.cases[side & own].sum() for side in sides]) for own in (known, ~known)
    )
    return bool(unchecked[0]) and Checking(checked, unchecked).is_uneven(level)


def uncovered(account: Account) -> tuple[date, date] | None:
    """The longest stretch of the window without an evaluated case, if the data's rhythm cannot explain it."""
    if account.window is None or account.days is None:
        return None
    first, last = (day.toordinal() for day in account.window)
    dated = np.unique(account.days[account.days > 0])
    if dated.tolist() in ([first], [last]):  # a snapshot
        return None
    marks = np.concatenate([[first - 1], np.unique(account.days[account.evaluated]), [last + 1]])
    at = int(np.diff(marks).argmax())
    start, end = int(marks[at]) + 1, int(marks[at + 1]) - 1
    # The lower median, or one stray date could pass for the rhythm of a feed that has hardly begun.
    days, usual = end - start + 1, median_low(np.diff(dated).tolist() or [0])
    if days >= _SHORTEST_GAP and days > max((last - first + 1) / 4, 2 * usual):
        return date.fromordinal(start), date.fromordinal(end)
    return None
