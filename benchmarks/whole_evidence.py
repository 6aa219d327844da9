"""Simulate how often requirements pass on honest and on biased evidence, and how their intervals cover.

Usage: python benchmarks/whole_evidence.py [RUNS]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.incomplete_studies import Audit, lucky_challengers

PASSES = [
    ("60 complete cases", Audit(60, prevalence=0.5), 0.7),
    ("1,000 complete cases", Audit(1_000), 0.8),
    ("5,000 complete cases", Audit(5_000), 0.85),
    ("5,000, a random fifth checked", Audit(5_000, alarms_checked=0.2, cleared_checked=0.2), 0.8),
    ("5,000, 1 negative in 10 kept", Audit(5_000, negatives_kept=0.1), 0.85),
    ("5,000, 1 cleared case in 6 checked", Audit(5_000, cleared_checked=1 / 6), 0.9),
    ("5,000, 1 cleared case in 50 checked", Audit(5_000, cleared_checked=0.02), 0.9),
]


def row(*cells):
    print(
        "|", " | ".join(cell if isinstance(cell, str) else f"{cell:.1%}" for cell in cells), "|", flush=True
    )


def main(runs):
    print("| data | bound | met | met, if the design is declared | raised |\n|---|--:|--:|--:|--:|")
    for name, audit, least in PASSES:
        row(name, f"{least:.0%}", *audit.passes(runs, least))
    print(
        "\n| data | recall | specificity | accuracy | precision | F1 | AUC |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    for name, audit, _ in PASSES[-3:]:
        row(name, *audit.coverage(runs).values())
    print("\n| equal challengers | one is said to be ahead |\n|---|--:|")
    for rivals in (1, 8):
        row(str(rivals), lucky_challengers(runs, rivals))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
