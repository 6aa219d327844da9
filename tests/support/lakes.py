"""Synthetic folders, laid out as the table formats lay out theirs."""

import pyarrow as pa
import pyarrow.parquet as pq

LAKES = {
    "Delta": "_delta_log/00000000000000000000.json",
    "Hudi": ".hoodie/hoodie.properties",
    "Iceberg": "metadata/v1.metadata.json",
}


def write_lake(folder, kind):
    """Gives its one partition. Of no `kind`, it is plain Parquet."""
    partition = folder / "data" / "v=1"
    partition.mkdir(parents=True)
    pq.write_table(pa.table({"y": ["a"], "p": ["b"]}), partition / "0.parquet")
    if kind:
        (folder / LAKES[kind]).parent.mkdir()
        (folder / LAKES[kind]).write_text("{}")
    return partition
