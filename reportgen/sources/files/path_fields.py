"""A further field for each wanted name that is no column, but a path into one."""

from collections import defaultdict
from collections.abc import Sequence

import duckdb

from reportgen.sources.columns import fold_name
from reportgen.sources.files.file_parts import Field, FilePart, Request
from reportgen.sources.files.typed import describe
from reportgen.sources.json_path import json_sql, splits, struct_sql


def add_path_fields(parts: Sequence[FilePart], request: Request) -> None:
    """Extend the parts' fields. A path that no row holds gets none, so that a misspelling is refused."""
    names = {fold_name(ref.column): ref.column for ref in request.wanted if ref.column}
    for name in (name for name in names.values() if any(splits(name))):
        fields = {part: field for part in parts if (field := _path_field(part, name, request))}
        if _is_held(fields, request):
            for part, field in fields.items():
                part.fields += (field,)


def _path_field(part: FilePart, name: str, request: Request) -> Field | None:
    named = defaultdict(list)
    for field in part.fields:
        named[fold_name(field.name)].append(field)
    if fold_name(name) in named:
        return None
    for root, steps in splits(name):
        namesakes = named[fold_name(root)]
        match [field for field in namesakes if field.name.strip() == root.strip()] or namesakes:
            case [field] if field.nested:
                try:
                    (found,) = describe(
                        request.connection, part.scan([part]), struct_sql(field.nested, steps)
                    )
                except (duckdb.BinderException, duckdb.ConversionException):
                    return None
                return found._replace(name=name)
            case [field] if field.kind == "text":
                return Field(name, "text", json_sql(field.sql, steps))
    return None


def _is_held(fields: dict[FilePart, Field], request: Request) -> bool:
    for part, field in fields.items():
        query = f"SELECT 1 FROM {part.scan([part])} WHERE {field.sql} IS NOT NULL LIMIT 1"
        try:
            if request.connection.execute(query).fetchall():
                return True
        except (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.IOException) as error:
            raise part.fault(error) from None
    return False
