"""Write three synthetic samples of a credit scorecard: development, out of time, and with no outcome yet."""

from pathlib import Path

import numpy as np
import pandas as pd

GRADES = ["AAA", "AA", "A", "BBB", "BB", "B", "CCC"]
UPPER_PD = [0.002, 0.005, 0.012, 0.03, 0.07, 0.16]
CHANNELS = ["branch", "broker", "online"]


def sample(rng, size, first, days, channel_shares, *, strain=0.0):
    """Under `strain`, a risk that the scorecard does not see grows, and most of all for brokers' loans."""
    channel = rng.choice(CHANNELS, size, p=channel_shares)
    seen = rng.normal(-4.15 + 0.55 * (channel == "broker") + 0.3 * (channel == "online"), 1.25)
    true = seen + strain * (0.08 + 0.55 * (channel == "broker") + 0.5 * np.exp(-((seen + 3.1) ** 2) * 3))
    stated = 1 / (1 + np.exp(-seen))
    return pd.DataFrame(
        {
            "opened": pd.Timestamp(first) + pd.to_timedelta(np.sort(rng.integers(0, days, size)), "D"),
            "channel": channel,
            "product": rng.choice(["card", "loan"], size, p=[0.6, 0.4]),
            "pd": stated.round(4).clip(0.0001),
            "grade": np.array(GRADES)[np.searchsorted(UPPER_PD, stated)],
            "outcome": np.where(rng.random(size) < 1 / (1 + np.exp(-true)), "default", "repaid"),
        }
    )


if __name__ == "__main__":
    rng = np.random.default_rng(11)
    samples = {
        "development": sample(rng, 24_000, "2022-01-01", 730, [0.55, 0.15, 0.3]),
        "out-of-time": sample(rng, 16_000, "2025-01-01", 365, [0.47, 0.18, 0.35], strain=1),
        "recent": sample(rng, 5_000, "2026-07-01", 92, [0.24, 0.3, 0.46]).drop(columns="outcome"),
    }
    for name, table in samples.items():
        path = Path(__file__).with_name(f"scorecard-{name}-synthetic.parquet")
        table.to_parquet(path, index=False, compression="zstd")
