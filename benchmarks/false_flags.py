"""Simulate how often identical groups are flagged, and how often the intervals of score metrics cover.

Usage: python benchmarks/false_flags.py [RUNS]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.simulated import Study

FLAGS = [
    (Study(300, 0.3), 3),
    (Study(5_000, 0.3), 20),
    (Study(20_000, 0.01), 8),
    (Study(60, 0.3, size=10, correlation=0.6), 3),
    (Study(500, 0.3, size=10, correlation=0.6), 20),
    (Study(300, 0.1, size=30, correlation=0.2), 8),
]
COVERAGE = [
    Study(50, 0.3),
    Study(100, 0.3),
    Study(100, 0.3, separation=3),
    Study(1_000, 0.3),
    Study(3_000, 0.01),
    Study(50, 0.3, size=10, correlation=0.6),
    Study(300, 0.3, size=10, correlation=0.6),
]


def row(study, *figures):
    rows = f"{study.clusters:,} rows"
    if study.size > 1:
        rows = f"{study.clusters} clusters of about {study.size}, correlation {study.correlation}"
    print("|", " | ".join([rows, f"{study.prevalence:.0%}", *map(str, figures)]), "|", flush=True)


def percent(share):
    return "no interval" if share is None else f"{share:.1%}"


def main(runs):
    print("| data | prevalence | groups | reports with a flag |\n|---|--:|--:|--:|")
    for study, groups in FLAGS:
        row(study, groups, percent(study.flag_rate(runs, groups)))
    print("\n| data | prevalence | true AUC | AUC | average precision | Brier | log loss | miscalibrated |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for study in COVERAGE:
        flattering = {}
        *held, flagged = map(percent, study.coverage(runs, flattering=flattering).values())
        shares = (f"{own} ({share:.1%})" for own, share in zip(held, flattering.values(), strict=True))
        row(study, f"{study.truth['auc']:.2f}", *shares, flagged)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000)
