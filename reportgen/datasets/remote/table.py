"""A table or a query on another engine."""

from collections.abc import Iterator, Sequence
from typing import Any

from reportgen.datasets.engine import identifier
from reportgen.datasets.expressions import text
from reportgen.datasets.remote.server import Server
from reportgen.datasets.remote.translate import translate
from reportgen.datasets.table import Column, Place, Table
from reportgen.errors import DataError, ReportgenError
from reportgen.report.source import InputFile

MAX_RETURNED = 10_000_000  # rows, over all the queries for one dataset


class RemoteTable(Table):
    """Speaks DuckDB's dialect, in which two names stand for the user's own SQL."""

    relation = "the_source"

    def __init__(self, server: Server) -> None:
        self._server, self.name = server, server.name
        self._verbatim = {self.relation: server.source}
        self.where = None
        if server.where:
            self.where = "the_condition"
            self._verbatim[self.where] = server.where
        described = server.describe()
        self.columns = tuple(
            Column(name.strip(), type_.sql.format(identifier(name)), type_.kind, position)
            for position, (name, type_) in enumerate(described, 1)
        )
        self.singles = {
            column.sql for column, (_, type_) in zip(self.columns, described, strict=True) if type_.single
        }
        self._returned = 0

    def translate(self, sql: str) -> str:
        return translate(sql, self._server.dialect, self._verbatim)

    def run(self, sql: str) -> Iterator[Sequence[Any]]:
        for row in self._server.run(self.translate(sql)):
            self._returned += 1
            if self._returned > MAX_RETURNED and not self._server.in_process:
                raise DataError(
                    f"The tally of {self.name} has more than {MAX_RETURNED:,} entries, "
                    "too many to bring back. Use fewer slices or scores, longer periods, or fewer rows."
                )
            yield row

    def locate(self, condition: str, value: str) -> Place | None:
        """Rows here have no order and no number."""
        found = list(
            self.run(f"SELECT {text(value)} FROM {self.relation} AS source WHERE {condition} LIMIT 1")
        )
        return Place(self.name, found[0][0]) if found else None

    def explain(self, error: Exception) -> ReportgenError | None:
        return self._server.explain(error)

    def finish(self) -> list[InputFile]:
        return []
