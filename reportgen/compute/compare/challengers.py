"""Other models on the same cases."""

from dataclasses import replace as with_fields
from math import sqrt

from msgspec.structs import asdict, replace

from reportgen.compute.counts.evaluate import evaluate
from reportgen.compute.counts.paired import compare_answers
from reportgen.compute.inference.intervals import clamped, difference
from reportgen.compute.inference.tails import normal_tails
from reportgen.compute.scores.estimates import Sample
from reportgen.compute.scores.score_metrics import Measured, ScoreMetrics, row_variance
from reportgen.compute.tally import Rival, Settings
from reportgen.report.parts import Challenger, Comparison
from reportgen.report.record import Metric


def challenge(rival: Rival, sample: Sample, model: Measured | None, settings: Settings) -> Challenger:
    """`model` is what the model's own scores gave on the whole `sample`."""
    evaluation = evaluate(with_fields(sample.cells, predicted=rival.predicted), settings, all_classes=True)
    comparison = Comparison(None, "not_distinguishable", 0, 0, {})
    if settings.cut_off:
        comparison = compare_answers(sample.cells, rival.predicted, settings)
    if rival.scores:
        score_metrics = ScoreMetrics(rival.scores, sample.cells, settings)
        measured = score_metrics.measure(sample, paired=model is not None)
        evaluation = score_metrics.added_to(evaluation, sample, measured)
        if model:
            gain, p_auc = auc_gain(model, measured, score_metrics, sample)
            comparison = replace(comparison, differences=comparison.differences | {"auc": gain}, p_auc=p_auc)
    return Challenger(**asdict(evaluation), comparison=comparison)


def auc_gain(
    ours: Measured, theirs: Measured, score_metrics: ScoreMetrics, sample: Sample
) -> tuple[Metric, float | None]:
    """DeLong's paired test."""
    if ours.auc is None or theirs.auc is None:
        return difference(ours.metrics["auc"], theirs.metrics["auc"]), None
    gain, z = ours.auc.value - theirs.auc.value, sample.level.z
    if not ours.has_intervals:
        return Metric(gain), None
    if ours.auc_influence is None or theirs.auc_influence is None:
        # Bins have lost the pairing of the rows. This interval holds whatever the pairing was.
        reach = sum(z * sqrt(auc.variance) + auc.slack[0] for auc in (ours.auc, theirs.auc))
        return clamped(gain, gain - reach, gain + reach, -1), None
    rows = next(iter(score_metrics.columns.values()))
    error = sqrt(row_variance(ours.auc_influence - theirs.auc_influence, rows, sample))
    if not error:
        return Metric(gain), None if gain else 1.0
    return clamped(gain, gain - z * error, gain + z * error, -1), 2 * min(normal_tails(gain, error))
