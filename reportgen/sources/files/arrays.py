"""NumPy and Arrow files, read into memory. Nothing in them is ever unpickled."""

import zlib
from collections.abc import Callable
from functools import partial
from tokenize import TokenError
from zipfile import BadZipFile

import numpy as np

from reportgen.errors import DataError, missing_extra
from reportgen.sources.columns import fold_name
from reportgen.sources.files.file_parts import FilePart, Request
from reportgen.sources.files.frames import MemoryPart, as_column, bundle_part, frame_part, numbered, widths_of
from reportgen.sources.files.paths import DataFile
from reportgen.sources.files.values import VALUE, Array

MAX_COLUMNS = 10_000


def npy_part(file: DataFile, request: Request) -> FilePart:
    """A matrix may be a table, or a list for each case: it has its own columns, and then `value`."""
    array = _loaded(file.name, partial(np.load, file.path, allow_pickle=False))
    if array.dtype.names and array.ndim == 1:
        return frame_part(request, {name: array[name] for name in array.dtype.names}, file.name)
    if not _is_by_case(array):
        raise DataError(f"{file.name} has the shape {array.shape}. Save a value, or a row, for each case.")
    own = list(array.T) if array.ndim == 2 and array.shape[1] > 1 else []
    whole = [array] if not own or array.dtype.kind in "iuf" else []
    columns = [as_column(values, file.name) for values in (*own, *whole)]
    names = [""] * len(own) + [VALUE] * len(whole)
    return MemoryPart(request, file.name, names, numbered(columns), widths_of(columns))


def npz_part(file: DataFile, request: Request) -> FilePart:
    """An array that cannot be a column is passed over, unless the config names it."""
    arrays = {}
    with file.reading(), np.load(file.path, allow_pickle=False) as bundle:
        for name in bundle.files:
            wanted, where = fold_name(name) in request.names, f"{file.name}, array {name!r}"
            try:
                array = _loaded(where, partial(bundle.__getitem__, name))
            except _ObjectsError:
                if wanted:
                    raise
                continue
            if _is_by_case(array) and (array.ndim == 1 or array.dtype.kind in "iuf" or wanted):
                arrays[name] = array
            elif wanted:
                raise DataError(f"{where} has the shape {array.shape}, not a value or a row for each case.")
    return bundle_part(request, arrays, file.name)


def arrow_part(file: DataFile, request: Request) -> FilePart:
    try:
        import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
    except ImportError:
        raise missing_extra(f"Reading {file.name}, an Arrow or Feather file,", "arrow") from None
    with file.reading(), file.path.open("rb") as stream:
        opener = pa.ipc.open_file if stream.peek(6).startswith(b"ARROW1") else pa.ipc.open_stream
        try:
            table = opener(stream).read_all()
            table.validate(full=True)  # the engine trusts the offsets that it is handed
        except (pa.ArrowException, OSError):
            raise DataError(f"{file.name} is not a whole Arrow file: it is truncated or damaged.") from None
    return frame_part(request, table, file.name)


class _ObjectsError(DataError):
    """An array that only unpickling could read."""


def _loaded(where: str, load: Callable[[], Array]) -> Array:
    try:
        return np.asarray(load())
    except (ValueError, EOFError, MemoryError, OSError, TokenError, BadZipFile, zlib.error) as error:
        if "allow_pickle" in str(error):
            raise _ObjectsError(
                f"{where} holds Python objects, and loading them could run code. Save labels as text, as in "
                "np.save(file, labels.astype(str)), and numbers with astype(float)."
            ) from None
        raise DataError(
            f"{where} is not a whole NumPy array: it is truncated, damaged or too large."
        ) from None


def _is_by_case(array: Array) -> bool:
    return array.ndim == 1 or (array.ndim == 2 and 0 < array.shape[1] <= MAX_COLUMNS)
