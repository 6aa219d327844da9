"""Rows that never arrived cannot be imputed, so a window is checked by the cases of each day.

It is not covered if some stretch of it runs, beyond chance, at under a tenth of the daily rate of the rest,
for longer than the data's rhythm allows.
"""

from datetime import date
from math import ceil
from statistics import median_low

import numpy as np
from msgspec.structs import replace

from reportgen.compute.arrays import compact, sum_by
from reportgen.compute.inference.tails import binomial_tails
from reportgen.compute.tally import Ints
from reportgen.counting.account import Account
from reportgen.report.source import Rhythm, Source

# The usual days from one batch to the next, and the most days in a row that may have next to no cases.
RHYTHMS: dict[Rhythm, tuple[int, int]] = {
    "daily": (1, 4),
    "weekly": (7, 10),
    "monthly": (30, 34),
    "quarterly": (91, 95),
    "yearly": (365, 369),
}
_THIN = 0.1  # of the usual rate
_SIGNIFICANCE = 0.01  # over all the days on which a stretch could start
_DAYS_A_BATCH = 4  # at most


def with_window_coverage(source: Source, account: Account) -> Source:
    """Adds the stretch that is not covered, if there is one, and what the check assumed."""
    if account.window is None or account.days is None:
        return source
    dataset, (first, last) = account.roles.dataset, account.window
    closed = [
        (max(span.first, first), min(span.last, last))
        for span in dataset.closed
        if span.first <= last and first <= span.last
    ]
    dated = (account.days > 0) & (account.cases > 0)
    days, position = compact(account.days[dated])
    cases = sum_by(position, account.cases[dated], len(days))
    inside = (first.toordinal() <= days) & (days <= last.toordinal())
    rhythm = _rhythm(dataset.arrives, days, cases, inside, (last - first).days + 1)

    calendar = np.arange(first.toordinal(), last.toordinal() + 1)
    daily, is_open = np.zeros(len(calendar), np.int64), np.ones(len(calendar), bool)
    daily[days[inside] - calendar[0]] = cases[inside]
    for start, end in closed:
        is_open[(start - first).days : (end - first).days + 1] = False
    calendar, daily = calendar[is_open], daily[is_open]
    source = replace(source, arrives=rhythm, closed=closed)
    if (stretch := thin_stretch(daily, rhythm)) is None:
        return source
    start_day, end_day = (date.fromordinal(int(day)) for day in calendar[stretch][[0, -1]])
    return replace(source, uncovered=(start_day, end_day), uncovered_cases=int(daily[stretch].sum()))


def _rhythm(declared: Rhythm | None, days: Ints, cases: Ints, inside: np.ndarray, length: int) -> Rhythm:
    """It is as declared, unless the window has cases on far more days; else as the other dates show."""
    batches = cases >= _THIN * cases[inside].mean()  # a stray date is no batch
    days, inside = days[batches], inside[batches]
    if declared and inside.sum() <= _DAYS_A_BATCH * ceil(length / RHYTHMS[declared][0]):
        return declared
    gaps, within = np.diff(days), inside[1:] & inside[:-1]
    if np.count_nonzero(~within) < 2:
        return "daily"
    usual = min(median_low(each.tolist()) for each in (gaps[~within], gaps[within]) if len(each))
    return next((name for name, (_, longest) in RHYTHMS.items() if usual - 1 <= longest), "yearly")


def thin_stretch(daily: Ints, rhythm: Rhythm) -> slice | None:
    """Finds the least likely stretch of days that is too long and too thin, by a binomial test."""
    period, longest = RHYTHMS[rhythm]
    size, total = len(daily), int(daily.sum())
    if not total:
        return slice(0, size) if size else None
    # A stretch is longest where it starts just after a day with cases, and ends just before one.
    filled, before = daily.nonzero()[0], np.append(0, daily.cumsum()).astype(float)
    ends, found = np.append(filled, size), []
    for start in np.append(0, filled + 1).tolist():
        stops = ends[ends > start + longest]
        days, cases = stops - start, before[stops] - before[start]
        rest = np.maximum(size - days, period)  # a batch stands for a whole period, though it has one day
        thin = cases / days < _THIN * (total - cases) / rest
        if thin.any():
            share, cases = (days / (days + rest))[thin], cases[thin]
            others = total - cases
            deviance = cases * np.log(np.maximum(cases, 1) / (total * share))
            deviance += others * np.log(others / (total * (1 - share)))
            at = int(deviance.argmax())
            found.append((float(deviance[at]), start, int(stops[thin][at]), int(cases[at]), float(share[at])))
    if not found:
        return None
    _, start, stop, few, expected = max(found)
    return (
        slice(start, stop) if binomial_tails(few, total - few, expected)[1] * size <= _SIGNIFICANCE else None
    )
