"""The hashes of the files that were read, and proof that they held still meanwhile."""

import hashlib
import threading
import weakref
from collections.abc import Iterator, Sequence
from concurrent.futures import Future

from reportgen.errors import DataError
from reportgen.report.source import InputFile
from reportgen.sources.files.paths import DataFile

_BLOCK = 1 << 22  # large, since the thread waits for the interpreter lock after each block


class Fingerprints:
    """Made before the first byte is read. The hashing runs beside the scan."""

    def __init__(self, files: Sequence[DataFile]) -> None:
        self._states = {file: _state(file) for file in files}
        self._hashes: Future[list[InputFile]] = Future()
        abandoned = threading.Event()
        weakref.finalize(self, abandoned.set)
        threading.Thread(target=_hash_all, args=(files, self._hashes, abandoned), daemon=True).start()

    def refuse_changes(self) -> None:
        for file, state in self._states.items():
            if _state(file) != state:
                raise DataError(f"{file.name} changed while it was read. Run again once it is complete.")

    def copies(self) -> Iterator[tuple[str, str]]:
        """The names of two files with the same bytes. Folders like site=north make their rows differ."""
        first: dict[object, str] = {}
        for file, read in zip(self._states, self._hashes.result(), strict=True):
            partition = tuple(name for name in file.path.parent.parts if "=" in name)
            if (original := first.setdefault((read.sha256, partition), file.name)) != file.name:
                yield original, file.name

    def collect(self) -> list[InputFile]:
        self._hashes.exception()  # waits
        self.refuse_changes()
        return self._hashes.result()


def _state(file: DataFile) -> tuple[int, ...] | None:
    try:
        status = file.path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _hash_all(files: Sequence[DataFile], result: Future[list[InputFile]], abandoned: threading.Event) -> None:
    try:
        result.set_result([_hash(file, abandoned) for file in files])
    except Exception as error:
        result.set_exception(error)


def _hash(file: DataFile, abandoned: threading.Event) -> InputFile:
    digest = hashlib.sha256()
    with file.reading(), file.path.open("rb", buffering=0) as stream:
        while not abandoned.is_set() and (block := stream.read(_BLOCK)):
            digest.update(block)
        return InputFile(name=file.name, size=stream.tell(), sha256=digest.hexdigest())
