"""Three or more models on the same cases, ranked, and which of them can be told from the best."""

from collections.abc import Callable
from dataclasses import replace
from math import comb

from reportgen.compute.compare.margins import paired_difference
from reportgen.compute.tally import Rival, Settings, Tally
from reportgen.metrics import METRICS
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.leaderboard import Leaderboard, Standing
from reportgen.report.record import Level, Metric

Gap = Callable[[str, str | None, str | None], Metric]  # of a metric: one model minus another


def leaderboard(dataset: DatasetResult, settings: Settings, gap_of: Gap) -> Leaderboard | None:
    if len(dataset.challengers) < 2:
        return None
    metric = settings.rank_by or ("balanced_accuracy" if settings.cut_off else "auc")
    sign = -1 if METRICS[metric].better == "lower" else 1
    values = {
        name: each.metrics[metric].value for name, each in [(None, dataset), *dataset.challengers.items()]
    }
    # Rounded, or the order of a sum would part two models that are equally good.
    merits = {name: round(sign * value, 12) for name, value in values.items() if value is not None}
    order = sorted(merits, key=lambda name: -merits[name])
    standings = [Standing(name, 1) for name in order[:1]]
    for name in order[1:]:
        gap = gap_of(metric, name, order[0])
        rank = 1 + sum(merit > merits[name] for merit in merits.values())
        standings.append(Standing(name, rank, gap, gap.excludes_zero))
    return Leaderboard(metric, standings + [Standing(name, None) for name in values if name not in merits])


def paired_gaps(tally: Tally, settings: Settings) -> Gap:
    """Any model might have come first, so the intervals hold for all pairs at once, by Bonferroni's rule."""
    models = dict([(None, Rival(tally.cells.predicted, tally.scores)), *tally.challengers.items()])

    def gap_of(metric: str, name: str | None, best: str | None) -> Metric:
        level = Level(1 - 2 * settings.level.tail / comb(len(models), 2))
        own, scored = models[name], METRICS[metric].from_scores
        as_model = Tally(replace(tally.cells, predicted=own.predicted), own.scores if scored else None)
        return paired_difference(metric, as_model, models[best], replace(settings, level=level))

    return gap_of
