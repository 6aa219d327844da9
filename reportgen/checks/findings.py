"""What a reader should look at, as stable codes with numbers. docs/findings.md lists them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from reportgen.checks import findings_counts as counts
from reportgen.checks import findings_parts as parts
from reportgen.checks import findings_scores as scores
from reportgen.checks.findings_subject import Facts, Subject
from reportgen.report.dataset import DatasetResult
from reportgen.report.judgements import Finding

Severity = Literal["alert", "caution", "note"]
Check = Callable[[Subject], Iterator[Facts]]

# In the order to show. A check's name is its code.
CHECKS: list[tuple[Check, Severity]] = [
    (counts.cases_left_out, "caution"),
    (counts.skill_not_shown, "alert"),
    (counts.class_mostly_missed, "alert"),
    (counts.costs_more_than_constant, "alert"),
    (scores.scores_reversed, "alert"),
    (parts.simpsons_paradox, "alert"),
    (parts.group_worse, "alert"),
    (parts.model_declined, "alert"),
    (parts.accuracy_flattered, "caution"),
    (parts.period_worse, "caution"),
    (parts.challenger_better, "caution"),
    (parts.datasets_differ, "caution"),
    (scores.poor_threshold, "caution"),
    (scores.threshold_disagrees, "caution"),
    (counts.small_gain, "caution"),
    (counts.imbalanced, "caution"),
    (counts.few_cases, "caution"),
    (counts.few_clusters, "caution"),
    (counts.mostly_false_alarms, "caution"),
    (counts.false_alarms_in_use, "caution"),
    (scores.miscalibrated, "caution"),
    (parts.empty_periods, "caution"),
    (parts.groups_too_small, "note"),
    (parts.low_impact_ratio, "note"),
    (parts.prevalence_differs, "note"),
    (counts.class_absent, "note"),
]


def find(datasets: Mapping[str, DatasetResult], positive: str | None, reference: bool) -> list[Finding]:
    """`reference` is false when the truth column is only another method."""
    lead = next(iter(datasets))
    return [
        Finding(check.__name__, name, severity, facts)
        for check, severity in CHECKS
        for name, dataset in datasets.items()
        for facts in check(Subject(dataset, positive, None if name == lead else lead, reference))
    ]
