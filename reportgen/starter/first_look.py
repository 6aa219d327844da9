"""A first look at a data file: its columns, and the values in them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from reportgen.config.dataset import ColumnRef, FileSource
from reportgen.config.root import MAX_CLASSES
from reportgen.errors import DataError
from reportgen.sources.columns import find_column, fold_name, matching_columns
from reportgen.sources.files import open_files
from reportgen.sources.table import Column, SourceTable
from reportgen.starter.classes import is_score

_PREVIEW_ROWS = 200


class Data:
    """The data file and the file to join, with headers found from the `names` chosen so far."""

    def __init__(
        self, connection: DuckDBPyConnection, sources: dict[str, FileSource], names: Sequence[str]
    ) -> None:
        self._connection = connection
        wanted = [ColumnRef(column=name) for name in names]
        self._tables = [
            open_files(connection, source, path, Path(), wanted, partial=len(sources) > 1)
            for path, source in sources.items()
        ]
        self.columns = [column for table in self._tables for column in table.columns]

    def ref(self, name: str, key: str) -> ColumnRef:
        """A number that is no column's name is a position."""
        ref = ColumnRef(column=name)
        number = name.removeprefix("column ")
        if number.isdecimal() and int(number) and not matching_columns(self.columns, ref):
            ref = ColumnRef(position=int(number))
        _, column = self._find(ref, key)
        return ref if ref.position else ColumnRef(column=column.name)

    def shared_names(self) -> list[str]:
        first, second = self._tables
        others = {fold_name(column.name) for column in second.columns} - {""}
        if shared := [column.name for column in first.columns if fold_name(column.name) in others]:
            return shared
        raise DataError(f"{first.name} and {second.name} have no column in common to match rows on.")

    def preview(self) -> dict[str, str]:
        """The columns, each with a few of its values."""
        options = {}
        for table in self._tables:
            uses = Counter(column.name for column in table.columns)
            for column, values in self._first_values(table).items():
                name = column.name if column.name and uses[column.name] == 1 else f"column {column.position}"
                options[name] = ", ".join(value[:20] for value in values[:3]) + (", …" if values[3:] else "")
        return options

    def column(self, ref: ColumnRef, key: str) -> tuple[str, int]:
        """What a name and a position that mean one column have in common."""
        table, column = self._find(ref, key)
        return table.name, column.position

    def sample(self, ref: ColumnRef) -> list[str]:
        table, column = self._find(ref, "predicted")
        return self._first_values(table)[column]

    def labels(self, ref: ColumnRef, key: str) -> Counter[str]:
        """How often each value occurs."""
        table, column = self._find(ref, key)
        with _explained(table):
            rows = self._connection.execute(
                f"SELECT CAST({column.sql} AS VARCHAR), count(*) FROM {table.relation} GROUP BY 1 "
                f"LIMIT {4 * MAX_CLASSES}"
            ).fetchall()
        counts = Counter({value: count for value, count in rows if value and value.strip()})
        where = f"--{key}: column {str(ref)!r} of {table.name}"
        if is_score(counts):
            raise DataError(f"{where} holds scores, not labels. Give a score with --probability or --score.")
        if len(rows) == 4 * MAX_CLASSES or (len(counts) > 50 and max(counts.values()) == 1):
            raise DataError(f"{where} has too many different values to be labels. Is it an id?")
        if fold_name(column.name) in set(map(fold_name, counts)):
            raise DataError(
                f"{where} is named like one of its values. The file needs one header, at its top."
            )
        return counts

    def _find(self, ref: ColumnRef, key: str) -> tuple[SourceTable, Column]:
        holders = [table for table in self._tables if matching_columns(table.columns, ref)]
        table = holders[0] if holders else self._tables[-1 if key == "actual" else 0]
        return table, find_column(table, ref, f"--{key}")

    def _first_values(self, table: SourceTable) -> dict[Column, list[str]]:
        with _explained(table):
            rows = self._connection.execute(
                f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM {table.relation} LIMIT {_PREVIEW_ROWS}"
            ).fetchall()
        if not rows:
            raise DataError(f"{table.name} has a header but no rows.")
        return {
            column: list(dict.fromkeys(" ".join(cell.split()) for cell in cells if cell))
            for column, cells in zip(table.columns, zip(*rows, strict=True), strict=True)
        }


@contextmanager
def _explained(table: SourceTable) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise (table.explain(error) or error) from None
