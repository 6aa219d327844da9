"""Times whole processes and prints Markdown tables: make bench ARGS='--scale 0.01 peers tumour'."""

import argparse
import compileall
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace

import psutil

from benchmarks import jobs
from benchmarks.cases import Case, Ours
from benchmarks.data import WORK
from benchmarks.jobs import Job
from benchmarks.measure import Failed, Trial

Measure = Callable[..., list[Trial]]


def cell(trial: Trial) -> str:
    return f"{trial.seconds:.2f} s, {trial.peak_bytes / 1e6:,.0f} MB"


def peer_row(job: Job, measure: Measure) -> list[str]:
    ours, peer = measure(job.case, job.against)
    return [cell(ours), cell(peer), f"{peer.seconds / ours.seconds:.2f}×"]


def size_row(job: Job, measure: Measure) -> list[str]:
    (trial,) = measure(job.case)
    files = (trial.folder / "out" / name for name in ("report.pdf", "report.html"))
    return [cell(trial), *(f"{file.stat().st_size / 1e3:,.0f} kB" if file.exists() else "" for file in files)]


def cost_row(job: Job, measure: Measure) -> list[str]:
    loaded, plain = measure(job.case, job.against)
    extra = loaded.seconds - plain.seconds
    return [cell(loaded), cell(plain), f"{extra:+.2f} s, {extra / plain.seconds:+.0%}"]


def wide_row(job: Job, measure: Measure) -> list[str]:
    assert isinstance(job.case, Ours)
    sizes = [replace(job.case, rows=job.case.rows // 100), job.case]
    if job.case.program:
        cells = ["", "", *map(cell, measure(*sizes))]
    elif job.case.command.startswith("build"):
        in_python = [replace(case, command="{config} {formats}", program="library") for case in sizes]
        cells = list(map(cell, measure(*sizes, *in_python)))
    else:
        cells = [*map(cell, measure(*sizes)), "", ""]
    return [f"{job.case.rows:,}", *cells]


TABLES = {
    "peers": (jobs.PEER_JOBS, peer_row, ["reportgen", "peer", "speed"]),
    "sizes": (jobs.SIZE_JOBS, size_row, ["reportgen", "PDF", "HTML"]),
    "costs": (jobs.COST_JOBS, cost_row, ["with", "without", "cost"]),
    "wide": (jobs.WIDE_JOBS, wide_row, ["rows", "command, 1%", "command, all", "Python, 1%", "Python, all"]),
}


def measurer(name: str, scale: float, repeat: int) -> Measure:
    def measure(*cases: Case) -> list[Trial]:
        trials = []
        for number, case in enumerate(cases):
            folder = WORK / "runs" / f"{name}-{number}"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            trials.append(Trial(case.prepare(folder, scale), folder))
        for trial in trials:
            trial.weigh()  # also warms the file cache
        for trial in trials * repeat:  # in turn, so that drift in the machine falls on all alike
            trial.time()
        return trials

    return measure


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> int:
    names = [*TABLES, *(job.name for listed, _, _ in TABLES.values() for job in listed)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"tables or jobs, by default all: {', '.join(names)}")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows and the earlier runs")
    parser.add_argument("--repeat", type=int, default=3, help="timed runs of each process")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"no such table or job: {', '.join(sorted(unknown))}")
    chosen = set(options.names or TABLES)

    compileall.compile_dir(WORK.parents[1] / "reportgen", quiet=1)
    print(
        f"{platform.system()} {platform.machine()}, {psutil.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}. "
        f"Scale {options.scale:g}. Median wall time of {options.repeat}; memory includes child processes."
    )
    failures = 0
    for table, (listed, row, headings) in TABLES.items():
        if selected := [job for job in listed if chosen & {table, job.name}]:
            print()
            print_row(table, "job", *headings)
            print_row("---", "---", *["--:"] * len(headings))
        for job in selected:
            try:
                cells = row(job, measurer(job.name, options.scale, options.repeat))
            except (Failed, subprocess.CalledProcessError) as error:
                cells = [f"failed: {error}"]
                failures += 1
            print_row(f"`{job.name}`", job.title, *cells)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
