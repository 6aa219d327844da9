"""Local files and frames, opened for counting."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

import duckdb
from duckdb import DuckDBPyConnection

from reportgen.config.dataset import ColumnRef, Dataset, FileSource
from reportgen.config.model import Config
from reportgen.config.window import fill_dates, window_days
from reportgen.datasets.engine import connect, literal, out_of_room
from reportgen.datasets.files import open_files, open_frame
from reportgen.datasets.join import Joined, in_second_file
from reportgen.datasets.local import LocalCounter
from reportgen.datasets.roles import Roles, column_refs
from reportgen.datasets.table import Table
from reportgen.datasets.watch import Progress, reporting
from reportgen.datasets.where import Condition
from reportgen.datasets.where_tree import draws_at_random
from reportgen.errors import DataError, MachineError


@contextmanager
def open_local(
    config: Config, name: str, as_of: date, frame: object | None, progress: Progress | None
) -> Iterator[LocalCounter]:
    dataset, at = config.datasets[name], f"datasets.{name}"
    with connect() as connection:
        table = _open_table(connection, config, name, as_of, frame)
        with counting(connection, table, dataset, progress):
            roles = Roles(config, name, table)
            condition = Condition(connection, dataset.where, f"{at}.where", table) if dataset.where else None
            if isinstance(table, Joined):
                needed = roles.used | set(condition.columns if condition else ())
                narrowed = bool(dataset.where or dataset.window) and not draws_at_random(dataset.where)
                table.load(needed, narrowed=narrowed)
            where = condition.sql() if condition else None
            yield LocalCounter(connection, "files" if frame is None else "frame", roles, where)


@contextmanager
def counting(
    connection: DuckDBPyConnection, table: Table, dataset: Dataset, progress: Progress | None
) -> Iterator[None]:
    """Work in the dataset's time zone, tell the progress, and put the engine's errors in the user's terms."""
    try:
        connection.execute(f"SET TimeZone = {literal(dataset.timezone)}")
        with reporting(connection, progress):
            yield
    except duckdb.Error as error:
        if out_of_room(error):
            raise
        if explained := table.explain(error):
            raise explained from None
        cause = str(error).splitlines()[0][:300]
        if isinstance(error, duckdb.IOException):
            raise MachineError(f"{table.name} cannot be counted: {cause}") from None
        if dataset.where or dataset.query:
            raise DataError(
                f"{'where' if dataset.where else 'query'} fails on {table.name}: {cause}"
            ) from None
        raise


def _open_table(
    connection: DuckDBPyConnection, config: Config, name: str, as_of: date, frame: object | None
) -> Table:
    dataset, join = config.datasets[name], config.datasets[name].join
    refs = column_refs(dataset)
    wanted = [*(ref for _, ref in refs), *(join.key if join else ())]

    def files(source: FileSource, wanted: list[ColumnRef]) -> Table:
        path = fill_dates(source.path or "", as_of, window_days(dataset.window, as_of))
        return open_files(connection, source, path, config.folder, wanted, partial=join is not None)

    table = files(dataset, wanted) if frame is None else open_frame(connection, frame, name, wanted)
    if join is None:
        return table
    second = files(join, in_second_file(wanted, table))
    joined = Joined(connection, (table, second), join.key, f"datasets.{name}.join")
    for key, ref in refs:
        joined.refuse_shared(f"datasets.{name}.{key}", ref)
    return joined
