import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.rows import analyse_rows

from reportgen.compute import arrays as threads

pytestmark = pytest.mark.slow


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("clustered", [False, True])
def test_two_threads_give_the_very_same_result(monkeypatch, classes, clustered):
    rng = np.random.default_rng(0)
    actual, predicted = rng.integers(classes, size=(2, 2_000))
    options = {
        "classes": classes,
        "score": rng.random(2_000).round(2) if classes == 2 else rng.dirichlet([1] * classes, 2_000),
        "slices": {"g": rng.integers(3, size=2_000)},
        "starts": rng.integers(4, size=2_000),
        "unit": "day",
        "cluster": rng.integers(300, size=2_000) if clustered else None,
    }
    alone = analyse_rows(actual, predicted, **options)
    monkeypatch.setattr(threads, "LARGE", 1)
    assert analyse_rows(actual, predicted, **options) == alone


@pytest.mark.slow
def test_a_usual_report_does_not_load_scipy():
    program = """
import sys, numpy as np
from support.rows import analyse_rows
import reportgen.judging.requirements
rng = np.random.default_rng(0)
actual, predicted, rival, group = rng.integers(2, size=(4, 500))
score, rival_score = rng.random((2, 500))
analyse_rows(actual, predicted, score=score, rival=rival, rival_score=rival_score, slices={"g": group})
assert "scipy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[1], check=True)


def test_a_cluster_of_many_classes_counts_once_towards_an_interval():
    rng = np.random.default_rng(0)
    actual, score = rng.integers(10, size=900), rng.dirichlet([1] * 10, 900)
    few, many = (
        analyse_rows(actual, actual, score=score, classes=10, cluster=np.arange(900) % clusters)
        for clusters in (5, 30)
    )
    assert few.metrics["brier"].low is None and many.metrics["brier"].low is not None
