"""Which reader a file needs. Its first bytes say so more reliably than its name."""

from collections.abc import Sequence
from typing import Literal

from reportgen.errors import DataError
from reportgen.sources.files.delimited import DelimitedPart
from reportgen.sources.files.file_parts import FilePart, Request
from reportgen.sources.files.json_rows import json_parts
from reportgen.sources.files.paths import DataFile
from reportgen.sources.files.text import Compression, TextFile
from reportgen.sources.files.typed import ParquetPart

Format = Literal["CSV", "JSON", "Parquet", "a workbook"]

_COMPRESSIONS: dict[bytes, Compression] = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",  # as pzstd starts it
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNREAD = {
    b"ARROW1": "an Arrow or Feather file",
    b"\x93NUMPY": "a NumPy file",
    b"SQLite format": "a SQLite database",
    b"%PDF-": "a PDF",
    b"BZh91AY": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
}


def open_parts(files: list[DataFile], request: Request) -> Sequence[FilePart]:
    starts = [_first_bytes(file) for file in files]
    formats = [_format(file, start) for file, start in zip(files, starts, strict=True)]
    for file, other in zip(files, formats, strict=True):
        if other != formats[0]:
            raise DataError(
                f"{files[0].name} is {formats[0]} but {file.name} is {other}, perhaps a copy of it. "
                "Narrow the path to one format, as in *.csv."
            )
    if formats[0] == "Parquet":
        return [ParquetPart(file, request) for file in files]
    if formats[0] == "a workbook":
        from reportgen.sources.files.workbook import SheetPart

        return [SheetPart(file, request) for file in files]
    texts = [
        TextFile(file, _compression(start), request.source.encoding)
        for file, start in zip(files, starts, strict=True)
    ]
    if formats[0] == "JSON":
        return json_parts(texts, request)
    return [DelimitedPart(text, request) for text in texts]


def _first_bytes(file: DataFile) -> bytes:
    with file.reading(), file.path.open("rb") as stream:
        start = stream.read(16)
    if not start:
        raise DataError(f"{file.name} is empty.")
    return start


def _format(file: DataFile, start: bytes) -> Format:
    suffixes = {suffix.lower() for suffix in file.path.suffixes[-2:]}
    for magic, what in _UNREAD.items():
        if start.startswith(magic):
            raise DataError(f"{file.name} is {what}. Save the table as CSV, Parquet, JSON or Excel.")
    if start.startswith(b"PAR1\x15") or file.path.suffix.lower() in (".parquet", ".pq"):
        return "Parquet"
    if start.startswith(_WORKBOOKS):
        return "a workbook"
    named_json = suffixes & {".json", ".jsonl", ".ndjson"} and not suffixes & {".csv", ".tsv"}
    return "JSON" if named_json or start.startswith((b'{"', b"[{")) else "CSV"


def _compression(start: bytes) -> Compression | None:
    return next((name for magic, name in _COMPRESSIONS.items() if start.startswith(magic)), None)
