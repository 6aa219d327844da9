"""Files and frames as tables that never lose, invent or shift a row."""

from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from reportgen.config.dataset import ColumnRef, FileSource
from reportgen.config.shareable import shareable_path
from reportgen.datasets.files.delimited import DelimitedPart
from reportgen.datasets.files.fingerprints import Fingerprints
from reportgen.datasets.files.parquet import ParquetPart
from reportgen.datasets.files.parts import PartsTable, Request
from reportgen.datasets.files.paths import find_files
from reportgen.datasets.files.text import TextFile
from reportgen.datasets.table import Table


def open_files(
    connection: DuckDBPyConnection,
    source: FileSource,
    path: str,
    folder: Path,
    wanted: Sequence[ColumnRef],
    *,
    partial: bool = False,
) -> Table:
    """`path` has its dates filled in. `partial`: one side of a join, so only some of `wanted` are here."""
    request = Request(connection, source, wanted, partial)
    files = find_files(path, folder)
    fingerprints = Fingerprints(files)
    parts = [
        ParquetPart(file, request)
        if file.path.suffix in (".parquet", ".pq")
        else DelimitedPart(TextFile(file, None, source.encoding), request)
        for file in files
    ]
    return PartsTable(request, shareable_path(path), parts, fingerprints)
