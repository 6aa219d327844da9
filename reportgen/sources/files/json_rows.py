"""JSON Lines and JSON arrays of objects. Every value is read as text, so "3" and 3 agree."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from reportgen.errors import DataError
from reportgen.sources.columns import fold_name
from reportgen.sources.files.file_parts import Field, FilePart, Request, StoredPart, path_list
from reportgen.sources.files.header import columns_held
from reportgen.sources.files.text import BLOCK, MAX_LINE_BYTES, TextFile, write_copy
from reportgen.sources.json_path import pointer
from reportgen.sources.sql import empty_text, identifier

_SAMPLE_RECORDS = 20_000
_ONE_OBJECT_A_ROW = 'Write one object for each row, as pandas does with orient="records".'


class JsonPart(StoredPart):
    """Ready for a scan once `name_fields` has been called."""

    def __init__(self, text: TextFile, request: Request) -> None:
        self.name, self._text = text.name, text
        self._is_array = _is_array(text)
        in_place = text.is_plain and not _ends_lines_with_cr(text)
        blocks = _array_blocks(text) if self._is_array else text.blocks()
        self.path = text.file.path if in_place else write_copy(self.name, blocks, request.scratch)
        if self._is_array and not _ends_array(self.path):  # the engine takes one that stops at a comma
            raise self._diagnose()
        with text.file.reading():
            self.is_small = self.path.stat().st_size <= BLOCK
        layout = "array" if self._is_array else "newline_delimited"
        self.function = "read_json_objects"
        self.options = self._object_options = (
            f"format = '{layout}', compression = 'none', hive_partitioning = false, "
            f"maximum_object_size = {MAX_LINE_BYTES}"
        )

    def find_keys(self, request: Request) -> list[str]:
        try:
            keys = _keys([self], request, f"LIMIT {_SAMPLE_RECORDS}")[self]
            if columns_held(keys, request.wanted) < len({ref.column for ref in request.wanted} - {None}):
                keys = _keys([self], request)[self]
        except duckdb.InvalidInputException:
            raise self._diagnose() from None
        return keys

    def name_fields(self, keys: list[str]) -> None:
        if not keys:
            raise DataError(f"{self.name} has no rows with named values. {_ONE_OBJECT_A_ROW}")
        self._extracted = tuple(
            Field(key, "text", f"nullif(json_extract_string(json, {pointer(key)}), '')") for key in keys
        )
        if len(set(map(fold_name, keys))) < len(keys) or "" in keys:
            # The faster reader cannot hold keys like y and Y side by side.
            self.fields = self._extracted
        else:
            columns = ", ".join(f"{identifier(key)}: 'VARCHAR'" for key in keys)
            self.function = "read_json"
            self.options += f", auto_detect = false, records = true, columns = {{{columns}}}"
            self.fields = tuple(Field(key, "text", f"nullif({identifier(key)}, '')") for key in keys)

    def within_fields(self, parts: Sequence[FilePart]) -> tuple[tuple[Field, ...], str]:
        """The fields come from the first objects, and a later one may have any key."""
        filled = f"list_filter(json_extract_string(json, '$.*'), lambda cell: NOT {empty_text('cell')})"
        objects = f"read_json_objects({path_list(parts)}, {self._object_options})"
        return self._extracted, f"{objects} WHERE coalesce(len({filled}), 0) = 0"

    def place(self, row: int) -> str:
        if self._is_array:
            return f"{self.name}, object {row}"
        line, _ = next(islice(_filled_lines(self._text), row - 1, None))
        return f"{self.name}, line {line}"

    def fault(self, error: duckdb.Error) -> DataError:
        return self._diagnose()

    def _diagnose(self) -> DataError:
        try:
            if self._is_array:
                with self._text.open() as stream:
                    rows = _parse(stream.read().removeprefix("\ufeff"), self.name, 1)
                places = ((f"object {number}", row) for number, row in enumerate(rows, 1))
            else:
                lines = _filled_lines(self._text)
                places = ((f"line {number}", _parse(line, self.name, number)) for number, line in lines)
            for place, row in places:
                if not isinstance(row, _Object | None):
                    return DataError(f"{self.name}, {place} is not an object. {_ONE_OBJECT_A_ROW}")
                if row and row.repeats_a_key:
                    return DataError(f"{self.name}, {place} has the same key twice.")
        except DataError as cause:
            return cause
        return DataError(
            f"{self.name} is not JSON, or has an object over the limit of {MAX_LINE_BYTES:,} bytes."
        )


def json_parts(texts: Sequence[TextFile], request: Request) -> list[JsonPart]:
    """Small files are asked for their keys together, since a query costs more than reading one."""
    parts = [JsonPart(text, request) for text in texts]
    small = defaultdict(list)
    for part in parts:
        if part.is_small:
            small[part.options].append(part)
    keys: dict[JsonPart, list[str]] = {}
    for alike in small.values():
        with suppress(duckdb.InvalidInputException):  # asked alone, the faulty one names itself
            keys |= _keys(alike, request)
    for part in parts:
        part.name_fields(keys.get(part) or part.find_keys(request))
    return parts


def _keys(parts: Sequence[JsonPart], request: Request, limit: str = "") -> dict[JsonPart, list[str]]:
    """Of each part, in the order in which they first appear."""
    shapes = (
        "SELECT file_index, json_keys(json) AS keys, row_number() OVER () AS row "
        f"FROM {parts[0].scan(parts)} {limit}"
    )
    query = f"SELECT file_index, keys FROM ({shapes}) GROUP BY ALL ORDER BY min(row)"
    found: dict[JsonPart, list[str]] = {part: [] for part in parts}
    for index, keys in request.connection.execute(query).fetchall():
        found[parts[index]] += keys or ()
    return {part: list(dict.fromkeys(keys)) for part, keys in found.items()}


class _Object:
    """All that is kept of an object, so that a large array fits in memory."""

    __slots__ = ("nests", "repeats_a_key")

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        self.repeats_a_key = len(dict(pairs)) < len(pairs)
        self.nests = any(isinstance(value, list | _Object) for _, value in pairs)


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), object_pairs_hook=_Object, parse_int=str)
    except json.JSONDecodeError as error:
        line, cause = first_line + error.lineno - 1, error.msg.removesuffix(" starting at").lower()
        raise DataError(f"{name}, line {line} is truncated or is not JSON: {cause}.") from None
    except RecursionError:
        raise DataError(f"{name}, line {first_line} is nested too deeply.") from None


def _is_array(text: TextFile) -> bool:
    with text.open() as stream:
        start = stream.read(BLOCK).removeprefix("\ufeff").lstrip()
    if not start:
        raise DataError(f"{text.name} is empty.")
    if "\0" in start[:2]:
        raise text.not_text(1)
    if start.startswith("["):
        return True
    first, _, rest = start.partition("\n")
    if first.strip() == "{" or (not rest.strip() and _is_whole_table(text)):
        raise DataError(f"{text.name} holds objects that are not rows of a table. {_ONE_OBJECT_A_ROW}")
    return False


def _ends_lines_with_cr(text: TextFile) -> bool:
    with text.file.reading(), text.file.path.open("rb") as stream:
        return re.search(rb"\r[^\n]", stream.read(BLOCK)) is not None


def _is_whole_table(text: TextFile) -> bool:
    (number, line), *others = islice(_filled_lines(text), 2)
    row = _parse(line, text.name, number)
    return not others and isinstance(row, _Object) and row.nests


def _filled_lines(text: TextFile) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.lines(), 1) if line.strip())


def _array_blocks(text: TextFile) -> Iterator[bytes]:
    """An array may be one line of any length."""
    with text.open() as stream:
        while block := stream.read(BLOCK):
            yield block.encode()


def _ends_array(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - BLOCK))
        return stream.read().rstrip().endswith(b"]")
