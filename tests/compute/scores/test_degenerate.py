"""Tiny, lopsided and enormous tallies give finite figures that lie within their own intervals."""

import msgspec
import numpy as np
import pytest
from support.rows import analyse_rows

pytestmark = pytest.mark.slow


def intervals(node):
    if isinstance(node, dict):
        if {"value", "low", "high"} <= node.keys():
            yield node
        node = list(node.values())
    if isinstance(node, list | tuple):
        for child in node:
            yield from intervals(child)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_any_tally_can_be_analysed(seed):
    rng = np.random.default_rng(seed)
    size, classes = rng.choice([1, 2, 5, 80]), int(rng.choice([2, 2, 3]))

    def labels(count=classes):
        return rng.choice(count, size, p=rng.dirichlet(np.ones(count) * 0.7))

    def probabilities():
        pool = rng.choice([0, 1e-300, 1e-9, 0.3, 0.5, 1 - 1e-16, 1], rng.integers(1, 5))
        return rng.choice(pool, size if classes == 2 else (size, classes))

    result = analyse_rows(
        labels(),
        labels(),
        score=probabilities(),
        threshold=0.5 if classes == 2 else None,
        binned=seed % 5 == 0,
        count=rng.choice([1, 30, 10**14], size) if seed % 2 else None,
        cluster=labels(int(rng.choice([1, 60]))) if seed % 3 == 0 else None,
        slices={"g": labels(3)},
        starts=np.datetime64("2026-01") + labels(3),
        rival=labels(),
        rival_score=probabilities(),
        classes=classes,
        costs=(5, 1) if classes == 2 else None,
    )
    found = list(intervals(msgspec.to_builtins(result)))
    assert found
    assert all(each["low"] <= each["value"] <= each["high"] for each in found)
