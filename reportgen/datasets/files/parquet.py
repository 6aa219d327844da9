"""Parquet files, alone or in partitioned folders."""

import duckdb

from reportgen.datasets.files.parts import Field, Request, StoredPart, path_literal
from reportgen.datasets.files.paths import DataFile
from reportgen.datasets.files.typed import describe
from reportgen.errors import DataError


class ParquetPart(StoredPart):
    """Each file is described, since the engine would cast them all to the first one's types, rounding."""

    function = "read_parquet"

    def __init__(self, file: DataFile, request: Request) -> None:
        self.name, self.path = file.name, file.path
        self.options = f"hive_partitioning = {file.partitioned}, hive_types_autocast = false"
        try:
            fields = describe(request.connection, self.scan([self]))
            self.fields = self._as_stored(fields, request)
        except duckdb.Error as error:
            raise self.fault(error) from None

    def _as_stored(self, fields: tuple[Field, ...], request: Request) -> tuple[Field, ...]:
        """Of columns y and Y, the engine renames the second Y_1, and Y would then find the first."""
        names = {field.name.lower() for field in fields}
        stems = {field.name: field.name.rpartition("_")[0] for field in fields}
        suspects = {name for name, stem in stems.items() if stem.lower() in names and name[-1].isdigit()}
        if suspects:
            query = f"SELECT name FROM parquet_schema({path_literal(self.path)})"
            suspects -= {name for (name,) in request.connection.execute(query).fetchall()}
        return tuple(
            field._replace(name=stems[field.name]) if field.name in suspects else field for field in fields
        )

    def fault(self, error: duckdb.Error) -> DataError:
        return DataError(f"{self.name} is not a whole Parquet file: it is truncated, damaged or encrypted.")
