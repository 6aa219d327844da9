"""Newcombe's score interval for AUC: method 5 of Statistics in Medicine 25 (2006), 559-573.

DeLong's variance is read off the sample, and is smallest in the samples that happen to lack badly ranked
cases. Newcombe's is the variance that the AUC would have at the limit, as in Wilson's interval.
"""

import numpy as np

from reportgen.compute.tally import Floats

_BISECTIONS = 45


def newcombe_limits(
    auc: float, positives: Floats, negatives: Floats, design_effect: float, z: float
) -> tuple[float, float]:
    """Gives the limits for the mean AUC of some classes, from each one's effective cases on either side."""
    pairs = positives * negatives
    of_pairs = design_effect * float(np.mean(1 / pairs))
    of_cases = design_effect * float(np.mean(((positives + negatives) / 2 - 1) / pairs))

    def lower_limit(estimate: float) -> float:
        rejected, accepted = 0.0, estimate
        for _ in range(_BISECTIONS):
            tried = (rejected + accepted) / 2
            shared = (1 - tried) / (2 - tried) + tried / (1 + tried)
            variance = tried * (1 - tried) * (of_pairs + of_cases * shared)
            if (estimate - tried) ** 2 > z**2 * variance:
                rejected = tried
            else:
                accepted = tried
        return rejected

    # The variance is symmetric about one half.
    return lower_limit(auc), 1 - lower_limit(1 - auc)
