"""Short seeded runs of what benchmarks/false_flags.py measures at length."""

import numpy as np
import pytest
from support.incomplete_studies import Audit
from support.rows import analyse_rows
from support.simulated import Study

from reportgen.report.parts import material_falls

pytestmark = pytest.mark.slow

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


def test_complete_data_passes_with_no_assumption_and_no_alert():
    plain, _, raised = Audit(1_000).passes(20, least=0.8)
    assert 0 < plain < 1 and raised == 0


def test_checking_mostly_alarms_does_not_pass():
    audit = Audit(5_000, cleared_checked=0.02)
    assert audit.truth["recall"] < 0.9
    plain, assuming, raised = audit.passes(20, least=0.9)
    assert plain == 0 and assuming <= 0.05 and raised >= 0.9


def test_a_steady_model_is_rarely_said_to_decline():
    random, study, declined = np.random.default_rng(0), Study(1_200, 0.3), 0
    for _ in range(200):
        actual, probability, _ = study.draw(random)
        months = np.datetime64("2026-01") + random.integers(2, size=len(actual))
        result = analyse_rows(actual, probability >= 0.5, score=probability, starts=months)
        declined += bool(material_falls(result.trend.shift))
    assert declined <= 7
