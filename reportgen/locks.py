"""A lock on a file, which the system releases when its process dies."""

import sys

if sys.platform == "win32":
    import msvcrt

    def take_lock(descriptor: int) -> None:
        """Raises PermissionError if it is held."""
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def take_lock(descriptor: int) -> None:
        """Raises BlockingIOError if it is held."""
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
