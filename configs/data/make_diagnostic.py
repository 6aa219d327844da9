"""Write a synthetic diagnostic study in French, saved as a French spreadsheet would save it."""

from pathlib import Path

import numpy as np
import pandas as pd

PATIENTS = 912
THRESHOLD = 50

if __name__ == "__main__":
    rng = np.random.default_rng(3)
    age = rng.normal(61, 13, PATIENTS).clip(22, 92).astype(int)
    ill = rng.random(PATIENTS) < np.interp(age, [30, 85], [0.08, 0.3])
    score = rng.normal(np.where(ill, 66, 31), np.where(ill, 14, 13)).clip(0, 100).round(1)
    table = pd.DataFrame(
        {
            "patient": [f"P{number:04}" for number in range(1, PATIENTS + 1)],
            "centre": rng.choice(["Centre A", "Centre B", "Centre C"], PATIENTS, p=[0.45, 0.35, 0.2]),
            "sexe": rng.choice(["femme", "homme"], PATIENTS),
            "âge": age,
            "référence": np.where(ill, "malade", "sain"),
            "résultat": np.where(score >= THRESHOLD, "malade", "sain"),
            "score": score,
        }
    )
    table.loc[rng.choice(PATIENTS, 11, replace=False), ["résultat", "score"]] = None
    table.to_csv(Path(__file__).with_name("diagnostic-synthetic.csv"), index=False, sep=";", decimal=",")
