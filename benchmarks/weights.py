"""How often the 95% intervals of weighted samples hold the truth: python benchmarks/weights.py [RUNS]."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.designs import DESIGNS, coverage, population, references

truth = references(*population(4_000_000, np.random.default_rng(0)))
print("| design |", " | ".join(truth), "|\n|---|" + "--:|" * len(truth))
for design in DESIGNS:
    shares = coverage(design, int(sys.argv[1]) if sys.argv[1:] else 1_000, truth)
    print(f"| {design} |", " | ".join(f"{100 * share:.1f}" for share in shares.values()), "|")
