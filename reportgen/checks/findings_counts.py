"""Findings that the confusion counts and the row account give."""

from collections.abc import Iterator

from reportgen.checks.findings_subject import Facts, Subject, surely_below
from reportgen.report.evaluation import combined
from reportgen.report.parts import MATERIAL_CHANGE

IMBALANCED_RATIO = 3
FEW_CASES = 30
FEW_CLUSTERS = 30
MANY_CASES = 100  # outside the commonest class
_MIN_SWAPPED, _MOSTLY = 5, 0.7  # cases, and their share of the class
SMALL_GAIN = 0.1  # of the baseline's errors


def cases_left_out(subject: Subject) -> Iterator[Facts]:
    dataset = subject.dataset
    declined = (dataset.rows.excluded or {}).get("no_answer", 0)
    if missing := combined([dataset.incomplete]).cases - declined:
        yield {
            "missing": missing,
            "of": missing + dataset.rows.evaluated + declined,
            "accuracy_if_wrong": dataset.accuracy_if_missing_wrong,
        }


def filtered_on_output(subject: Subject) -> Iterator[Facts]:
    source, rows = subject.dataset.source, subject.dataset.rows
    if "answer" in source.filtered_on and (filtered := (rows.excluded or {}).get("filtered")):
        yield {"where": source.where, "filtered": filtered}


def values_missing(subject: Subject) -> Iterator[Facts]:
    if lacking := subject.dataset.rows.lacking:
        cases = subject.dataset.rows.evaluated
        extent = "many" if max(lacking.values()) >= MATERIAL_CHANGE * cases else "few"
        yield {"of": cases, "extent": extent, **{f"no_{what}": count for what, count in lacking.items()}}


def window_not_covered(subject: Subject) -> Iterator[Facts]:
    source = subject.dataset.source
    if source.uncovered and source.window:
        days, of = ((last - first).days + 1 for first, last in (source.uncovered, source.window))
        first, last = source.uncovered
        yield {
            "fault": "thin" if source.uncovered_cases else "empty",
            "first": first.isoformat(),
            "last": last.isoformat(),
            "days": days,
            "of": of,
            "cases": source.uncovered_cases,
            "arrives": source.arrives,
        }


def truth_missing_unevenly(subject: Subject) -> Iterator[Facts]:
    uneven, shown = subject.dataset.uneven_truth, subject.dataset.metrics
    if uneven is None:
        return
    facts: Facts = {"column": uneven.column}
    if uneven.never_checked and uneven.kind == "answer":
        yield facts | {"fault": "never_checked", "answers": uneven.never_checked}
        return
    if uneven.never_checked:
        yield facts | {"fault": "groups_never_checked", "groups": uneven.never_checked}
        return
    if uneven.unmatched:
        yield facts | {"fault": "late" if uneven.kind == "date" else "unmatched", "cases": uneven.unmatched}
        return
    moves = {
        name: metric.value - value
        for name, metric in uneven.corrected.items()
        if metric.value is not None and metric.low is not None and (value := shown[name].value) is not None
    }
    # A figure that flatters the model comes first.
    moved = [name for name, move in moves.items() if abs(move) >= MATERIAL_CHANGE]
    if name := min(moved, key=lambda name: (moves[name] > 0, -abs(moves[name])), default=None):
        corrected = uneven.corrected[name]
        yield facts | {
            "fault": "moved",
            "metric": name,
            "value": shown[name].value,
            "corrected": corrected.value,
            "low": corrected.low,
            "high": corrected.high,
        }
    else:
        yield facts | {"fault": "status"}


def fewer_cases(subject: Subject) -> Iterator[Facts]:
    cases = subject.dataset.rows.evaluated
    if subject.history and 2 * cases <= (before := subject.history.runs[-1].evaluated):
        yield {"cases": cases, "before": before}


def history_restarted(subject: Subject) -> Iterator[Facts]:
    """Flag a run that can be compared with none of the model's earlier runs."""
    if restart := subject.restart:
        cause: Facts = {"changed": restart.changed} if restart.cause == "config" else {"fault": restart.cause}
        yield cause | {"run": restart.run}


def skill_not_shown(subject: Subject) -> Iterator[Facts]:
    """The verdict on page one is the lead's, so that of another dataset could go unseen."""
    if subject.lead and subject.dataset.verdict.skill != "shown":
        yield {"skill": subject.dataset.verdict.skill}


def class_mostly_missed(subject: Subject) -> Iterator[Facts]:
    missed = sorted(
        (result.recall.value, -result.support, name)
        for name, result in subject.dataset.per_class.items()
        if result.recall.value is not None and result.recall.value < 0.5
    )
    if missed:
        name = missed[0][2]
        support = subject.dataset.per_class[name].support
        weighted: Facts = {"fault": "weighted", "recall": missed[0][0]} if subject.dataset.weighted else {}
        yield weighted | {
            "class": name,
            "missed": support - subject.dataset.confusion[name].get(name, 0),
            "support": support,
            "others": len(missed) - 1,
            "classes": [entry[2] for entry in missed],
        }


def costs_more_than_constant(subject: Subject) -> Iterator[Facts]:
    costs = subject.dataset.costs
    if costs and surely_below(costs.saving, 0):
        negative = next(name for name in subject.dataset.per_class if name != subject.positive)
        constant, answer = min((costs.always_negative, negative), (costs.always_positive, subject.positive))
        yield {"cost": costs.model.value, "constant_cost": constant, "class": answer}


def small_gain(subject: Subject) -> Iterator[Facts]:
    baseline = subject.dataset.baseline
    if subject.dataset.verdict.accuracy == "higher" and baseline.gain.value and baseline.accuracy:
        share = baseline.gain.value / (1 - baseline.accuracy)
        if share < SMALL_GAIN:
            yield {"share_of_errors": share}


def imbalanced(subject: Subject) -> Iterator[Facts]:
    imbalance = subject.dataset.imbalance
    if imbalance.ratio >= IMBALANCED_RATIO:
        yield {"commonest": imbalance.commonest, "rarest": imbalance.rarest, "ratio": imbalance.ratio}


def few_cases(subject: Subject) -> Iterator[Facts]:
    few = {
        name: result for name, result in subject.dataset.per_class.items() if 0 < result.support < FEW_CASES
    }
    if few:
        name = subject.positive if subject.positive in few else min(few, key=lambda name: few[name].support)
        recall = few[name].recall
        unanswered: Facts = {"fault": "ranking"} if recall.value is None else {}
        yield unanswered | {
            "class": name,
            "support": few[name].support,
            "low": recall.low,
            "high": recall.high,
            "others": len(few) - 1,
        }


def few_clusters(subject: Subject) -> Iterator[Facts]:
    clusters = subject.dataset.clusters
    if clusters and clusters.count < FEW_CLUSTERS:
        yield {"clusters": clusters.count}


def mostly_false_alarms(subject: Subject) -> Iterator[Facts]:
    precision = subject.dataset.metrics.get("precision")
    if not (subject.reference and precision and surely_below(precision, 0.5)):
        return
    if precision.total:
        yield {"false_alarms": precision.total - (precision.count or 0), "alarms": precision.total}
    else:
        yield {"fault": "weighted", "share": 1 - (precision.value or 0)}


def false_alarms_in_use(subject: Subject) -> Iterator[Facts]:
    use = subject.dataset.at_prevalence
    if use and use.false_alarms_per_detection.value and use.false_alarms_per_detection.value > 1:
        yield {
            "prevalence": use.prevalence,
            "precision": use.precision.value,
            "false_alarms_per_detection": use.false_alarms_per_detection.value,
        }


def answer_not_in_truth(subject: Subject) -> Iterator[Facts]:
    if subject.undeclared_answers:
        yield {"classes": list(subject.undeclared_answers)}


def class_absent(subject: Subject) -> Iterator[Facts]:
    absent = [name for name, result in subject.dataset.per_class.items() if not result.support]
    if absent := [name for name in absent if name not in subject.undeclared_answers]:
        yield {"classes": absent}


def classes_swapped(subject: Subject) -> Iterator[Facts]:
    """Some classes nearly always get one another's answers. With two classes, the verdict says it."""
    usual = {
        name: answer
        for name, row in subject.dataset.confusion.items()
        for answer, cases in row.items()
        if answer != name and cases >= max(_MIN_SWAPPED, _MOSTLY * sum(row.values()))
    }
    while (
        closed := {
            name: answer for name, answer in usual.items() if answer in usual and name in usual.values()
        }
    ) != usual:
        usual = closed
    if usual and subject.positive is None:
        yield {"classes": list(usual)}


def perfect_score(subject: Subject) -> Iterator[Facts]:
    dataset = subject.dataset
    figure = dataset.metrics.get("accuracy") or dataset.metrics["auc"]
    sizes = sorted(result.support for result in dataset.per_class.values())
    if figure.value == 1 and sum(sizes[:-1]) >= MANY_CASES:
        yield {"cases": dataset.rows.evaluated}
