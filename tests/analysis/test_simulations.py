"""Short seeded runs of what benchmarks/false_flags.py measures at length."""

import pytest
from support.simulated import Study

CLUSTERED = Study(clusters=150, prevalence=0.3, size=10, correlation=0.6)


@pytest.mark.parametrize("study", [Study(clusters=2000, prevalence=0.2), CLUSTERED])
def test_identical_groups_are_rarely_flagged(study):
    assert study.flag_rate(100, groups=5) <= 0.05


def test_ignoring_clusters_would_flag_them():
    assert CLUSTERED.flag_rate(30, groups=5, declare_clusters=False) > 0.3


def test_clustered_intervals_cover():
    shares = CLUSTERED.coverage(200)
    assert shares.pop("miscalibrated") <= 0.05
    assert min(shares.values()) >= 0.91
    assert CLUSTERED.coverage(50, declare_clusters=False)["auc"] < 0.7
