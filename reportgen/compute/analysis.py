"""Everything that one tally says."""

from msgspec.structs import asdict

from reportgen.compute.baselines import break_even, imbalance, strategies
from reportgen.compute.clusters import describe_clusters
from reportgen.compute.costs import at_prevalence, expected_costs
from reportgen.compute.evaluate import evaluate
from reportgen.compute.tally import Settings, Tally
from reportgen.report.dataset import DatasetResult
from reportgen.report.evaluation import Evaluation, Rows
from reportgen.report.source import Source


def analyse(tally: Tally, settings: Settings, rows: Rows, source: Source) -> DatasetResult:
    """The result of a dataset, short of its comparison with other datasets."""
    whole = evaluate(tally.cells, settings, all_classes=True)
    return DatasetResult(
        **asdict(whole) | {"rows": rows},
        source=source,
        imbalance=imbalance(whole, settings),
        baselines=strategies(whole, settings),
        break_even=break_even(whole, settings),
        accuracy_if_missing_wrong=_accuracy_if_missing_wrong(whole, rows),
        clusters=describe_clusters(tally.cells),
        costs=expected_costs(tally.cells, settings),
        at_prevalence=at_prevalence(whole, settings),
    )


def _accuracy_if_missing_wrong(whole: Evaluation, rows: Rows) -> float | None:
    excluded = rows.excluded or {}
    unanswered = excluded.get("missing_prediction", 0) + excluded.get("no_matching_prediction", 0)
    if not unanswered:
        return None
    right = sum(answers.get(actual, 0) for actual, answers in whole.confusion.items())
    return right / (whole.rows.evaluated + unanswered)
