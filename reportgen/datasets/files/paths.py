"""The files that a path in the config stands for."""

import glob
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from reportgen.config.problems import nearest
from reportgen.config.shareable import shareable_path
from reportgen.errors import DataError

# Hidden files, Office's locks, Windows' own files, and Spark's markers and unfinished work (not _march.csv).
_CLUTTER = re.compile(r"\..*|~\$.*|thumbs\.db|desktop\.ini|_[^.=]*", re.IGNORECASE)
_WILDCARDS = frozenset("*?[")


@dataclass(frozen=True)
class DataFile:
    path: Path
    name: str  # fit for a report: it shows nothing of the machine's layout
    partitioned: bool = False  # found in a folder like site=north

    def __post_init__(self) -> None:
        try:
            str(self.path).encode()
        except UnicodeEncodeError:
            raise DataError(
                f"The path of {self.name!r} is not Unicode text. Rename the file or its folder."
            ) from None

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DataError(f"{self.name} cannot be read: {error.strerror or error}.") from None


def find_files(path: str, folder: Path) -> list[DataFile]:
    """A name that exists is never taken for a pattern."""
    if "://" in path:
        raise DataError(f"{shareable_path(path)} is a web address. Download it, or read it through spark.")
    typed = Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on a name like ~$book.xlsx)
    folder = folder.absolute()
    try:
        if (folder / typed).is_file():
            return [DataFile(folder / typed, shareable_path(path))]
        root, pattern = _split_pattern(typed, folder)
        found = _search(folder / root, pattern, path)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None
    if not found:
        raise DataError(_nothing_at(path, folder / typed))
    near = shareable_path(path) == path
    return [
        DataFile(
            folder / root / below,
            ((root if near else PurePath()) / below).as_posix(),
            partitioned=any("=" in name for name in below.parent.parts),
        )
        for below in found
    ]


def _split_pattern(typed: Path, folder: Path) -> tuple[Path, str]:
    """The longest leading folder that exists as written, and the pattern below it."""
    root = next(place for place in (typed, *typed.parents) if (folder / place).is_dir())
    return root, str(typed.relative_to(root))


def _search(root: Path, pattern: str, path: str) -> list[Path]:
    """Relative to `root`. A file with two names, such as a link called latest, is listed once."""
    matches = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    candidates = [
        file
        for match in (root / match for match in matches if not _is_clutter(match, pattern))
        for file in (_walk(match, path) if match.is_dir() else [match])
    ]
    distinct: dict[object, Path] = {}
    for file in sorted(candidates, key=lambda file: (file.is_symlink(), file)):
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise DataError(f"{path} is a pipe or a device. Save its content to a file.")
        distinct.setdefault((status.st_dev, status.st_ino or file), file.relative_to(root))
    return sorted(distinct.values())


def _is_clutter(match: str, pattern: str) -> bool:
    """Only what a wildcard caught can be."""
    return any(map(_CLUTTER.fullmatch, set(PurePath(match).parts) - set(PurePath(pattern).parts)))


def _walk(folder: Path, path: str) -> list[Path]:
    if (folder / "_delta_log").is_dir():
        raise DataError(f"{path} is a Delta table, whose folder keeps deleted rows. Read it through spark.")
    files = []
    for entry in folder.iterdir():
        if not _CLUTTER.fullmatch(entry.name):
            files += _walk(entry, path) if entry.is_dir() else [entry]
    return files


def _nothing_at(path: str, place: Path) -> str:
    if place.is_dir():
        return f"{path} is a folder with no data files."
    if _WILDCARDS & set(path):
        return f"No file matches {path}. Paths are relative to the config."
    match = nearest(place.name, (entry.name for entry in place.parent.glob("*")))
    return f"{path} does not exist. " + (
        f"Did you mean {match!r}?" if match else "Paths are relative to the config."
    )
