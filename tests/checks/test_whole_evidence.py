"""A requirement is met on the whole evidence. All the data is synthetic."""

from datetime import date, timedelta

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx
from scipy.stats import binomtest
from sklearn import metrics as reference
from support.evidence import RECALL, built, checked, findings, frame_of, table
from support.gallery import counted

from reportgen.render.mail import render_mail
from reportgen.render.sections.page_one import subtitle, whole_page
from reportgen.render.sections.remarks import remarks
from reportgen.render.view import View
from reportgen.render.words import plain
from reportgen.verify.against_counts import check_figures

GOOD = table(490, 10, 10, 490)


def judged(rows, requirement=RECALL, columns="y p n", **keys):
    return checked(frame_of(columns, rows), requirement, **keys).requirements[0]


def on_page_one(report):
    view = View(report)
    pressing = [remark for remark in remarks(view) if remark.severity != "note"]
    return " ".join(plain(remark.text) for remark in pressing[: whole_page(view).remarks])


def test_unanswered_cases_count_against_the_model():
    report = checked(frame_of("y p n", [(1, 1, 80), (1, None, 120), (0, 0, 300)]), RECALL)
    result = report.requirements[0]
    assert (result.status, result.withheld, result.observed.value) == ("inconclusive", "corrected", 1)
    assert result.corrected.observed.value == 0.4
    assert result.corrected.observed.low == approx(binomtest(80, 200).proportion_ci(method="wilson").low)
    assert "recall is 40.0%" in on_page_one(report) and "recall is 40.0%" in render_mail(report).text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("missing", "requirement", "status"),
    [
        ((1, None, 2), RECALL, "met"),
        ((1, None, 200), RECALL | {"among": "answered"}, "met"),
        ((1, None, 200), RECALL | {"basis": "estimate"}, "inconclusive"),
        ((0, None, 200), RECALL, "met"),
        ((0, None, 200), {"metric": "precision", "min": 0.9}, "inconclusive"),
        ((0, None, 200), RECALL | {"class": "0"}, "inconclusive"),
        ((1, None, 2000), {"beats": "baseline"}, "inconclusive"),
        ((1, None, 200), {"metric": "recall", "min": 0.999}, "not_met"),
        ((None, None, 100), RECALL, "met"),
        ((None, None, 120), RECALL, "inconclusive"),
    ],
)
def test_what_is_missing_decides(missing, requirement, status):
    assert judged([*GOOD, missing], requirement).status == status


def test_an_unanswered_case_is_a_false_alarm_for_the_class_in_question():
    rows = [("a", "a", 500), ("b", "b", 500), ("c", "c", 400), ("b", None, 500)]
    result = judged(rows, {"metric": "precision", "class": "a", "min": 0.9}, top={"classes": list("abc")})
    assert (result.status, result.corrected.observed.value) == ("inconclusive", 0.5)


@pytest.mark.slow
def test_cases_that_only_a_challenger_skipped_are_put_back_as_answered():
    keys = {"columns": "y p n q", "challengers": {"old": {"predicted": "q"}}}
    easy = table(490, 10, 10, 490, 1)
    assert judged([*easy, (1, 1, 300, None)], **keys).status == "met"
    hard = judged([*easy, (1, 0, 300, None)], RECALL | {"among": "answered"}, **keys)
    assert (hard.status, hard.corrected.observed.value) == ("inconclusive", 490 / 800)


@pytest.mark.slow
def test_a_model_that_skips_cases_does_not_beat_a_challenger():
    rows = [(1, 1, 300, 1), (1, 1, 40, 0), (0, 0, 300, 0), (1, None, 100, 1)]
    keys = {"columns": "y p n q", "challengers": {"old": {"predicted": "q"}}}
    assert judged(rows, {"beats": "old"}, **keys).status == "inconclusive"
    assert judged(rows, {"beats": "old", "among": "answered"}, **keys).status == "met"


def scored_rows(seed=0, cases=3000):
    random = np.random.default_rng(seed)
    actual = (random.random(cases) < 0.4).astype(int)
    return random, actual, 1 / (1 + np.exp(1.5 - 2.5 * actual - random.normal(size=cases)))


SCORED = {"predicted": None, "probability": "s", "threshold": 0.5}
REFERENCES = {
    "auc": reference.roc_auc_score,
    "average_precision": reference.average_precision_score,
    "brier": reference.brier_score_loss,
    "log_loss": reference.log_loss,
    **{
        name: lambda y, s, function=function, **weights: function(y, s >= 0.5, **weights)
        for name, function in {
            "accuracy": reference.accuracy_score,
            "recall": reference.recall_score,
            "precision": reference.precision_score,
            "f1": reference.f1_score,
            "mcc": reference.matthews_corrcoef,
            "kappa": reference.cohen_kappa_score,
        }.items()
    },
}
EVERY_METRIC = [{"metric": name, "min": 0} for name in REFERENCES]


@pytest.mark.slow
@pytest.mark.parametrize("cluster", [None, "c"])
@pytest.mark.parametrize("prevalence", [None, 0.03])
def test_corrected_figures_are_scikit_learns_with_weights(prevalence, cluster):
    random, actual, score = scored_rows()
    alarm = score >= 0.5
    known = alarm | (random.random(len(actual)) < 0.2)
    lost = known & (random.random(len(actual)) < 0.03)
    frame = {
        "y": [y if has else None for y, has in zip(actual.tolist(), known, strict=True)],
        "s": [None if gone else s for s, gone in zip(score.tolist(), lost, strict=True)],
        "c": random.integers(500, size=len(actual)),
    }
    top = {"prevalence": prevalence} if prevalence else {}
    report = checked(frame, *EVERY_METRIC, top=top, cluster=cluster, **SCORED)
    weights = np.where(alarm | lost, 1, (~alarm & ~lost).sum() / (~alarm & known & ~lost).sum())[known]
    y, s = actual[known], np.where(lost, 1 - actual, score)[known]
    if prevalence:
        weights *= np.array([1 - prevalence, prevalence])[y] / np.bincount(y, weights)[y]
    for result in report.requirements:
        figure = result.corrected.observed
        assert figure.value == approx(REFERENCES[result.metric](y, s, sample_weight=weights), rel=1e-6)
        assert figure.low < figure.value < figure.high


def test_truth_checked_mostly_for_alarms():
    report = checked(frame_of("y p n", [*table(400, 100, 20, 480), (None, 0, 4500)]), RECALL)
    assert report.requirements[0].status == "inconclusive"
    finding = findings(report)["truth_missing_unevenly"]
    assert (finding.severity, finding.facts["metric"]) == ("alert", "recall")
    assert finding.facts["corrected"] == approx(400 / 600)


def test_uneven_checking_also_takes_back_a_false_failure():
    rows = [*table(400, 100, 20, 480), (None, 0, 4500)]
    result = judged(rows, {"metric": "specificity", "min": 0.9})
    assert (result.status, result.corrected.observed.value) == ("inconclusive", approx(4800 / 4900))


def test_no_miss_among_few_checked_cases_is_little_evidence():
    result = judged([*table(400, 100, 0, 100), (None, 0, 4900)])
    assert (result.status, result.corrected.observed.value) == ("inconclusive", 1)
    assert result.corrected.observed.low == approx(400 / (400 + 50 * 1.96**2), abs=0.04)


def test_an_answer_that_was_never_checked_withholds_only_what_needs_it():
    rows = [(1, 1, 400), (0, 1, 100), (None, 0, 5000)]
    report = checked(frame_of("y p n", rows), RECALL, {"metric": "precision", "min": 0.7})
    assert [(one.status, one.withheld) for one in report.requirements] == [
        ("inconclusive", "never_checked"),
        ("met", None),
    ]
    assert "leaves one requirement inconclusive" in on_page_one(report)
    assert "No case answered “0” was checked" in render_mail(report).text
    assert "class_mostly_missed" not in findings(report)


def test_a_random_sample_of_truths_passes():
    report = checked(frame_of("y p n", [*GOOD, (None, 0, 4480), (None, 1, 4530)]), RECALL)
    assert report.requirements[0].status == "met" and not report.needs_attention


@pytest.mark.slow
def test_each_group_is_judged_with_its_own_incomplete_cases():
    rows = [*table(4900, 10, 10, 490, "a"), *table(98, 2, 1, 98, "b")]
    keys = {"columns": "y p n g", "slices": ["g"], "requirement": RECALL | {"each": "g"}}
    assert judged(rows, **keys).status == "met"
    assert judged([*rows, (1, None, 30, "b")], **keys).groups == {"a": "met", "b": "inconclusive"}
    assert judged([*rows, (1, None, 30, None)], **keys).groups == {"a": "met", "b": "inconclusive"}
    assert judged([*rows, (1, None, 1, None)], **keys).status == "met"
    assert judged([*rows, (1, None, 1, "c")], **keys).withheld == "unevaluated_groups"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"where": "x <> 'test'"}, "unplaced"),
        ({"cluster": "x"}, "unplaced"),
        ({"date": "x"}, "undated"),
    ],
)
def test_over_a_tenth_without_a_cell(keys, reason):
    rows = [cell for day in days(1, 50) for cell in table(20, 0, 0, 20, str(day))]
    assert judged([*rows, (1, 1, 200, None)], columns="y p n x", **keys).status == "met"
    assert judged([*rows, (1, 1, 240, None)], columns="y p n x", **keys).withheld == reason


def days(first, last, step=1):
    return [date(2026, 3, 1) + timedelta(offset - 1) for offset in range(first, last + 1, step)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dates", "uncovered"),
    [
        (days(1, 10), (11, 31)),
        (days(12, 31), (1, 11)),
        (days(1, 8) + days(20, 31), (9, 19)),
        (days(1, 24), None),
        (days(2, 31, 7), None),
        (days(-40, 31, 14), None),
        (days(31, 31), None),
        (days(1, 1), None),
        (days(15, 15), (16, 31)),
        (days(-30, 1), (2, 31)),
        ([date(2026, 1, 2), *days(1, 2)], (3, 31)),
        ([date(2026, 1, 15), date(2026, 2, 15), date(2026, 3, 15)], None),
    ],
)
def test_a_window_must_be_covered(dates, uncovered):
    rows = [cell for day in dates for cell in table(100, 1, 1, 100, str(day))]
    window = {"from": "2026-03-01", "to": "2026-03-31"}
    report = checked(frame_of("y p n t", rows), RECALL, date="t", window=window)
    assert report.lead.source.uncovered == (uncovered and tuple(date(2026, 3, day) for day in uncovered))
    assert report.requirements[0].status == ("inconclusive" if uncovered else "met")
    assert ("window_not_covered" in findings(report)) == bool(uncovered)
    assert ("all dated" in plain(" ".join(subtitle(View(report))))) == (
        sum(day.month == 3 for day in dates) == 1
    )


def test_truths_that_stopped_arriving_leave_the_window_uncovered():
    rows = [cell for day in days(1, 10) for cell in table(100, 1, 1, 100, str(day))]
    rows += [(None, answer, 100, str(day)) for day in days(11, 31) for answer in (0, 1)]
    window = {"from": "2026-03-01", "to": "2026-03-31"}
    assert judged(rows, columns="y p n t", date="t", window=window).withheld == "window"


@pytest.mark.parametrize(
    ("requirement", "status", "value"),
    [
        ({"metric": "precision", "min": 0.8}, "not_met", 0.0045 / (0.0045 + 0.0995)),
        ({"metric": "npv", "class": "benign", "min": 0.8}, "not_met", 0.0045 / (0.0045 + 0.0995)),
        ({"metric": "npv", "min": 0.99}, "met", 0.8955 / 0.896),
        ({"metric": "f1", "min": 0.8}, "not_met", 0.009 / (0.009 + 0.0005 + 0.0995)),
        ({"beats": "baseline"}, "not_met", 0.9 - 0.995),
    ],
)
def test_figures_that_depend_on_prevalence_are_judged_at_the_declared_one(requirement, status, value):
    result = counted(180, 20, 20, 180, prevalence=0.005, requirements=[requirement]).requirements[0]
    assert (result.status, result.prevalence, result.observed.value) == (status, 0.005, approx(value))


def test_the_others_are_not():
    report = counted(180, 20, 20, 180, prevalence=0.005, requirements=[{"metric": "recall", "min": 0.8}])
    assert report.requirements[0].prevalence is None
    assert report.requirements[0].observed == report.lead.metrics["recall"]


def test_a_groups_prevalence_moves_in_proportion():
    rows = [*table(270, 10, 30, 90, "a"), *table(90, 30, 10, 270, "b")]
    requirement = {"metric": "precision", "min": 0.5, "each": "g"}
    result = judged(rows, requirement, "y p n g", slices=["g"], top={"prevalence": 0.1})
    assert (result.group, result.observed.value) == ("b", approx(90 / (90 + 30 * 9)))


@pytest.mark.slow
@pytest.mark.parametrize(("wins", "status"), [(4, "inconclusive"), (5, "inconclusive"), (6, "met")])
def test_superiority_on_a_proportion_is_decided_by_the_exact_test(wins, status):
    rows = [(1, 1, 36, 1), (1, 1, wins, 0), (1, 0, 10, 0), (0, 0, 50, 0)]
    result = judged(
        rows, {"beats": "old", "metric": "recall"}, "y p n q", challengers={"old": {"predicted": "q"}}
    )
    assert result.status == status == ("met" if binomtest(wins, wins).pvalue <= 0.05 else "inconclusive")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("requirement", "status"),
    [
        ({"metric": "auc", "min": 0.92}, "met"),
        ({"metric": "auc", "min": 0.93}, "inconclusive"),
        ({"metric": "average_precision", "min": 0.8}, "met"),
        ({"metric": "brier", "max": 0.1}, "met"),
        ({"metric": "lr_pos", "min": 10}, "met"),
        ({"metric": "lr_pos", "min": 20}, "inconclusive"),
        ({"metric": "lr_pos", "min": 20, "basis": "estimate"}, "met"),
        ({"metric": "lr_pos", "max": 5}, "not_met"),
    ],
)
def test_a_perfect_result_can_pass(requirement, status):
    assert judged([(1, 1.0, 50), (0, 0.0, 50)], requirement, "y s n", **SCORED).status == status


@pytest.mark.parametrize("keys", [{}, {"cluster": "c"}])
def test_verify_finds_a_pass_that_was_written_in(keys):
    rows = [(1, 1, 4, at) for at in range(50)] + [(0, 0, 4, at) for at in range(50, 99)] + [(1, None, 120, 0)]
    report = built(frame_of("y p n c", rows), RECALL, **keys)
    forged = replace(report, requirements=[replace(report.requirements[0], status="met", withheld=None)])
    assert any(remark.outcome == "differs" for remark in check_figures(forged))


def test_a_filter_that_rests_on_many_empty_cells_is_raised_without_a_requirement():
    rows = [*table(50, 0, 0, 50, "a"), (None, None, 900, None), (1, 1, 5, "  ")]
    report = checked(frame_of("y p n x", rows), where="x <> 'test'")
    assert findings(report)["cases_left_out"].facts["missing"] == 905


def test_each_takes_a_slice_by_position():
    by_position = {"position": 4}
    result = judged(
        table(490, 10, 10, 490, "a"), RECALL | {"each": by_position}, "y p n g", slices=[by_position]
    )
    assert result.groups == {"a": "met"}


@pytest.mark.slow
@pytest.mark.parametrize("requirement", [{"metric": "auc", "min": 0.9}, {"beats": "old"}])
def test_among_the_answered_are_those_that_another_model_skipped(requirement):
    rows = [(1, 0.9, 100, 0, 1), (0, 0.1, 100, 0, 1), (1, 0.05, 150, 1, None), (0, 0.95, 150, 0, None)]
    challengers = {"old": {"predicted": "q"}, "other": {"predicted": "r"}}
    result = judged(rows, requirement | {"among": "answered"}, "y s n q r", challengers=challengers, **SCORED)
    assert (result.status, result.withheld) == ("inconclusive", "corrected")


@pytest.mark.slow
@pytest.mark.parametrize(("key", "reason"), [("cluster", "unplaced"), ("date", "undated")])
def test_a_group_that_loses_its_cases_is_not_met(key, reason):
    rows = [cell for day in days(1, 50) for cell in table(20, 0, 0, 20, str(day), "a")]
    rest = [cell for day in days(1, 50) for cell in table(1, 0, 0, 1, str(day), "b")]
    keys = {"requirement": RECALL | {"each": "g"}, "columns": "y p n x g", "slices": ["g"], key: "x"}
    assert judged([*rows, *rest], **keys).status == "met"
    assert judged([*rows, *rest, (1, 0, 120, None, "b")], **keys).withheld == reason
    assert judged([*rows, (1, 0, 120, None, "b")], **keys).withheld == "unevaluated_groups"


def test_filtered_rows_do_not_thin_out_those_without_a_date():
    rows = [*table(250, 0, 0, 250, "2026-03-01", "a"), (1, 0, 900, None, "a"), (0, 0, 9000, None, "b")]
    assert judged(rows, columns="y p n t g", date="t", where="g = 'a'").withheld == "undated"


def test_declaring_the_samples_own_prevalence_loses_no_pass():
    rows = [(1, 0.9, 200), (1, 0.8, 20), (0, 0.1, 200), (0, 0.2, 20)]
    assert (
        judged(rows, {"metric": "log_loss", "max": 0.2}, "y s n", top={"prevalence": 0.5}, **SCORED).status
        == "met"
    )


def test_findings_that_uneven_checking_distorts_are_left_out():
    rows = [*table(400, 100, 20, 180), (None, 0, 4800)]
    report = checked(frame_of("y p n", rows), top={"prevalence": 0.1})
    assert report.lead.at_prevalence.precision.value < 0.5
    assert list(findings(report)) == ["cases_left_out", "truth_missing_unevenly"]
