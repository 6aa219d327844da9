"""How often the 95% intervals of a risk model's figures hold the truth: python benchmarks/risk.py [RUNS]."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.risks import DESIGNS, coverage, true_values

truth = true_values(4_000_000)
shares = [coverage(design, int(sys.argv[1]) if sys.argv[1:] else 1_000, truth) for design in DESIGNS]
print("| figure |", " | ".join(DESIGNS), "|\n|---|" + "--:|" * len(DESIGNS))
for name in truth:
    print(f"| {name} |", " | ".join(f"{100 * own[name]:.1f}" for own in shares), "|")
