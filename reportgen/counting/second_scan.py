"""A second look at the rows that the first query showed to be evaluated, for their scores."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reportgen.compute.tally import Ints, ScoreColumn
from reportgen.counting.account import Account
from reportgen.counting.cells import CellIndex, period_starts
from reportgen.counting.exact_scores import exact_scores
from reportgen.counting.faults import one_of
from reportgen.counting.query import Query
from reportgen.counting.raw_counts import sums
from reportgen.errors import DataError
from reportgen.sources.engines.remote_table import RemoteTable


class Evaluated:
    """`rows` is SQL for a FROM clause, and `keys` are what tells their cells apart."""

    def __init__(self, table: RemoteTable, query: Query, account: Account, cell_index: CellIndex) -> None:
        self.table, self.query, self.account = table, query, account
        self.cells, self.ratio_masses = cell_index.cells, cell_index.ratio_masses
        roles, chosen, coded = query.roles, account.evaluated, account.raw.keys
        states = [model.state_key for model in roles.models if model.scores]
        # The keys to entry by, each with its text for every evaluated entry.
        self._texts = {
            key: coded[key].map(lambda value: value, object)[chosen]
            for key in query.keys
            if key not in (*states, *query.commas, "kept", "day_key")
        }
        # Only conditions that leave something out: a planner takes each for one that few rows meet.
        terms = ["TRUE"]
        for key in (*states, *roles.labels, "kept", "day_key"):
            if key in coded and len(values := coded[key].among(chosen)) < len(coded[key].values):
                terms.append(one_of(query.as_text(key), values))
        if roles.dataset.cluster and None in coded["cluster_id"].values:
            terms.append(f"{query.as_text('cluster_id')} IS NOT NULL")
        period = f", {_period(self._calendar())} AS period_key" if roles.dataset.date else ""
        self.rows = f"(SELECT *{period} FROM {query.cases()} WHERE {' AND '.join(terms)}) AS cases"
        self.keys = list(self._texts)
        found = zip(cell_index.cell_of_entry[chosen].tolist(), account.repeats[chosen].tolist(), strict=True)
        self._found = dict(zip(zip(*self._texts.values(), strict=True), found, strict=True))

    def _calendar(self) -> dict[int, list[str]]:
        """The evaluated days of each period, as they are written. Periods make far fewer cells than days."""
        account, unit = self.account, self.query.roles.dataset.period
        assert account.days is not None
        days = account.days[account.evaluated]
        periods = period_starts(days, unit).view(np.int64) if unit else np.zeros_like(days)
        self._texts["period_key"] = periods.astype(str).astype(object)
        written = account.raw.keys["day_key"].map(lambda value: value, object)[account.evaluated]
        calendar = defaultdict(list)
        for period, day in sorted(set(zip(periods.tolist(), written, strict=True))):
            calendar[period].append(day)
        return calendar

    def run(self, grouped: str, figures: Sequence[str]) -> Iterator[tuple[int, int, Sequence[Any]]]:
        """The cell, the cases and the `figures` of each row of a query that has the keys, `n` and those."""
        keys = ", ".join(map(self.query.as_text, self.keys))
        width = len(self.keys)
        for row in self.table.run(f"SELECT {keys}, n, {', '.join(figures)} FROM ({grouped}) AS cases"):
            # Rows with a count of zero have no cell. Any other that is missed fails `check`.
            if found := self._found.get(tuple(row[:width])):
                yield found[0], found[1] * int(row[width]), row[width + 1 :]

    def check(self, cells: Ints, cases: Ints) -> None:
        """Spark has no snapshot, and a query may give other rows each time."""
        if not np.array_equal(sums(cells, cases, len(self.cells.count)), self.cells.count):
            raise DataError(
                f"The rows of {self.table.name} changed between two looks at them. Count rows that stay the "
                "same: a table that is not being written, or a query with no sampling and no unordered LIMIT."
            )

    def exact_scores(self) -> dict[str, ScoreColumn]:
        inputs = self.query.row_inputs
        by = ", ".join([*self.keys, *inputs])
        cells, cases, values = array("q"), array("q"), array("d")
        for cell, count, scores in self.run(
            f"SELECT {by}, count(*) AS n FROM {self.rows} GROUP BY {by}", inputs
        ):
            cells.append(cell)
            cases.append(count)
            values.extend(scores)
        self.check(np.asarray(cells), np.asarray(cases))
        columns = np.asarray(values).reshape(-1, len(inputs)).T + 0.0  # as locally, no -0.0
        pieces = {name: [column] for name, column in zip(inputs, columns, strict=True)}
        return exact_scores(pieces, np.ones(len(cells), dtype=np.int64), np.asarray(cells), np.asarray(cases))


def _period(calendar: dict[int, list[str]]) -> str:
    """SQL that finds a day's period by halving."""
    periods = list(calendar.items())
    if len(periods) == 1:
        return str(periods[0][0])
    early, late = dict(periods[: len(periods) // 2]), dict(periods[len(periods) // 2 :])
    is_early = one_of("day_key", [day for days in early.values() for day in days])
    return f"CASE WHEN {is_early} THEN {_period(early)} ELSE {_period(late)} END"
