"""The DuckDB in this process, and looking on while it works."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Event, Thread
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from reportgen.errors import MachineError
from reportgen.sources.scratch import no_room, private_folder

_UNWRITTEN = re.compile(
    r"IO Error: (Could not (write|truncate)|Failed to create directory|.*(No space left|Disk quota))"
)

_BYTES_A_THREAD = 150_000_000
_MOST_TO_RESERVE = 2_000_000_000  # bytes; beyond, the engine's own limit follows the machine


@contextmanager
def connect() -> Iterator[DuckDBPyConnection]:
    """An in-memory database that downloads nothing, works in UTC and leaves no file behind."""
    with private_folder() as scratch, _start(temp_directory=str(scratch)) as connection:
        set_progress_bar(connection, "SET enable_progress_bar = false")
        try:
            yield connection
        except duckdb.Error as error:
            if not out_of_room(error):
                raise
            if isinstance(error, duckdb.OutOfMemoryException) and "temp_directory_size" not in str(error):
                raise MachineError("There is not enough memory to count the rows.") from None
            raise no_room() from None


def connect_for_small_frame() -> DuckDBPyConnection:
    """Starting an engine takes longer than counting a few rows. A cursor's tables go when it is closed."""
    connection = _kept_engine().cursor()
    set_progress_bar(connection, "SET enable_progress_bar = false")
    return connection


@cache
def _kept_engine() -> DuckDBPyConnection:
    """It has no thread and no folder of its own, so the process can still be forked or killed."""
    return _start(temp_directory="", threads=1)


def _start(**settings: Any) -> DuckDBPyConnection:
    off = ("autoinstall_known_extensions", "autoload_known_extensions", "python_enable_replacements")
    connection = duckdb.connect(config=dict.fromkeys(off, False) | settings)
    # The cache would keep every Parquet page in memory, for a file that is read once.
    return connection.execute("SET enable_external_file_cache = false; SET GLOBAL TimeZone = 'UTC'")


def limit_memory(connection: DuckDBPyConnection, for_rows: int) -> None:
    """Past its threads' buffers and so many bytes, the engine uses the disk, and not all the memory."""
    if for_rows > _MOST_TO_RESERVE:
        connection.execute("RESET memory_limit")
    else:
        threads = connection.execute("SELECT current_setting('threads')").fetchall()[0][0]
        connection.execute(f"SET memory_limit = '{max(threads, 2) * _BYTES_A_THREAD + for_rows}B'")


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


Progress = Callable[[float | None], None]
_SECONDS_BETWEEN_LOOKS = 0.1


@contextmanager
def every_moment(look: Callable[[], None]) -> Iterator[None]:
    done = Event()

    def watch() -> None:
        while not done.wait(_SECONDS_BETWEEN_LOOKS):
            look()

    thread = Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def reporting(connection: DuckDBPyConnection, progress: Progress | None) -> Iterator[None]:
    """Tell `progress` how far the running query has come, from 0 to 1."""
    if progress is None:
        yield
        return
    set_progress_bar(
        connection,
        "SET enable_progress_bar_print = false; SET enable_progress_bar = true; SET progress_bar_time = 0",
    )

    def look() -> None:
        if (percent := connection.query_progress()) > 0:
            progress(min(percent / 100, 1.0))

    with every_moment(look):
        yield
    progress(1.0)
