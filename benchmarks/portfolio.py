"""A pack of twelve against twelve separate builds, turn about: python -m benchmarks.portfolio [ROUNDS]"""

import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CONFIGS = Path(__file__).parents[1] / "configs"
SETS = {
    "counts alone": ["tumour"] * 12,
    "the examples": ["monthly-audit", "wisconsin", "digits", "etude-diagnostique", "scorecard", "fraud"] * 2,
}


def timed(*commands: list[object]) -> tuple[float, float]:
    """Seconds on the clock, and of the processors."""

    def clocks() -> tuple[float, float]:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), used.ru_utime + used.ru_stime

    start = clocks()
    for command in commands:
        done = subprocess.run([sys.executable, "-m", "reportgen", *map(str, command)], capture_output=True)
        assert done.returncode in (0, 3) and not done.stderr, done.stderr
    end = clocks()
    return end[0] - start[0], end[1] - start[1]


def one_round(names: list[str], folder: Path) -> dict[str, tuple[float, float]]:
    models = shutil.copytree(CONFIGS / "data", folder / "models/data").parent
    files = [shutil.copy(CONFIGS / f"{name}.yaml", models / f"{at}.yaml") for at, name in enumerate(names)]
    pack, day = folder / "pack.yaml", ["--as-of", "2026-12-01"]
    pack.write_text("models: [models/*.yaml]")
    times = {"twelve builds": timed(*(["build", file, *day] for file in files))}
    shutil.rmtree(folder / "output")
    times["one pack"] = timed(["build", pack, *day])
    [run] = folder.glob("output/0/20*")
    times["a review"] = timed(["review", run, "--role", "Validator", "--name", "A", "--decision", "approved"])
    return times | {"the pack, --stored": timed(["build", pack, "--stored"])}


if __name__ == "__main__":
    for title, names in SETS.items():
        rounds = []
        for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3):
            with tempfile.TemporaryDirectory() as folder:
                rounds.append(one_round(names, Path(folder)))
        for job in rounds[0]:
            wall, cpu = (statistics.median(times[job][at] for times in rounds) for at in (0, 1))
            print(f"{title}, {job}: {wall:.1f} s, {cpu:.1f} s of CPU")
