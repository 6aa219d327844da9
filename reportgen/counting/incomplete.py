"""What is known of the cases that were left out, so that no requirement rests on those that remain."""

from collections import defaultdict
from datetime import date

import numpy as np

from reportgen.compute.tally import Ints
from reportgen.counting.account import Account
from reportgen.counting.raw_counts import Mask, combinations, sums
from reportgen.report.evaluation import WANT_OF_LABELS, Incomplete, combined

_SHORTEST_GAP = 5  # days


def lacks_labels(account: Account) -> Mask:
    chosen: Mask = np.zeros_like(account.evaluated)
    for reason in WANT_OF_LABELS:
        chosen |= account.left_out.get(reason, False)
    return chosen


def incomplete_by(account: Account, chosen: Mask, codes: Ints) -> dict[int, Incomplete]:
    """`codes` has the part of each chosen entry of the account."""
    if not chosen.any():
        return {}
    names, model = account.roles.classes, account.roles.models[0]
    actual, answer = (account.classes[key][chosen] for key in ("actual", model.predicted_key))
    examples, numbers = combinations([codes, actual, answer])
    found = defaultdict(list)
    for at, cases in zip(examples, sums(numbers, account.cases[chosen], len(examples)).tolist(), strict=True):
        truth, given = (None if each[at] < 0 else names[each[at]] for each in (actual, answer))
        if truth is None:
            part = Incomplete(unlabelled=cases) if given is None else Incomplete(unchecked={given: cases})
        elif given is None:
            part = Incomplete(unanswered={truth: cases})
        else:
            part = Incomplete(partly_answered={truth: {given: cases}})
        found[int(codes[at])].append(part)
    return {code: combined(parts) for code, parts in found.items()}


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
    days, usual = end - start + 1, np.median(np.diff(dated)) if len(dated) > 1 else 0
    if days >= _SHORTEST_GAP and days > max((last - first + 1) / 4, 2 * usual):
        return date.fromordinal(start), date.fromordinal(end)
    return None
