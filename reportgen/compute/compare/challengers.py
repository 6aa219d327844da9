"""Other models on the same cases."""

import numpy as np
from msgspec.structs import asdict, replace

from reportgen.compute.available_cases import Needs, available
from reportgen.compute.compare.margins import auc_gain
from reportgen.compute.counts.evaluate import evaluate
from reportgen.compute.counts.paired import compare_answers
from reportgen.compute.reweighting import figures_only
from reportgen.compute.scores.estimates import Sample
from reportgen.compute.scores.score_metrics import Measured, ScoreMetrics
from reportgen.compute.scores.without_cut_off import evaluate_truths
from reportgen.compute.tally import Settings, Tally
from reportgen.compute.unanswered import with_errors
from reportgen.report.evaluation import Evaluation
from reportgen.report.parts import Challenger, Comparison
from reportgen.report.record import Level

_NOT_COMPARED = Comparison(None, "not_distinguishable", 0, 0, {})


def challenge(tally: Tally, name: str, sample: Sample, model: Measured | None) -> Challenger:
    """Evaluates a challenger on the cases that it answered, and compares the two on those that both did.

    `model` is what the model's own scores gave on `sample`, or else that is the evaluated cases.
    """
    settings = sample.table.settings
    pair = available(figures_only(tally, challenger=name), Needs(truth=True))
    has_scores = bool(pair.scores and pair.challengers[name].scores)
    common = available(pair, Needs(True, settings.cut_off, has_scores, (name,)))
    is_same = np.array_equal(sample.cells.count, pair.cells.count)
    evaluation, measured = _evaluated(pair, name, sample if is_same else None, settings)
    if common is pair and is_same:
        comparison = _of_answers(pair, name, settings)
        if model and measured:
            comparison = _with_auc(comparison, model, *measured)
    else:
        comparison, values = compare(pair, name, settings)
        if common is not pair:
            as_errors, _ = compare(with_errors(pair, settings), name, settings)
            share = int(common.cells.count.sum()) / int(pair.cells.count.sum())
            comparison = replace(_on_both(comparison, as_errors, settings.level), share=share, values=values)
    return Challenger(**asdict(evaluation), comparison=comparison)


def _evaluated(
    pair: Tally, name: str, whole: Sample | None, settings: Settings
) -> tuple[Evaluation, tuple[Measured, ScoreMetrics, Sample] | None]:
    """Gives the challenger's own figures, and what its scores gave. `whole` is the sample of all cells."""
    rival, evaluation = pair.as_model(name), None
    if settings.cut_off:
        answered = available(figures_only(rival, scores=False), Needs(answer=True))
        evaluation = evaluate(answered.cells, settings, all_classes=True)
    if rival.scores is None:
        assert evaluation is not None
        return evaluation, None
    # Sampling weights may follow the model's answers, so the cells keep those.
    scored = available(Tally(pair.cells, rival.scores), Needs(score=True))
    sample = whole if whole and scored.cells is pair.cells else Sample(scored.cells, settings)
    assert scored.scores is not None
    score_metrics = ScoreMetrics(scored.scores, scored.cells, settings)
    measured = score_metrics.measure(sample, paired=pair.scores is not None)
    evaluation = score_metrics.added_to(evaluation or evaluate_truths(sample.table), sample, measured)
    return evaluation, (measured, score_metrics, sample)


def compare(
    tally: Tally, name: str, settings: Settings
) -> tuple[Comparison, dict[str, tuple[float | None, float | None]]]:
    """Tests the model against a challenger on the cases that both answered, or both scored.

    Also gives the two models' values of each metric that is compared, on those cases.
    """
    comparison, values = _NOT_COMPARED, {}
    if settings.cut_off:
        both = available(
            figures_only(tally, challenger=name, scores=False), Needs(True, True, False, (name,))
        )
        comparison = _of_answers(both, name, settings)
        ours, theirs = (evaluate(each.cells, settings).metrics for each in (both, both.as_model(name)))
        values = {metric: (ours[metric].value, theirs[metric].value) for metric in comparison.differences}
    if tally.scores and tally.challengers[name].scores:
        both = available(tally, Needs(True, False, True, (name,)))
        sample = Sample(both.cells, settings)
        models = [
            ScoreMetrics(scores, both.cells, settings, only="auc")
            for scores in (both.scores, both.challengers[name].scores)
            if scores
        ]
        model, rival = (each.measure(sample, paired=True) for each in models)
        comparison = _with_auc(comparison, model, rival, models[1], sample)
        values["auc"] = model.metrics["auc"].value, rival.metrics["auc"].value
    return comparison, values


def _of_answers(tally: Tally, name: str, settings: Settings) -> Comparison:
    if not settings.cut_off:
        return _NOT_COMPARED
    return compare_answers(tally.cells, tally.challengers[name].predicted, settings)


def _with_auc(
    comparison: Comparison, ours: Measured, theirs: Measured, score_metrics: ScoreMetrics, sample: Sample
) -> Comparison:
    gain, p_auc = auc_gain(ours, theirs, score_metrics, sample)
    return replace(comparison, differences=comparison.differences | {"auc": gain}, p_auc=p_auc)


def _on_both(answered: Comparison, as_errors: Comparison, level: Level) -> Comparison:
    """One model is ahead only if it also is with each one's unanswered cases as its own errors."""
    p_values: dict[str, float | None] = {}
    for metric, gain in answered.differences.items():
        own, other = answered.p(metric), as_errors.p(metric)
        gains = gain.value, as_errors.differences[metric].value
        if own is not None and other is not None and gains[0] is not None and gains[1] is not None:
            p_values[f"p_{metric}"] = 1.0 if gains[0] * gains[1] < 0 else max(own, other)
        elif answered.direction(metric, level) not in (
            "not_distinguishable",
            as_errors.direction(metric, level),
        ):
            p_values[f"p_{metric}"] = 1.0
    accuracy = answered.accuracy if answered.accuracy == as_errors.accuracy else "not_distinguishable"
    return replace(answered, accuracy=accuracy, with_errors=as_errors.differences, **p_values)
