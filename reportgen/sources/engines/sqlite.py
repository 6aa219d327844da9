"""A SQLite file, through the standard library."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from reportgen.config.dataset import Dataset
from reportgen.errors import DataError, ReportgenError
from reportgen.sources.engines.lenient import LenientServer
from reportgen.sources.engines.remote_table import NUMBER
from reportgen.sources.engines.server import ColumnType
from reportgen.sources.engines.url import Address
from reportgen.sources.scratch import no_room


class SQLite(LenientServer):
    dialect = "sqlite"
    in_process = True

    def __init__(self, address: Address, dataset: Dataset, file: Path) -> None:
        super().__init__(address, dataset)
        self._file, self.engine = file, f"SQLite {sqlite3.sqlite_version}"

    @contextmanager
    def connected(self) -> Iterator[None]:
        uri = f"{self._file.resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True, timeout=self.dataset.timeout)) as self._connection:
            functions: dict[str, Any] = {
                "regexp_matches": _matches,
                "regexp_replace": _replace,
                "text_as_number": _number,
                "local_day": self._local_day,
            }
            for name, function in functions.items():
                self._connection.create_function(name, -1, function, deterministic=True)
            self._connection.execute("BEGIN")
            yield

    def describe(self) -> list[tuple[str, ColumnType]]:
        """A declared type binds no cell, and a declared collation could merge two classes."""
        cursor = self._connection.execute(f"SELECT * FROM {self.source} AS source LIMIT 0")
        cell = ColumnType("text", '({} COLLATE "binary")')
        return self.checked([(name, cell) for name, *_ in cursor.description])

    def run(self, sql: str) -> Iterable[Sequence[Any]]:
        return self._connection.execute(sql)

    def cancel(self) -> None:
        self._connection.interrupt()

    def explain(self, error: Exception) -> ReportgenError | None:
        if not isinstance(error, sqlite3.Error):
            return None
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
            return no_room()  # the file itself is only read
        advice = self.advice() if "no such column" in str(error) else ""
        return DataError(f"SQLite cannot count {self.name} in {self._file.name}: {error}.{advice}")

    def _local_day(self, moment: str | int) -> str | None:
        """Of ISO text with an offset, or of seconds since 1970."""
        zone = ZoneInfo(self.dataset.timezone)
        if isinstance(moment, int):
            return str(datetime.fromtimestamp(moment, zone).date())
        with suppress(ValueError, OverflowError):
            return str(datetime.fromisoformat(moment.replace(" UTC", "Z")).astimezone(zone).date())
        return None


def _matches(cell: object, pattern: str) -> bool | None:
    return None if cell is None else bool(re.search(pattern, str(cell)))


def _replace(cell: object, pattern: str, replacement: str) -> str | None:
    return None if cell is None else re.sub(pattern, replacement, str(cell), count=1)


def _number(cell: object) -> float | None:
    return float(cell) if isinstance(cell, str) and re.match(NUMBER, cell) else None
