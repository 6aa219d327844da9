"""The parent's side of the worker process."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from types import MappingProxyType
from typing import Self

from reportgen.errors import MachineError
from reportgen.render.pdf.messages import Job, Pdf

_SECONDS_TO_LEAVE = 2


class PdfRenderer:
    """Entering starts the worker and returns at once, so WeasyPrint loads while the caller reads the data.

    A plain subprocess, as multiprocessing would run the caller's script again. One render at a time.
    """

    def __enter__(self) -> Self:
        self._log = tempfile.TemporaryFile()
        self._worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "reportgen.render.pdf.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        assert self._worker.stdin and self._worker.stdout
        self._jobs, self._replies = self._worker.stdin, self._worker.stdout
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._jobs.close()
        self._replies.close()
        self._log.close()
        try:
            self._worker.wait(_SECONDS_TO_LEAVE)
        except subprocess.TimeoutExpired:
            self._worker.kill()
            self._worker.wait()

    def render(
        self,
        html: str,
        *,
        created: datetime,
        attachments: Mapping[str, bytes] = MappingProxyType({}),
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Pdf:
        """`meanwhile` is called while the worker is busy."""
        with suppress(OSError):  # a dead worker shows below
            pickle.dump(Job(html, created, dict(attachments)), self._jobs)
            self._jobs.flush()
        meanwhile()
        try:
            reply: Pdf | Exception = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _cause_of_death(self) -> Exception:
        status = self._worker.wait()
        if status < 0:
            return MachineError(
                f"The process that writes the PDF was stopped by signal {-status}. "
                "If the machine ran out of memory, free some, or use --format html."
            )
        self._log.seek(0)
        return RuntimeError(f"The PDF worker failed:\n{self._log.read().decode(errors='replace')}")
