"""Other models on the same cases."""

from dataclasses import replace as with_fields
from math import sqrt

from msgspec.structs import asdict, replace

from reportgen.compute.estimates import Sample
from reportgen.compute.evaluate import evaluate
from reportgen.compute.intervals import difference, holding
from reportgen.compute.paired import compare_answers
from reportgen.compute.scorer import Measured, Scorer, row_variance
from reportgen.compute.tails import Z, normal_tails
from reportgen.compute.tally import Rival, Settings
from reportgen.report.metrics import Metric
from reportgen.report.parts import Challenger


def challenge(rival: Rival, sample: Sample, model: Measured | None, settings: Settings) -> Challenger:
    """`model` is what the model's own scores gave on the whole `sample`."""
    evaluation = evaluate(with_fields(sample.cells, predicted=rival.predicted), settings, all_classes=True)
    comparison = compare_answers(sample.cells, rival.predicted, settings)
    if rival.scores:
        scorer = Scorer(rival.scores, sample.cells, settings)
        measured = scorer.measure(sample, paired=model is not None)
        evaluation = scorer.added_to(evaluation, sample, measured)
        if model:
            gain, p_auc = _auc_gain(model, measured, scorer, sample)
            comparison = replace(comparison, differences=comparison.differences | {"auc": gain}, p_auc=p_auc)
    return Challenger(**asdict(evaluation), comparison=comparison)


def _auc_gain(
    ours: Measured, theirs: Measured, scorer: Scorer, sample: Sample
) -> tuple[Metric, float | None]:
    """DeLong's paired test."""
    if ours.auc is None or theirs.auc is None:
        return difference(ours.metrics["auc"], theirs.metrics["auc"]), None
    gain = ours.auc.value - theirs.auc.value
    if not ours.has_intervals:
        return Metric(gain), None
    if ours.auc_influence is None or theirs.auc_influence is None:
        # Bins have lost the pairing of the rows. This interval holds whatever the pairing was.
        reach = sum(Z * sqrt(auc.variance) + auc.slack[0] for auc in (ours.auc, theirs.auc))
        return holding(gain, gain - reach, gain + reach, -1), None
    rows = next(iter(scorer.columns.values()))
    error = sqrt(row_variance(ours.auc_influence - theirs.auc_influence, rows, sample))
    if not error:
        return Metric(gain), None if gain else 1.0
    return holding(gain, gain - Z * error, gain + Z * error, -1), 2 * min(normal_tails(gain, error))
