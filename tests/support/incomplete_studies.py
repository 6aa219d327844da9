"""Simulated audits whose truth is known, for the tests and for benchmarks/whole_evidence.py."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr
from support.evidence import built, findings

SEPARATION = 2.5


@dataclass(frozen=True)
class Audit:
    """Calibrated probabilities from normal scores, with an alarm at the midpoint between the classes."""

    cases: int
    prevalence: float = 0.1
    alarms_checked: float = 1
    cleared_checked: float = 1
    negatives_kept: float = 1  # below 1, the prevalence is declared

    @property
    def truth(self):
        right, share = ndtr(SEPARATION / 2), self.prevalence
        found, false = share * right, (1 - share) * (1 - right)
        return {
            "recall": right,
            "specificity": right,
            "accuracy": right,
            "precision": found / (found + false),
            "f1": 2 * found / (share + found + false),
            "auc": ndtr(SEPARATION / np.sqrt(2)),
        }

    def report(self, random, *requirements, assumed=True):
        """What is `assumed` of the unchecked cases is true."""
        actual = random.random(self.cases) < self.prevalence
        actual = actual[actual | (random.random(self.cases) < self.negatives_kept)]
        signal = SEPARATION * (actual - 0.5) + random.normal(size=len(actual))
        known = random.random(len(actual)) < np.where(signal >= 0, self.alarms_checked, self.cleared_checked)
        frame = {
            "y": np.where(known, actual.astype(int).astype(str), ""),
            "p": (signal >= 0).astype(int),
            "s": expit(logit(self.prevalence) + SEPARATION * signal),
            "t": np.datetime64("2026-03-01") + random.integers(31, size=len(actual)),
        }
        window = {"from": "2026-03-01", "to": "2026-03-31"}
        top = {"prevalence": self.prevalence} if self.negatives_kept < 1 else {}
        assumption = "random" if self.alarms_checked == self.cleared_checked else {"depends_on": ["p"]}
        keys = {"missing_truth": assumption} if assumed and not known.all() else {}
        return built(frame, *requirements, top=top, date="t", window=window, probability="s", **keys)

    def coverage(self, runs):
        """By metric, how often the interval that decides a requirement holds the truth."""
        random, held = np.random.default_rng(1), {name: [] for name in self.truth}
        for _ in range(runs):
            for result in self.report(random, *({"metric": name, "min": 0} for name in held)).requirements:
                figure = result.observed
                if figure.low is not None:
                    held[result.metric].append(figure.low <= self.truth[result.metric] <= figure.high)
        return {name: np.mean(hits) for name, hits in held.items()}

    def passes(self, runs, least):
        """How often recall passes with nothing assumed, and under the true assumption; and any finding."""
        outcomes, alerts = [], {"truth_missing_unevenly", "window_not_covered", "miscalibrated"}
        for seed in range(runs):
            plain, assuming = (
                self.report(np.random.default_rng(seed), {"metric": "recall", "min": least}, assumed=assumed)
                for assumed in (False, True)
            )
            met = (report.requirements[0].status == "met" for report in (plain, assuming))
            outcomes.append((*met, bool(findings(plain).keys() & alerts)))
        return np.mean(outcomes, axis=0).tolist()


def lucky_challengers(runs, rivals, cases=1000):
    """How often one of several models, all as good as the model, is said to be ahead."""
    random, raised = np.random.default_rng(3), 0
    for _ in range(runs):
        actual = (random.random(cases) < 0.3).astype(int)
        answers = actual ^ (random.random((rivals + 1, cases)) < 0.15)
        frame = {"y": actual, "p": answers[-1]} | {f"r{at}": answers[at] for at in range(rivals)}
        report = built(frame, challengers={f"r{at}": {"predicted": f"r{at}"} for at in range(rivals)})
        raised += "challenger_better" in findings(report)
    return raised / runs
