"""The engine that a dataset names, opened for counting."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from reportgen.config.model import Config
from reportgen.datasets.counter import Counter
from reportgen.datasets.remote.address import Address
from reportgen.datasets.remote.server import Server
from reportgen.datasets.watch import Progress
from reportgen.errors import ConfigError, missing_extra


def open_database(config: Config, name: str, progress: Progress | None) -> AbstractContextManager[Counter]:
    dataset = config.datasets[name]
    address = Address.read(dataset.database or "", f"datasets.{name}.database")
    match address.scheme:
        case "duckdb":
            from reportgen.datasets.remote.duckdb_file import open_duckdb

            return open_duckdb(address.file(config), config, name, progress)
        case "sqlite":
            with _extra("sqlite"):
                from reportgen.datasets.remote.sqlite import SQLite

                return _open(SQLite(address, dataset, address.file(config)), config, name)
        case "postgresql" | "postgres":
            with _extra("postgres"):
                from reportgen.datasets.remote.postgres import Postgres

                return _open(Postgres(address, dataset), config, name)
    raise ConfigError(
        f"{address.key} must start with postgresql://, sqlite:/// or duckdb:///. "
        "From another database, export to Parquet or pass a frame from Python."
    )


def open_spark(
    config: Config, name: str, path: str | None, frame: object | None
) -> AbstractContextManager[Counter]:
    """`path` has its dates filled in. A frame brings its own session."""
    dataset = config.datasets[name]
    if dataset.join:
        raise ConfigError(f"datasets.{name}.join is for local files. Join the frames in Spark.")
    address = Address.read(dataset.spark or "" if frame is None else "", f"datasets.{name}.spark")
    with _extra("spark"):
        from reportgen.datasets.remote.spark import Spark

        return _open(Spark(address, config, name, path, frame), config, name)


def _open(server: Server, config: Config, name: str) -> AbstractContextManager[Counter]:
    from reportgen.datasets.remote.counter import open_counter

    return open_counter(server, config, name)


@contextmanager
def _extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise missing_extra("Counting on this engine", name) from None
