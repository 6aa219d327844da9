"""Opening a file or a frame the way a build does."""

from contextlib import contextmanager

import duckdb
import openpyxl
import pytest

from reportgen.config.dataset import ColumnRef, FileSource
from reportgen.errors import DataError
from reportgen.sources.columns import find_column
from reportgen.sources.files import open_files, open_frame
from reportgen.sources.local_engine import connect


def refs(wanted):
    return [ColumnRef(position=ref) if isinstance(ref, int) else ColumnRef(column=ref) for ref in wanted]


@contextmanager
def opened(source, wanted=("y", "p"), *, folder=None, partial=False, **options):
    """`source` is a file, a path below `folder`, or a frame."""
    if hasattr(source, "is_file"):
        source, folder = source.name, source.parent
    with connect() as connection:
        if folder:
            table = open_files(
                connection, FileSource(**options), source, folder, refs(wanted), partial=partial
            )
        else:
            table = open_frame(connection, source, "the frame", refs(wanted))
        try:
            yield connection, table
        except duckdb.Error as error:
            raise (table.explain(error) or error) from None


def cells(source, wanted=("y", "p"), **options):
    with opened(source, wanted, **options) as (connection, table):
        columns = ", ".join(find_column(table, ref, "actual").sql for ref in refs(wanted))
        rows = connection.execute(f"SELECT {columns} FROM {table.relation}").fetchall()
        table.finish()
        return rows


def refusal(source, wanted=("y", "p"), **options):
    with pytest.raises(DataError) as caught:
        cells(source, wanted, **options)
    return str(caught.value)


def where_is(source, value, **options):
    """Where column y first holds the value."""
    with opened(source, **options) as (_, table):
        return table.locate(f"y = '{value}'", "y").where


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def write_workbook(file, merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(file)
    return file
