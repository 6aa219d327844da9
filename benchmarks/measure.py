"""Wall time and peak memory of whole processes."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import psutil

from benchmarks.cases import Command

_SAMPLE_SECONDS = 0.01


class Failed(Exception):
    """A process that did not do its job has no time."""


@dataclass
class Trial:
    command: Command
    folder: Path
    peak_bytes: int = 0
    times: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return median(self.times)

    def weigh(self) -> None:
        """Sum the resident memory of the process and its children. Untimed, as sampling takes time."""
        process = self._start()
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                self.peak_bytes = max(self.peak_bytes, sum(each.memory_info().rss for each in family))
            time.sleep(_SAMPLE_SECONDS)
        self._finish(process)

    def time(self) -> None:
        start = time.perf_counter()
        process = self._start()
        self._finish(process)
        self.times.append(time.perf_counter() - start)

    def _start(self) -> psutil.Popen:
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        (self.folder / "out").mkdir()
        with (self.folder / "log.txt").open("w") as log:
            return psutil.Popen(
                self.command,
                cwd=self.folder,
                env=os.environ | {"DO_NOT_TRACK": "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _finish(self, process: psutil.Popen) -> None:
        if status := process.wait():
            raise Failed(f"exit {status}, see {self.folder / 'log.txt'}")
