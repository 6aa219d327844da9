"""How often the 95% interval of a paired difference holds the truth: python benchmarks/margins.py [RUNS]."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.designs import SETTINGS, references, two_models

from reportgen.compute.compare.margins import paired_difference
from reportgen.compute.tally import Cells, Rival, ScoreColumn, Scored, Tally
from reportgen.metrics import METRICS

NAMES = ["precision", "f1", "mcc", "auc", "average_precision", "brier", "brier_skill"]
everyone = two_models(2_000_000, noise=1.5)
ours, theirs = (references(*(everyone[column] for column in columns)) for columns in ("yps", "yqt"))


def holds(name, data):
    ones = np.ones_like(data["y"])
    scores = [
        Scored("probability", {1: ScoreColumn(ones, data[key])}) if METRICS[name].from_scores else None
        for key in "st"
    ]
    tally = Tally(Cells(data["y"], data["p"], ones), scores[0])
    gain = paired_difference(name, tally, Rival(data["q"], scores[1]), SETTINGS)
    return gain.low is None or gain.low <= ours[name] - theirs[name] <= gain.high


print("| cases |", " | ".join(NAMES), "|\n|--:|" + "--:|" * len(NAMES))
for cases in (800, 4_000):
    runs = [two_models(cases, seed + 1, 1.5) for seed in range(int(sys.argv[1]) if sys.argv[1:] else 600)]
    print(
        f"| {cases:,} |",
        " | ".join(f"{100 * np.mean([holds(name, run) for run in runs]):.1f}" for name in NAMES),
        "|",
    )
