"""Table formats whose folders keep deleted rows, so that their files cannot be counted as they lie."""

from reportgen.errors import DataError

# A pattern for what marks the table's top folder.
MARKS = {"a Delta": "_delta_log", "a Hudi": ".hoodie", "an Iceberg": "metadata/*.metadata.json*"}
ROW_FILES = (".parquet", ".orc", ".avro")  # a CSV file that lies in such a folder is not the table's


def keeps_deleted_rows(name: str, kind: str) -> DataError:
    return DataError(
        f"{name} has files of {kind} table, which keep deleted rows. "
        "Read it through spark, named with table, or export its current rows."
    )
