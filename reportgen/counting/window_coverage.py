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
from reportgen.counting.raw_counts import Mask
from reportgen.counting.weights import ZERO
from reportgen.report.source import Rhythm, Source

Span = tuple[date, date]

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
    weighs = True if account.bands is None else account.bands != ZERO
    dated = (account.days > 0) & (account.cases > 0) & weighs
    days, position = compact(account.days[dated])
    cases = sum_by(position, account.cases[dated], len(days))
    inside = (first.toordinal() <= days) & (days <= last.toordinal())
    rhythm = _rhythm(dataset.arrives, days, cases, inside, (last - first).days + 1)
    calendar = np.arange(first.toordinal(), last.toordinal() + 1)

    def by_day(counted: Mask) -> Ints:
        assert account.days is not None
        return sum_by(account.days[counted] - calendar[0], account.cases[counted], len(calendar))

    counted = account.in_scope & dated
    spans = [(max(span.first, first), min(span.last, last)) for span in dataset.closed]
    every_day = by_day(counted)
    closed = _truly_closed([(start, end) for start, end in spans if start <= end], every_day, first)
    is_open = _open_days(closed, first, len(calendar))
    daily = every_day[is_open]
    source = replace(source, arrives=rhythm, closed=closed)
    if stretch := thin_stretch(daily, rhythm):
        start, end = (date.fromordinal(int(day)) for day in calendar[is_open][stretch][[0, -1]])
        return replace(source, uncovered=(start, end), uncovered_cases=int(daily[stretch].sum()))
    silent = [
        model.name or ""
        for model in account.roles.models
        if (unanswered := counted & ~account.has_outputs(model)).any()
        and thin_stretch(daily - by_day(unanswered)[is_open], rhythm)
    ]
    return replace(source, silent_models=silent)


def _open_days(closed: list[Span], first: date, length: int) -> Mask:
    is_open = np.ones(length, bool)
    for start, end in closed:
        is_open[(start - first).days : (end - first).days + 1] = False
    return is_open


def _truly_closed(closed: list[Span], daily: Ints, first: date) -> list[Span]:
    """Keeps the spans that the data do not contradict. One that is as busy as the open days is open."""
    is_open = _open_days(closed, first, len(daily))
    usual = daily[is_open].mean() if is_open.any() else 0
    busiest = [daily[~_open_days([span], first, len(daily))].max() for span in closed]
    return [span for span, most in zip(closed, busiest, strict=True) if not most or most < usual]


def _rhythm(declared: Rhythm | None, days: Ints, cases: Ints, inside: np.ndarray, length: int) -> Rhythm:
    """Gives the declared rhythm unless far more days have cases, and else the one that the dates show."""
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
