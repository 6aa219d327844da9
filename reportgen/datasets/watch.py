"""Looking on from another thread while the engine works."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from duckdb import DuckDBPyConnection

from reportgen.datasets.engine import set_progress_bar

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
