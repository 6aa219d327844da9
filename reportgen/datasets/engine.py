"""The local SQL engine, and the quoting of text for it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from reportgen.datasets.scratch import no_room, private_folder
from reportgen.errors import MachineError

_UNWRITTEN = re.compile(
    r"IO Error: (Could not (write|truncate)|Failed to create directory|.*(No space left|Disk quota))"
)


@contextmanager
def connect() -> Iterator[DuckDBPyConnection]:
    """An in-memory database that downloads nothing, works in UTC and leaves no file behind."""
    with private_folder() as scratch:
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(scratch),
        }
        with duckdb.connect(config=settings) as connection:
            # The cache would keep every Parquet page in memory, for a file that is read once.
            connection.execute("SET enable_external_file_cache = false; SET GLOBAL TimeZone = 'UTC'")
            set_progress_bar(connection, "SET enable_progress_bar = false")
            try:
                yield connection
            except duckdb.Error as error:
                if not out_of_room(error):
                    raise
                if isinstance(error, duckdb.OutOfMemoryException) and "temp_directory_size" not in str(error):
                    raise MachineError("There is not enough memory to count the rows.") from None
                raise no_room() from None


def out_of_room(error: duckdb.Error) -> bool:
    """Of memory, or of the temporary folder: the engine writes nowhere else."""
    return isinstance(error, duckdb.OutOfMemoryException) or bool(_UNWRITTEN.match(str(error)))


def set_progress_bar(connection: DuckDBPyConnection, statements: str) -> None:
    """In a Jupyter kernel without ipywidgets the bar is off, and any setting of it is refused."""
    with suppress(duckdb.InvalidInputException):
        connection.execute(statements)


def scratch_folder(connection: DuckDBPyConnection) -> Path:
    """A private folder that goes when the connection does."""
    return Path(connection.execute("SELECT current_setting('temp_directory')").fetchall()[0][0])


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
