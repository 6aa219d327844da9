"""Simulated studies whose truth is known, for the tests and for benchmarks/false_flags.py."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, ndtr
from sklearn.metrics import average_precision_score, brier_score_loss, log_loss
from support.rows import analyse_rows


@dataclass(frozen=True)
class Study:
    """Calibrated probabilities from normal scores. A cluster shares its truth and part of its noise."""

    clusters: int
    prevalence: float
    size: int = 1  # mean rows a cluster
    correlation: float = 0
    separation: float = 1.8

    def draw(self, rng, clusters=None):
        clusters = clusters or self.clusters
        cluster = np.repeat(np.arange(clusters), rng.geometric(1 / self.size, clusters))
        actual = (rng.random(clusters) < self.prevalence)[cluster]
        shared, own = rng.normal(size=clusters)[cluster], rng.normal(size=len(cluster))
        signal = actual * self.separation + np.sqrt(self.correlation) * shared
        signal += np.sqrt(1 - self.correlation) * own
        probability = expit(logit(self.prevalence) + self.separation * (signal - self.separation / 2))
        return actual, probability, cluster if self.size > 1 else None

    @cached_property
    def truth(self):
        actual, probability, _ = self.draw(np.random.default_rng(0), 2_000_000 // self.size)
        return {
            "auc": ndtr(self.separation / np.sqrt(2)),
            "average_precision": average_precision_score(actual, probability),
            "brier": brier_score_loss(actual, probability),
            "log_loss": log_loss(actual, probability),
        }

    def coverage(self, runs, *, declare_clusters=True, flattering=None):
        """By metric, the share of intervals that hold the truth; and how often calibration is flagged.

        `flattering` is given, by metric, the share that lie wholly on the better side of the truth.
        """
        rng, held, flagged = np.random.default_rng(1), {name: [] for name in self.truth}, 0
        better = dict.fromkeys(self.truth, 0)
        for _ in range(runs):
            actual, probability, cluster = self.draw(rng)
            result = analyse_rows(
                actual, probability >= 0.5, score=probability, cluster=cluster if declare_clusters else None
            )
            flagged += result.scores.calibration.miscalibrated
            for name, truth in self.truth.items():
                if (metric := result.metrics[name]).low is not None:
                    held[name].append(metric.low <= truth <= metric.high)
                    better[name] += (
                        metric.high < truth if name in ("brier", "log_loss") else metric.low > truth
                    )
        if flattering is not None:
            flattering |= {name: better[name] / max(len(hits), 1) for name, hits in held.items()}
        shares = {name: np.mean(hits) if hits else None for name, hits in held.items()}
        return shares | {"miscalibrated": flagged / runs}

    def flag_rate(self, runs, groups, *, declare_clusters=True):
        """The share of reports that flag any group or month, though all are drawn alike."""
        rng, flagged = np.random.default_rng(2), 0
        for _ in range(runs):
            actual, probability, cluster = self.draw(rng)
            owner = np.arange(len(actual)) if cluster is None else cluster
            shares = 1 / np.arange(1, groups + 1)
            result = analyse_rows(
                actual,
                probability >= np.sqrt(self.prevalence / 2),
                cluster=cluster if declare_clusters else None,
                slices={"site": rng.choice(groups, self.clusters, p=shares / shares.sum())[owner]},
                starts=np.datetime64("2026-01") + rng.integers(4, size=len(actual)),
            )
            flagged += any(part.worse for part in [*result.slices["site"].values(), *result.periods.values()])
        return flagged / runs
