"""Counting with the DuckDB in this process."""

from collections import defaultdict
from typing import Literal

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection

from reportgen.compute.tally import Floats
from reportgen.datasets.account import Account
from reportgen.datasets.blanks import set_blanks_apart
from reportgen.datasets.cells import Arrangement, ScoreColumns
from reportgen.datasets.counter import Counter
from reportgen.datasets.groups import Coded, Groups
from reportgen.datasets.join import Joined
from reportgen.datasets.limits import MAX_SPELLINGS, too_many_values, watched_keys
from reportgen.datasets.model_scores import of_models
from reportgen.datasets.query import Query
from reportgen.datasets.roles import Roles
from reportgen.datasets.scores import exact_scores

_PEEK = 2 * MAX_SPELLINGS  # rows
_SCORES_A_BATCH = 25_000_000  # while it gathers a score, the engine needs four times the score's size


class LocalCounter(Counter):
    def __init__(
        self,
        connection: DuckDBPyConnection,
        kind: Literal["files", "frame", "database"],
        roles: Roles,
        where: str | None,
    ) -> None:
        self._connection, self.kind, self.engine = connection, kind, f"DuckDB {duckdb.__version__}"
        table = roles.table
        floats = [column.sql for column in roles.used if column.kind == "float"]
        types = connection.sql(f"SELECT {', '.join(floats)} FROM {table.relation}").types if floats else []
        singles = {sql for sql, type_ in zip(floats, types, strict=True) if type_.id == "float"}
        lacking = None
        if isinstance(table, Joined):
            lacking = table.lacking
            # A row with no partner cannot meet a condition on the other file, and must not vanish for that.
            where = where and f"coalesce({where}, nullif({lacking} IS NOT NULL, FALSE))"
        self.query = Query(roles, where, lacking, singles)

    def count(self) -> Groups:
        if not isinstance(self.query.roles.table, Joined):
            self._refuse_ids()
        self._scores = self._fill_groups()
        keys = [key for key in self.query.keys if key != "cluster_id"]
        values = {key: self._dictionary(key) for key in keys}
        codes = [f"coalesce(enum_code(CAST({key} AS {key}_values))::INTEGER + 1, 0) AS {key}" for key in keys]
        columns = self._connection.execute(f"SELECT n, {', '.join(codes)} FROM tally").fetchnumpy()
        groups = Groups(
            {key: Coded(values[key], np.asarray(columns[key])) for key in keys},
            np.asarray(columns["n"]),
            self._clusters(len(columns["n"])) if "cluster_id" in self.query.keys else None,
        )
        return set_blanks_apart(self.query, groups, lambda sql: self._connection.execute(sql).fetchall())

    def scores(self, account: Account, arrangement: Arrangement) -> ScoreColumns:
        columns = exact_scores(self._scores, account.groups.rows, arrangement.cell_of_group, account.weights)
        return of_models(columns, account, arrangement)

    def _refuse_ids(self) -> None:
        """From the first rows, before a column of ids can fill the memory with groups."""
        keys = watched_keys(self.query)
        first = f"(SELECT {', '.join(keys)} FROM {self.query.cases()} LIMIT {_PEEK})"
        distinct = ", ".join(f"count(DISTINCT {key})" for key in keys)
        counts = self._connection.execute(f"SELECT {distinct} FROM {first}").fetchall()[0]
        for key, count in zip(keys, counts, strict=True):
            if count > MAX_SPELLINGS:
                examples = self._connection.execute(
                    f"SELECT CAST({key} AS TEXT) FROM {first} LIMIT 4"
                ).fetchall()
                raise too_many_values(self.query, key, [value for (value,) in examples])

    def _fill_groups(self) -> dict[str, list[Floats]]:
        """Store the groups as the table `tally`. Gives their scores, group after group, a piece a batch."""
        run, inputs = self._connection.execute, self.query.score_inputs
        if not inputs:
            run(f"CREATE TEMP TABLE tally AS {self.query.tally()}")
            return {}
        # Adding zero turns -0.0, which would sort at random among the zeros, into 0.0.
        lists = [f"list(coalesce({name} + 0e0, 0)) AS {name}" for name in inputs]
        pieces = defaultdict(list)
        batches = self._batches()
        for batch in range(batches):
            only = f"hash({', '.join(inputs[:8])}) % {batches} = {batch}" if batches > 1 else ""
            run(f"CREATE TEMP TABLE batch AS {self.query.tally(also=lists, only=only)}")
            store = "INSERT INTO tally" if batch else "CREATE TEMP TABLE tally AS"
            run(f"{store} SELECT n, {', '.join(self.query.keys)} FROM batch")
            for name in inputs:
                pieces[name].append(
                    np.asarray(run(f"SELECT unnest({name}) AS v FROM batch").fetchnumpy()["v"])
                )
            run("DROP TABLE batch")
        return pieces

    def _batches(self) -> int:
        """Text is parsed once, whatever its size. Typed columns are quick to scan again."""
        roles = self.query.roles
        if any(column.kind == "text" for model in roles.models for column in model.scores.values()):
            return 1
        rows: int = self._connection.execute(f"SELECT count(*) FROM {roles.table.relation}").fetchall()[0][0]
        return rows * len(self.query.score_inputs) // _SCORES_A_BATCH + 1

    def _dictionary(self, key: str) -> list[str | None]:
        """Number a key's values inside the engine: millions of groups would be slow to fetch as text."""
        run = self._connection.execute
        distinct = f"SELECT DISTINCT {key} FROM tally WHERE {key} IS NOT NULL ORDER BY 1"
        watched = key in watched_keys(self.query)
        values = [
            value for (value,) in run(f"{distinct}{f' LIMIT {MAX_SPELLINGS + 1}' * watched}").fetchall()
        ]
        if watched and len(values) > MAX_SPELLINGS:
            raise too_many_values(self.query, key, values)
        run(f"CREATE TEMP TYPE {key}_values AS ENUM ({distinct})")
        return [None, *values]

    def _clusters(self, groups: int) -> np.ndarray:
        ranked = self._connection.execute(
            "SELECT rowid AS entry, dense_rank() OVER (ORDER BY cluster_id) AS place FROM tally "
            "WHERE cluster_id IS NOT NULL"
        ).fetchnumpy()
        clusters = np.full(groups, -1)
        clusters[ranked["entry"]] = ranked["place"]
        return clusters
