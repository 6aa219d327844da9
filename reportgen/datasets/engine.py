"""The local SQL engine, and the quoting of text for it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from reportgen.errors import MachineError


@contextmanager
def connect() -> Iterator[DuckDBPyConnection]:
    """An in-memory database that downloads nothing, works in UTC and leaves no file behind."""
    with ExitStack() as stack:
        try:
            scratch = stack.enter_context(TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True))
        except OSError as error:
            raise MachineError(f"No temporary folder can be made: {error.strerror}. Set TMPDIR.") from None
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": scratch,
        }
        connection = stack.enter_context(duckdb.connect(config=settings))
        # The cache would keep every Parquet page in memory, for a file that is read once.
        connection.execute(
            "SET enable_external_file_cache = false; SET enable_progress_bar = false; "
            "SET GLOBAL TimeZone = 'UTC'"
        )
        yield connection


def scratch_folder(connection: DuckDBPyConnection) -> Path:
    """A private folder that goes when the connection does."""
    return Path(connection.execute("SELECT current_setting('temp_directory')").fetchall()[0][0])


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
