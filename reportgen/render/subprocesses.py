"""Start one of our modules as a process of its own, and bound what a stranger's report can cost in it."""

import os
import subprocess
import sys
from contextlib import suppress
from typing import IO

MEMORY_BYTES = 1 << 30


def start_module(name: str, stderr: int | IO[bytes]) -> "subprocess.Popen[bytes]":
    """A plain subprocess, as multiprocessing would run the caller's script again."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        start_new_session=True,  # Ctrl-C is the parent's to handle
    )


def limit_process(pid: int, *, cpu_seconds: int | None = None) -> None:
    """Only Linux can limit another process. Elsewhere the caller's deadline is all that holds."""
    if sys.platform == "linux":
        import resource

        # The process may be gone, or have a lower limit already.
        with suppress(ProcessLookupError, PermissionError):
            resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
            if cpu_seconds:
                resource.prlimit(pid, resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
