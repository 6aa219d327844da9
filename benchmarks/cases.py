"""A case is one process to time. Preparing it writes what it reads and returns its command."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.data import WORK, Data, logits

PROGRAMS = Path(__file__).resolve().parent / "programs"
REPORTGEN = Path(sys.executable).with_name("reportgen")
PEERS = {"pycm": ("pycm==4.6", "pandas"), "evidently": ("evidently==0.7.*", "pandas<3.1")}
_FEWEST_ROWS = 2_000

Command = list[str | Path]


def _scaled(rows: int, scale: float) -> int:
    return max(round(rows * scale), min(rows, _FEWEST_ROWS))


@dataclass(frozen=True)
class Peer:
    name: str
    rows: int
    data: Data = field(default_factory=Data)

    def prepare(self, folder: Path, scale: float) -> Command:
        environment = WORK / self.name
        installed = environment / "installed.txt"
        if not installed.exists():
            print(f"Installing {self.name} in {environment}", file=sys.stderr)
            pip = environment / "bin/pip"
            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
            subprocess.run([pip, "install", "--quiet", "--compile", *PEERS[self.name]], check=True)
            installed.write_bytes(subprocess.check_output([pip, "freeze"]))
        data = self.data.path(_scaled(self.rows, scale))
        return [environment / "bin/python", PROGRAMS / f"with_{self.name}.py", data]


@dataclass(frozen=True)
class Ours:
    rows: int = 0
    """0: the dataset's keys hold its counts."""
    data: Data = field(default_factory=Data)
    keys: Mapping[str, Any] = field(default_factory=lambda: {"predicted": "predicted"})
    classes: int = 2
    formats: str = "pdf,html,json"
    top: Mapping[str, Any] = field(default_factory=dict)
    """Keys beside `datasets`."""
    join: Data | None = None
    datasets: int = 1
    earlier_runs: int = 0
    command: str = "build {config} --out out --format {formats}"
    """{run} is a run of this config, built beforehand."""
    program: str | None = None
    """One of programs/, to run with the command's words in place of reportgen."""

    def prepare(self, folder: Path, scale: float) -> Command:
        rows = _scaled(self.rows, scale)
        config = folder / "bench.yaml"
        config.write_text(json.dumps(self._config(rows)))
        if "{run}" in self.command:
            build = [REPORTGEN, "build", config, "--out", folder / "run"]
            subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        if self.earlier_runs:
            shutil.copytree(_archive(config, max(1, round(self.earlier_runs * scale))), folder / "output")
        words = {"config": config, "run": folder / "run", "formats": self.formats, "root": WORK.parents[1]}
        if rows:
            words["data"] = self.data.path(rows)
        start: Command = [sys.executable, PROGRAMS / f"{self.program}.py"] if self.program else [REPORTGEN]
        return [*start, *(word.format(**words) for word in self.command.split())]

    def _config(self, rows: int) -> dict[str, Any]:
        dataset = dict(self.keys)
        if rows:
            dataset |= {"path": str(self.data.path(rows)), "actual": "actual"}
        if self.join:
            dataset["join"] = {"path": str(self.join.path(rows)), "key": "id"}
        config: dict[str, Any] = {
            "datasets": {f"set {n + 1}": dataset for n in range(self.datasets)},
            **self.top,
        }
        if self.classes == 2:
            return config | {"classes": {"genuine": ["0"], "fraud": ["1"]}, "positive": "fraud"}
        return config | {"classes": [f"c{k}" for k in range(self.classes)]}


@dataclass(frozen=True)
class OfLogits:
    """A matrix of logits and its truth, in NumPy files."""

    rows: int
    classes: int
    program: str | None = None
    """One of programs/, to run with the two files in place of a build."""

    def prepare(self, folder: Path, scale: float) -> Command:
        truth, matrix = logits(_scaled(self.rows, scale), self.classes)
        if self.program:
            return [sys.executable, PROGRAMS / f"{self.program}.py", truth, matrix]
        dataset = {
            "path": str(matrix),
            "join": {"path": str(truth), "by": "position"},
            "actual": {"column": "value", "from": "join"},
            "logits": "value",
        }
        config = folder / "bench.yaml"
        config.write_text(json.dumps({"classes": list(range(self.classes)), "datasets": {"test": dataset}}))
        return [REPORTGEN, "build", config, "--out", "out"]


Case = Ours | Peer | OfLogits


def _archive(config: Path, runs: int) -> Path:
    """Really built, one run a day, and kept: a thousand take minutes."""
    kept = WORK / "archives" / str(runs)
    if not kept.exists():
        import reportgen

        for day in range(runs):
            os.environ["SOURCE_DATE_EPOCH"] = str(1_600_000_000 + day * 86_400)
            reportgen.build(config, formats=["json"])
        del os.environ["SOURCE_DATE_EPOCH"]
        kept.parent.mkdir(exist_ok=True)
        (config.parent / "output").rename(kept)
    return kept
