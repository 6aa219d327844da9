"""The engine's many column types as the few kinds that a table has."""

from duckdb import DuckDBPyConnection
from duckdb.sqltypes import DuckDBPyType

from reportgen.datasets.engine import identifier
from reportgen.datasets.files.parts import Field
from reportgen.datasets.table import Kind


def describe(connection: DuckDBPyConnection, scan: str) -> tuple[Field, ...]:
    relation = connection.sql(f"SELECT * FROM {scan}")
    return tuple(
        _typed_field(name, identifier(name), type_)._replace(stored=str(type_))
        for name, type_ in zip(relation.columns, relation.types, strict=True)
    )


def _typed_field(name: str, sql: str, type_: DuckDBPyType) -> Field:
    match type_.id:
        case "varchar":
            return Field(name, "text", f"nullif({sql}, '')")
        case "boolean" | "date" as kind:
            return Field(name, kind, sql)
        case "float" | "double":
            return Field(name, "float", f"nullif({sql}, 'NaN')")
        case "decimal" if str(type_).endswith(",0)"):
            return Field(name, "integer", f"CAST({sql} AS HUGEINT)")
        case "decimal":
            return Field(name, "float", f"CAST({sql} AS DOUBLE)")
        case "blob":
            return Field(name, "text", f"coalesce(try(decode({sql})), CAST({sql} AS VARCHAR))")
        case other if other.endswith(("int", "integer")):
            return Field(name, "integer", sql)
        case other if other.startswith("timestamp"):
            return _moment(name, sql, other)
    return Field(name, "text", f"CAST({sql} AS VARCHAR)")


def _moment(name: str, sql: str, type_id: str) -> Field:
    zoned = "zone" in type_id or "tz" in type_id
    kind: Kind = "timestamptz" if zoned else "timestamp"
    if type_id.endswith("_ns"):  # a cast would round a day's last nanoseconds into the next day
        return Field(name, kind, f"make_{kind}(epoch_ns({sql}) // 1000)")
    return Field(name, kind, f"CAST({sql} AS {kind})")
