"""With a declared prevalence, costs are those of a sample that has it."""

import numpy as np
import pytest
from support.gallery import report_of


def evaluated(negative_weight, **keys):
    random = np.random.default_rng(3)
    actual = np.repeat([1, 0], 500)
    frame = {"y": actual, "s": random.normal(2 * actual), "n": np.where(actual, 1, negative_weight)}
    dataset = {"actual": "y", "score": "s", "threshold": 1.0, "count": "n"}
    config = {"classes": [0, 1], "positive": 1, "costs": {"fn": 20, "fp": 1}, "datasets": {"d": dataset}}
    return report_of(config | keys, d=frame).lead


def test_an_enriched_sample_gives_the_costs_and_threshold_of_the_real_mix():
    declared, real, enriched = evaluated(1, prevalence=0.01), evaluated(99), evaluated(1)
    for name in ("model", "saving"):
        assert getattr(declared.costs, name).value == pytest.approx(getattr(real.costs, name).value)
    assert declared.costs.always_negative == pytest.approx(real.costs.always_negative)
    assert declared.costs.model.low < declared.costs.model.value < declared.costs.model.high
    cheapest = [result.scores.thresholds[-1] for result in (declared, real, enriched)]
    assert cheapest[0].threshold == cheapest[1].threshold > cheapest[2].threshold
    assert cheapest[0].cost == pytest.approx(cheapest[1].cost)
