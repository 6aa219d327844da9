"""The engine's many column types as the few kinds that a table has."""

from duckdb import DuckDBPyConnection
from duckdb.sqltypes import DuckDBPyType

from reportgen.datasets.engine import identifier
from reportgen.datasets.files.parts import Field


def describe(connection: DuckDBPyConnection, scan: str) -> tuple[Field, ...]:
    relation = connection.sql(f"SELECT * FROM {scan}")
    return tuple(
        typed_field(name, identifier(name), type_)
        for name, type_ in zip(relation.columns, relation.types, strict=True)
    )


def typed_field(name: str, sql: str, type_: DuckDBPyType) -> Field:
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
        case other if other.startswith("timestamp") and ("zone" in other or "tz" in other):
            return Field(name, "timestamptz", f"CAST({sql} AS TIMESTAMPTZ)")
        case other if other.startswith("timestamp"):
            return Field(name, "timestamp", f"CAST({sql} AS TIMESTAMP)")
    return Field(name, "text", f"CAST({sql} AS VARCHAR)")
