"""The evaluated entries merged into cells, in an order that depends on nothing but their values."""

from dataclasses import replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from reportgen.compute.tally import Cells, Floats, Ints, Rival, ScoreColumn, Scored, Tally, Timeline
from reportgen.counting.account import Account
from reportgen.counting.group_names import cross, name_groups
from reportgen.counting.incomplete import incomplete_by, is_incomplete
from reportgen.counting.raw_counts import combinations, sums
from reportgen.counting.raw_values import first_and_last
from reportgen.counting.roles import Predictor
from reportgen.counting.weights import bases, whole
from reportgen.report.parts import PeriodUnit

ScoreColumns = dict[tuple[int, int], ScoreColumn]  # by model and class
_ORDINAL_OF_1970 = date(1970, 1, 1).toordinal()


class CellIndex:
    def __init__(self, account: Account) -> None:
        self._roles = roles = account.roles
        chosen, clusters = account.evaluated, account.raw.clusters
        classes = {key: values[chosen] for key, values in account.classes.items()}
        incomplete = is_incomplete(account)
        together = np.zeros(incomplete.sum(), np.int64)
        self._incomplete = incomplete_by(account, incomplete, together).get(0)
        named = {ref: name_groups(account, ref, incomplete) for ref in roles.slices}
        self.dates = None if account.days is None else first_and_last(account.days[chosen])

        columns = [classes["actual"], *(classes[model.predicted_key] for model in roles.models)]
        columns += [part.codes for part in named.values()]
        starts = None
        if (unit := roles.dataset.period) and account.days is not None:
            starts = period_starts(account.days[chosen], unit)
            columns.append(starts.view(np.int64))
        if clusters is not None:
            clusters = combinations([clusters[chosen]])[1]
            columns.append(clusters)
        if account.bands is not None:
            columns.append(account.bands[chosen])
        examples, numbers = combinations(columns)

        self.cell_of_entry: Ints = np.full(len(chosen), -1)  # -1 where it is not evaluated
        self.cell_of_entry[chosen] = numbers
        self.answers = [classes[model.predicted_key][examples] for model in roles.models]
        self.cells = Cells(
            classes["actual"][examples],
            self.answers[0],
            sums(numbers, account.cases[chosen], len(examples)),
            None if clusters is None else clusters[examples],
        )
        self.ratio_masses: Floats | None = None  # by cell: the mass that a row's ratio of 1 stands for
        self._incomplete_mass = None
        if account.weighing and account.bands is not None:
            masses, scale = account.weighing
            weight = sums(numbers, whole(masses[chosen]), len(examples))
            self.cells = replace(self.cells, weight=weight, scale=scale)
            self.ratio_masses = bases(account.bands[chosen][examples]) / scale
            self._incomplete_mass = incomplete_by(
                account, incomplete, together, np.rint(masses).astype(np.int64)
            ).get(0)
        self._slices = {
            name: cross(account, refs, [named[ref] for ref in refs], examples, incomplete)
            for name, refs in roles.groupings.items()
        }
        self._timeline = None
        if unit and starts is not None and self.dates:
            first, last = account.window or self.dates
            self._timeline = Timeline(unit, starts[examples], first, last)

    def tally(self, scores: ScoreColumns) -> Tally:
        lead, *rivals = self._roles.models
        challengers = {
            str(model.name): Rival(self.answers[model.number], _scored(model, scores)) for model in rivals
        }
        return Tally(
            self.cells,
            _scored(lead, scores),
            self._slices,
            self._timeline,
            challengers,
            self._incomplete,
            self._incomplete_mass,
            bool(self._roles.dataset.no_answer),
        )


def _scored(model: Predictor, scores: ScoreColumns) -> Scored | None:
    columns = {at: column for (number, at), column in scores.items() if number == model.number}
    if not columns:
        return None
    return Scored(
        "probability" if model.is_probability else "score", columns, model.answers.threshold, model.falling
    )


def period_starts(ordinals: Ints, unit: PeriodUnit) -> NDArray[np.datetime64]:
    if unit == "week":
        ordinals = ordinals - (ordinals - 1) % 7  # the first ordinal is a Monday
    days = (ordinals - _ORDINAL_OF_1970).astype("datetime64[D]")
    if unit in ("day", "week"):
        return days
    months = {"month": 1, "quarter": 3, "year": 12}[unit]
    firsts = days.astype("datetime64[M]").view(np.int64) // months * months
    return firsts.astype("datetime64[M]").astype("datetime64[D]")
