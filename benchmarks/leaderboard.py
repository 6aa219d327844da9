"""How often a leaderboard calls a truly equal model behind: python benchmarks/leaderboard.py."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.contests import contest, ranked

from reportgen.metrics import METRICS

NAMES = ["balanced_accuracy", "f1", "auc"]
DESIGNS = {  # the models, the reports, and the data
    "3 models, 100 cases": (3, 1_000, {"cases": 100, "prevalence": 0.3}),
    "3 models, 1,000 cases": (3, 1_000, {}),
    "8 models, 1,000 cases": (8, 400, {}),
    "4 models, 1,000 cases, 2% positive": (4, 400, {"prevalence": 0.02}),
    "4 models, 60 clusters of 10": (4, 400, {"cases": 600, "cluster": 10, "prevalence": 0.3}),
    "4 models, 1 negative in 10 kept": (4, 1_000, {"cases": 4_000, "prevalence": 0.05, "kept": 0.1}),
}


def share_with_one_behind(metric, models, runs, design):
    random = np.random.default_rng(0)
    boards = (
        ranked(*contest(random, [2] * models, **design), metric, with_scores=METRICS[metric].from_scores)
        for _ in range(runs)
    )
    return np.mean([any(one.behind for one in board.standings) for board in boards])


print("| equal models | reports |", " | ".join(NAMES), "|\n|---|--:|" + "--:|" * len(NAMES))
for name, (models, runs, design) in DESIGNS.items():
    shares = (f"{share_with_one_behind(metric, models, runs, design):.1%}" for metric in NAMES)
    print(f"| {name} | {runs:,} |", " | ".join(shares), "|", flush=True)
