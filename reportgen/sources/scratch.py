"""Temporary folders, which may hold rows. Each is locked while in use, so an abandoned one can be told."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from reportgen.errors import MachineError
from reportgen.locks import take_lock

_PREFIX = "reportgen-rows-"
_LOCK, _ROWS = "lock", "rows"


@contextmanager
def private_folder() -> Iterator[Path]:
    remove_abandoned()
    with ExitStack() as stack:
        try:
            home = Path(tempfile.mkdtemp(prefix=_PREFIX)).absolute()
            stack.callback(shutil.rmtree, home, ignore_errors=True)
            lock = stack.enter_context((home / _LOCK).open("xb"))
            with suppress(OSError):  # where there are no locks, no other process gets one either
                take_lock(lock.fileno())
            (home / _ROWS).mkdir()  # last: whoever sees it finds the lock taken
        except OSError as error:
            raise MachineError(
                f"No temporary folder can be made: {error.strerror}. Set TMPDIR to a folder with room."
            ) from None
        stack.callback(shutil.rmtree, home / _ROWS, ignore_errors=True)  # never rows without their lock
        yield home / _ROWS


def remove_abandoned() -> None:
    """What this user's killed processes left."""
    with suppress(OSError):
        for home in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with suppress(OSError):
                if _is_own(home) and (home / _ROWS).is_dir():
                    with (home / _LOCK).open("ab") as lock:
                        take_lock(lock.fileno())
                        shutil.rmtree(home / _ROWS)
                    shutil.rmtree(home)


def no_room() -> MachineError:
    return MachineError(
        f"The temporary folder {tempfile.gettempdir()} is full. Set TMPDIR to a folder with room."
    )


def _is_own(home: Path) -> bool:
    """On Windows, each user has a temporary folder."""
    return not home.is_symlink() and (os.name == "nt" or home.stat().st_uid == os.getuid())
