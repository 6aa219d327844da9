"""Parquet files, alone or in partitioned folders."""

import duckdb

from reportgen.datasets.files.parts import Request, StoredPart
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
            self.fields = describe(request.connection, self.scan([self]))
        except duckdb.Error as error:
            raise self.fault(error) from None

    def fault(self, error: duckdb.Error) -> DataError:
        return DataError(f"{self.name} is not a whole Parquet file: it is truncated, damaged or encrypted.")
