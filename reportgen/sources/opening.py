"""Whatever a dataset names, opened as a table."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from reportgen.config.dataset import ColumnRef, Dataset, FileSource, column_refs
from reportgen.errors import ConfigError, DataError, MachineError, missing_extra
from reportgen.sources.columns import used_columns
from reportgen.sources.engines.duckdb_file import StoredTable
from reportgen.sources.engines.server import Server, deadline, source_name
from reportgen.sources.engines.url import Address
from reportgen.sources.files import open_files, open_frame
from reportgen.sources.files.file_parts import Uses
from reportgen.sources.join import Joined, in_second_file, second_truth
from reportgen.sources.local_engine import Progress, connect, connect_for_small_frame, out_of_room, reporting
from reportgen.sources.origin import Origin
from reportgen.sources.pairing import Paired
from reportgen.sources.sql import literal
from reportgen.sources.table import SourceTable, Where
from reportgen.sources.where import Condition
from reportgen.sources.where_tree import draws_at_random


class LocalSource(NamedTuple):
    """A table that the DuckDB in this process can read."""

    connection: DuckDBPyConnection
    kind: Literal["files", "frame", "database"]
    table: SourceTable
    where: Where | None


def open_source(origin: Origin, progress: Progress | None) -> AbstractContextManager[LocalSource | Server]:
    dataset, frame = origin.dataset, origin.frame
    if frame is None and not (dataset.path or dataset.database or dataset.spark):
        raise ConfigError(
            f"{origin.key} does not say where its rows are. Give it path, database, spark or counts, "
            f"or from Python pass data={{{origin.name!r}: frame}}."
        )
    if dataset.spark if frame is None else type(frame).__module__.startswith("pyspark.sql"):
        if dataset.join:
            raise ConfigError(f"{origin.key}.join is for local files. Join the frames in Spark.")
        address = Address.read(dataset.spark or "" if frame is None else "", f"{origin.key}.spark")
        with _extra("spark"):
            from reportgen.sources.engines.spark import Spark

            return _connected(Spark(address, origin))
    if not dataset.database or frame is not None:
        return _open_local(origin, progress)
    address = Address.read(dataset.database, f"{origin.key}.database")
    match address.scheme:
        case "duckdb":
            return _open_duckdb(address.file(origin.folder), origin, progress)
        case "sqlite":
            with _extra("sqlite"):
                from reportgen.sources.engines.sqlite import SQLite

                return _connected(SQLite(address, dataset, address.file(origin.folder)))
        case "postgresql" | "postgres":
            with _extra("postgres"):
                from reportgen.sources.engines.postgres import Postgres

                return _connected(Postgres(address, dataset))
    raise ConfigError(
        f"{address.key} must start with postgresql://, sqlite:/// or duckdb:///. "
        "From another database, export to Parquet or pass a frame from Python."
    )


@contextmanager
def _extra(name: str) -> Iterator[None]:
    try:
        import_module("sqlglot")
        yield
    except ImportError:
        raise missing_extra("Counting on this engine", name) from None


@contextmanager
def _connected(server: Server) -> Iterator[Server]:
    try:
        with server.connected(), deadline(server.dataset.timeout, server.cancel, server.name):
            yield server
    except Exception as error:
        # Not chained, as the engine's own error may quote the address.
        if explained := server.explain(error):
            raise explained from None
        raise


@contextmanager
def _open_duckdb(file: Path, origin: Origin, progress: Progress | None) -> Iterator[LocalSource]:
    dataset = origin.dataset
    with connect() as connection, deadline(dataset.timeout, connection.interrupt, source_name(dataset)):
        table = StoredTable(connection, file, dataset)
        with _in_users_terms(connection, table, dataset, progress):
            table.attach()
            yield LocalSource(connection, "database", table, table.condition(dataset, f"{origin.key}.where"))


@contextmanager
def _open_local(origin: Origin, progress: Progress | None) -> Iterator[LocalSource]:
    dataset, where = origin.dataset, origin.dataset.where
    with connect_for_small_frame() if origin.is_small_frame else connect() as connection:
        table = _open_table(connection, origin)
        with _in_users_terms(connection, table, dataset, progress):
            used = used_columns(table, origin).values()
            condition = Condition(connection, where, f"{origin.key}.where", table) if where else None
            needed = {*used, *(condition.columns if condition else ())}
            if isinstance(table, Joined):
                narrowed = bool(where or dataset.window) and not draws_at_random(where)
                twin = second_truth(table, origin)
                table.load({*needed, twin} if twin else needed, narrowed=narrowed)
            else:
                table.narrow(needed)
            kind: Literal["files", "frame"] = "files" if origin.frame is None else "frame"
            yield LocalSource(connection, kind, table, condition.where() if condition else None)


@contextmanager
def _in_users_terms(
    connection: DuckDBPyConnection, table: SourceTable, dataset: Dataset, progress: Progress | None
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


def _open_table(connection: DuckDBPyConnection, origin: Origin) -> SourceTable:
    dataset, join, frame = origin.dataset, origin.dataset.join, origin.frame
    wanted = [*(ref for _, ref in column_refs(dataset)), *(join.key if join else ())]

    dates = [dataset.date] if dataset.date and not dataset.date_format else []

    def files(source: FileSource, wanted: list[ColumnRef], dates: list[ColumnRef]) -> SourceTable:
        path = origin.dated(source.path or "")
        ordered = bool(join and join.by)
        uses = Uses(dates, dataset.where or "")
        return open_files(
            connection, source, path, origin.folder, wanted, partial=bool(join), ordered=ordered, uses=uses
        )

    first = [ref for ref in wanted if ref.from_ != "join"]
    if frame is None:
        table = files(dataset, first, [ref for ref in dates if ref in first])
    else:
        table = open_frame(connection, frame, origin.name, first)
    if join is None:
        return table
    header = dataset.header if join.header is None else join.header
    second = files(
        join.model_copy(update={"header": header}),
        in_second_file(wanted, table),
        in_second_file(dates, table),
    )
    return (Paired if join.by else Joined)(
        connection, (table, second), join.key, wanted, f"{origin.key}.join"
    )
