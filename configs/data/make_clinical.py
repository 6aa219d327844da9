"""Write a synthetic external validation of a clinical risk model that was overfitted where it was made."""

from pathlib import Path

import numpy as np
import pandas as pd

PATIENTS = 3_200

if __name__ == "__main__":
    rng = np.random.default_rng(5)
    age = rng.normal(67, 14, PATIENTS).clip(18, 98).astype(int)
    true = rng.normal(-2.2 + 0.025 * (age - 67), 1.05)
    stated = -2.2 + 1.35 * (true + 2.2) + rng.normal(-0.3, 0.45, PATIENTS)
    table = pd.DataFrame(
        {
            "hospital": rng.choice(
                [f"Hospital {name}" for name in "ABCD"], PATIENTS, p=[0.35, 0.3, 0.2, 0.15]
            ),
            "sex": rng.choice(["female", "male"], PATIENTS),
            "age": age,
            "admitted": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 365, PATIENTS), "D"),
            "risk": (1 / (1 + np.exp(-stated))).round(4),
            "outcome": np.where(
                rng.random(PATIENTS) < 1 / (1 + np.exp(-true)), "readmitted", "not readmitted"
            ),
        }
    )
    table.loc[rng.choice(PATIENTS, 46, replace=False), "outcome"] = None
    table.to_csv(Path(__file__).with_name("readmission-synthetic.csv"), index=False)
