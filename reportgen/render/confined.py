"""Fill a stored report's own templates in a process that can be stopped.

Jinja's sandbox keeps a template from files and code, but not from looping or filling memory.
"""

import pickle
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from threading import Timer
from typing import Any

from reportgen.errors import ConfigError, DataError
from reportgen.render.environment import BLOCK_FILLER, fill_block
from reportgen.render.subprocesses import limit_process, start_module

TEMPLATE_SECONDS = 10
_ADDED_CHARACTERS = 2_000_000  # that a block may have beyond its source and the original


@contextmanager
def confining_templates() -> Iterator[None]:
    """Within it, all users' blocks share one allowance of time. A report without any starts no process."""
    with ExitStack() as stack:
        stack.callback(BLOCK_FILLER.reset, BLOCK_FILLER.set(_Filler(stack).fill))
        yield


class _Filler:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._seconds_left: float = TEMPLATE_SECONDS

    @cached_property
    def _process(self) -> "subprocess.Popen[bytes]":
        process = start_module(__name__, subprocess.DEVNULL)
        self._stack.callback(_stop, process)
        limit_process(process.pid, cpu_seconds=TEMPLATE_SECONDS)  # it holds even if we are killed
        return process

    def fill(self, name: str, source: str, context: dict[str, Any]) -> str:
        process, started = self._process, time.monotonic()
        assert process.stdin and process.stdout
        deadline = Timer(self._seconds_left, process.kill)
        deadline.start()
        try:
            pickle.dump((name, source, context), process.stdin)
            process.stdin.flush()
            reply: str | ConfigError = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise DataError(f"The report's own {name}.html takes too much time or memory to fill.") from None
        finally:
            deadline.cancel()
            self._seconds_left -= time.monotonic() - started
        if isinstance(reply, ConfigError):
            raise reply
        return reply


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


def _serve() -> None:
    """Ends with the pipe, or with any fault that is not the template's to explain."""
    while True:
        name, source, context = pickle.load(sys.stdin.buffer)
        reply: str | ConfigError
        try:
            reply = fill_block(name, source, context)
            if len(reply) > _ADDED_CHARACTERS + len(source) + len(context["original"]):
                return
        except ConfigError as error:
            reply = ConfigError(str(error)[:1000])
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
