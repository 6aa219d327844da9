"""What a zip file is: a workbook, NumPy's arrays, a saved model, or the wrapping of one table."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from reportgen.errors import DataError
from reportgen.sources.files.paths import CLUTTER, DataFile
from reportgen.sources.files.text import BLOCK, write_copy

MAX_EXPANDED = 4_000_000_000  # bytes. The library stops at the size that a member declares.
_OF_WORKBOOKS = {"[Content_Types].xml", "mimetype"}


def members(file: DataFile) -> list[ZipInfo]:
    """Without folders, or what macOS and Windows add; none for a workbook."""
    with _opened(file) as archive:
        listed = archive.infolist()
    if _OF_WORKBOOKS & {member.filename for member in listed}:
        return []
    # The library expands the other methods with no bound.
    if any(each.flag_bits & 1 or each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in listed):
        raise DataError(f"{file.name} has a password, or is zipped in an unusual way. Unzip it.")
    if (size := sum(member.file_size for member in listed)) > MAX_EXPANDED:
        raise DataError(
            f"{file.name} would expand to {size:,} bytes, over the limit of {MAX_EXPANDED:,}. "
            "Unzip it, or save the table as Parquet."
        )
    files = [
        member
        for member in listed
        if not member.is_dir() and not CLUTTER.fullmatch(PurePosixPath(member.filename).name)
    ]
    if not files:
        raise DataError(f"{file.name} is a zip file with no table in it.")
    return files


def unzipped(file: DataFile, listed: list[ZipInfo], folder: Path) -> DataFile:
    """A copy of the one member, which goes by the zip's name. Only its suffixes reach the disk."""
    member, *others = listed
    if others:
        names = ", ".join(repr(each.filename[:60]) for each in listed[:5]) + (", …" if listed[5:] else "")
        raise DataError(f"{file.name} holds {len(listed):,} files: {names}. Unzip it, and name the table.")
    suffixes = [each for each in PurePosixPath(member.filename).suffixes[-2:] if each[1:].isalnum()]
    with _opened(file) as archive, archive.open(member) as stream:
        copy = write_copy(file.name, iter(lambda: stream.read(BLOCK), b""), folder, "".join(suffixes)[-30:])
    return DataFile(copy, file.name)


@contextmanager
def _opened(file: DataFile) -> Iterator[ZipFile]:
    try:
        with file.reading(), ZipFile(file.path) as archive:
            yield archive
    except (BadZipFile, EOFError, NotImplementedError, ValueError, zlib.error):
        raise DataError(
            f"{file.name} is not a whole workbook or zip file: it is truncated or damaged."
        ) from None
