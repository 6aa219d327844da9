"""CSV and its relatives. The engine is told everything and detects nothing."""

import csv
from collections.abc import Iterator
from itertools import islice

import duckdb

from reportgen.errors import DataError
from reportgen.sources.files.file_parts import Field, Request, StoredPart
from reportgen.sources.files.layout import find_layout, long_fields
from reportgen.sources.files.text import MAX_LINE_BYTES, TextFile, write_copy
from reportgen.sources.files.tidy import tidy_blocks, untouched_line_end
from reportgen.sources.sql import literal


class DelimitedPart(StoredPart):
    function = "read_csv"

    def __init__(self, text: TextFile, request: Request) -> None:
        self.name, self._text = text.name, text
        self._layout = layout = find_layout(text, request)
        if line_end := untouched_line_end(text, layout):
            self.path, self._skipped = text.file.path, len(layout.top)
        else:
            self.path, self._skipped = write_copy(text.name, tidy_blocks(text, layout), request.scratch), 0
        slots = [f"c{index}" for index in range(len(layout.names))]
        self.fields = tuple(
            Field(name, "text", f"nullif({slot}, '')") for name, slot in zip(layout.names, slots, strict=True)
        )
        options = {
            "auto_detect": "false",
            "header": "false",
            "hive_partitioning": "false",
            "strict_mode": "true",
            "compression": "'none'",
            "comment": "''",
            "columns": "{" + ", ".join(f"{slot}: 'VARCHAR'" for slot in slots) + "}",
            "skip": self._skipped,
            "delim": literal(layout.dialect.separator),
            "quote": literal('"' if layout.dialect.escape else ""),
            "escape": literal(layout.dialect.escape),
            "max_line_size": MAX_LINE_BYTES,
            # Extra fields pass if they are null, so an empty one is not, unless every row ends in one.
            "nullstr": "''" if layout.trailing_separator else "'\n'",
        }
        self.options = ", ".join(f"{option} = {value}" for option, value in options.items())
        # The line end is left to the engine: told of CRLF in strict mode, DuckDB 2.0 reads no rows at all.
        self.variant = line_end

    def place(self, row: int) -> str:
        line, _ = next(islice(self._rows(strict=False), row - 1, None))
        return f"{self.name}, line {line}"

    def fault(self, error: duckdb.Error) -> DataError:
        width = len(self.fields)
        try:
            self._text.check_lines()
            for line, cells in self._rows(strict=True):
                if len(cells) != width and (
                    len(cells) < width or any(cells[width:]) or not self._layout.trailing_separator
                ):
                    return self._ragged(line, len(cells))
        except DataError as cause:
            return cause
        return DataError(f"{self.name} is not well-formed: check its quotes and the length of its rows.")

    def _rows(self, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
        """The rows that the engine reads, each with the line of the user's file that it starts on."""
        first = line = len(self._layout.top) + 1
        with long_fields(), self.path.open(encoding="utf-8", errors="replace") as stream:
            reader = self._layout.dialect.reader(islice(stream, self._skipped, None), strict=strict)
            try:
                for cells in reader:
                    if cells:
                        yield line, cells
                    line = first + reader.line_num
            except csv.Error:
                raise DataError(
                    f"{self.name}, line {line}: a quote is not closed, or text follows the closing one. "
                    "The file is truncated, or a quote inside a quoted field was not doubled."
                ) from None

    def _ragged(self, line: int, found: int) -> DataError:
        width, separator = len(self.fields), self._layout.dialect.separator
        cause = (
            "The file is truncated, or the line is not a row of the table."
            if found < width
            else f"A value that holds {separator!r} needs quotes, and every column a place in the header."
        )
        fields = f"{found:,} field{'s' if found > 1 else ''}"
        return DataError(f"{self.name}, line {line} has {fields} where the header has {width:,}. {cause}")
