"""What a reader should look at, as stable codes with numbers. docs/findings.md lists them."""

from collections.abc import Callable, Iterator
from typing import Literal

from reportgen.checks import findings_counts as counts
from reportgen.checks import findings_parts as parts
from reportgen.checks import findings_risk as risk
from reportgen.checks import findings_scores as scores
from reportgen.checks.findings_subject import Facts, Subject
from reportgen.report import Report
from reportgen.report.judgements import Finding

Severity = Literal["alert", "caution", "note"]
Check = Callable[[Subject], Iterator[Facts]]

# In the order to show. A check's name is its code.
CHECKS: list[tuple[Check, Severity | Callable[[Facts], Severity]]] = [
    (counts.cases_left_out, "caution"),
    (counts.filtered_on_output, "caution"),
    (counts.window_not_covered, "alert"),
    (counts.truth_missing_unevenly, "alert"),
    (counts.fewer_cases, "alert"),
    (counts.history_restarted, "alert"),
    (counts.skill_not_shown, "alert"),
    (counts.classes_swapped, "alert"),
    (counts.class_mostly_missed, "alert"),
    (counts.costs_more_than_constant, "alert"),
    (scores.scores_reversed, "alert"),
    (parts.simpsons_paradox, "alert"),
    (parts.group_worse, "alert"),
    (parts.model_declined, "alert"),
    (risk.population_shifted, lambda facts: "alert" if facts["extent"] == "much" else "caution"),
    (risk.no_net_benefit, lambda facts: "alert" if facts else "caution"),
    (counts.answer_not_in_truth, "caution"),
    (counts.perfect_score, "caution"),
    (parts.baseline_lost, "caution"),
    (parts.accuracy_flattered, "caution"),
    (parts.period_worse, "caution"),
    (parts.challenger_better, "caution"),
    (parts.datasets_differ, "caution"),
    (scores.miscalibrated, lambda facts: "alert" if facts["fault"] == "total" else "caution"),
    (risk.grade_underestimated, "caution"),
    (risk.grades_out_of_order, "caution"),
    (scores.poor_threshold, "caution"),
    (scores.threshold_disagrees, "caution"),
    (counts.small_gain, "caution"),
    (counts.imbalanced, "caution"),
    (counts.few_cases, "caution"),
    (counts.few_clusters, "caution"),
    (counts.mostly_false_alarms, "caution"),
    (counts.false_alarms_in_use, "caution"),
    (parts.empty_periods, "caution"),
    (parts.groups_too_small, "note"),
    (parts.low_impact_ratio, "note"),
    (parts.prevalence_differs, "note"),
    (counts.class_absent, "note"),
    (counts.values_missing, lambda facts: "caution" if facts["extent"] == "many" else "note"),
]

_WITHOUT_TRUTH = (
    counts.cases_left_out,
    counts.values_missing,
    counts.window_not_covered,
    risk.population_shifted,
)
_FROM_WHOLE_TABLE = (
    "class_mostly_missed",
    "costs_more_than_constant",
    "poor_threshold",
    "no_net_benefit",
    "baseline_lost",
    "challenger_better",
    "small_gain",
    "imbalanced",
)


def find(report: Report) -> list[Finding]:
    """From all else that the report holds."""
    reference = report.document.reference_standard
    subjects = {
        name: Subject(
            dataset,
            report.positive,
            None,
            reference,
            report.history,
            report.level,
            report.undeclared_answers,
            report.restart,
        )
        if name == report.lead_name
        else Subject(dataset, report.positive, report.lead_name, reference, None, report.level)
        for name, dataset in report.datasets.items()
    }
    findings = [
        Finding(check.__name__, name, severity(facts) if callable(severity) else severity, facts)
        for check, severity in CHECKS
        for name, subject in subjects.items()
        if subject.dataset.has_truth or check in _WITHOUT_TRUTH
        for facts in check(subject)
    ]
    biased = {finding.dataset for finding in findings if finding.code == "truth_missing_unevenly"}
    biased |= {name for name, dataset in report.datasets.items() if dataset.is_filtered_to_one_answer}
    return [
        finding for finding in findings if not (finding.dataset in biased and _rests_on_class_mix(finding))
    ]


def _rests_on_class_mix(finding: Finding) -> bool:
    """Uneven checking distorts how the answers are shared out within each true class."""
    at_prevalence = finding.facts.get("prevalence") is not None
    return at_prevalence or finding.code in _FROM_WHOLE_TABLE
