"""A DuckDB file. The local engine reads it in place, so nothing is translated and scores stay exact."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from reportgen.config.dataset import Dataset
from reportgen.config.model import Config
from reportgen.datasets.columns import name_columns
from reportgen.datasets.engine import connect, identifier, literal
from reportgen.datasets.expressions import text
from reportgen.datasets.files.typed import describe
from reportgen.datasets.local import LocalCounter
from reportgen.datasets.opening import counting
from reportgen.datasets.remote.server import deadline, source_name, source_sql, table_parts
from reportgen.datasets.roles import Roles
from reportgen.datasets.table import Place, Table
from reportgen.datasets.watch import Progress
from reportgen.datasets.where_tree import confined, write
from reportgen.errors import DataError, ReportgenError
from reportgen.report.source import InputFile


@contextmanager
def open_duckdb(file: Path, config: Config, name: str, progress: Progress | None) -> Iterator[LocalCounter]:
    dataset = config.datasets[name]
    with connect() as connection, deadline(dataset.timeout, connection.interrupt, source_name(dataset)):
        table = _Stored(connection, file, dataset)
        with counting(connection, table, dataset, progress):
            table.attach()
            key, own = f"datasets.{name}.where", table_parts(dataset)
            where = dataset.where and write(connection, confined(connection, dataset.where, key, own))
            if where:  # bound as a filter, which may hold a window, but no unnest to multiply the rows
                connection.sql(f"FROM {table.relation} AS source QUALIFY count(*) OVER () > 0 AND {where}")
            counter = LocalCounter(connection, "database", Roles(config, name, table), where)
            counter.statement = counter.query.tally()
            yield counter


class _Stored(Table):
    def __init__(self, connection: DuckDBPyConnection, file: Path, dataset: Dataset) -> None:
        self._connection, self._file = connection, file
        self.name, self.relation = source_name(dataset), source_sql(dataset, identifier)

    def attach(self) -> None:
        """While the file is attached, no process can write to it."""
        self._connection.execute(
            f"ATTACH {literal(str(self._file))} AS stored (TYPE duckdb, READ_ONLY); USE stored"
        )
        if len(duckdb.extract_statements(f"FROM {self.relation}")) > 1:
            raise DataError("query must be a single SELECT.")
        fields = describe(self._connection, self.relation)
        columns = name_columns([field.name for field in fields], [field.kind for field in fields])
        # A declared collation could merge two classes or groups.
        self.columns = tuple(
            replace(column, sql=f'({field.sql} COLLATE "binary")' if field.kind == "text" else field.sql)
            for column, field in zip(columns, fields, strict=True)
        )

    def locate(self, condition: str, value: str) -> Place | None:
        query = f"SELECT {text(value)} FROM {self.relation} AS source WHERE {condition} LIMIT 1"
        found = self._connection.execute(query).fetchone()
        return Place(self.name, found[0]) if found else None

    def explain(self, error: Exception) -> ReportgenError | None:
        cause = str(error).partition("\n")[0].replace(str(self._file), self._file.name)
        return DataError(f"DuckDB cannot count {self.name} in {self._file.name}: {cause[:300]}")

    def finish(self) -> list[InputFile]:
        return []
