"""A dataset's result again, from nothing but the tables of counts that it holds."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from reportgen.compute.analysis import analyse
from reportgen.compute.compare.leaderboard import leaderboard
from reportgen.compute.counts.evaluate import cells_of, evaluate
from reportgen.compute.counts.paired import compare_answers
from reportgen.compute.tally import Cells, Grouping, Ints, Settings, Tally, Timeline
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import Evaluation
from reportgen.report.leaderboard import Leaderboard
from reportgen.report.parts import Challenger, Group, SliceSummary
from reportgen.report.record import Metric
from reportgen.verify.invariants import in_no_period


def recompute(dataset: DatasetResult, tally: Tally, settings: Settings) -> DatasetResult:
    """Without scores or clusters, which a report does not hold."""
    evaluated = int(tally.cells.count.sum())
    rows = replace(
        dataset.rows, evaluated=evaluated, read=evaluated + sum((dataset.rows.excluded or {}).values())
    )
    fresh = analyse(tally, settings, rows, dataset.source)
    rivals = {name: _challenger(rival, fresh, settings) for name, rival in dataset.challengers.items()}
    return replace(fresh, challengers=rivals)


def reranked(dataset: DatasetResult, settings: Settings) -> Leaderboard | None:
    """From the models' stored figures. The intervals of the gaps need the rows, and are taken as they are."""
    gaps = {one.challenger: one.gap for one in dataset.leaderboard.standings} if dataset.leaderboard else {}
    models = dict([(None, dataset), *dataset.challengers.items()])

    def gap_of(metric: str, name: str | None, best: str | None) -> Metric:
        own, first = (models[each].metrics[metric].value or 0.0 for each in (name, best))
        return replace(gaps.get(name) or Metric(None), value=own - first)

    return leaderboard(dataset, settings, gap_of)


def _with_each(dataset: DatasetResult, change: Callable[[Any], Any]) -> DatasetResult:
    """The change is made to the dataset's own evaluation and to that of each of its parts."""
    whole: DatasetResult = change(dataset.with_parts(change))
    return replace(whole, challengers={name: change(each) for name, each in dataset.challengers.items()})


def with_stand_in_answers(dataset: DatasetResult, settings: Settings) -> DatasetResult:
    """Of a model with no cut-off: the tables that it was counted with."""
    negative = settings.classes[1 - (settings.positive or 0)]
    return _with_each(
        dataset,
        lambda part: replace(
            part,
            confusion={name: {negative: own.support} for name, own in part.per_class.items() if own.support},
        ),
    )


def stored_tally(dataset: DatasetResult, settings: Settings) -> Tally:
    """A tally with the report's margins. How its slices cross is made up, and no figure depends on that.

    Line the cases up by truth and answer. Each split cuts that line into its parts; all cuts make the cells.
    """
    whole, _ = _lined_up([dataset], settings)
    periods = [
        *dataset.periods.values(),
        *([replace(dataset, confusion=rest)] if (rest := in_no_period(dataset)) else []),
    ]
    splits: list[Sequence[Evaluation]] = [
        *(list(groups.values()) for groups in dataset.slices.values()),
        periods,
    ]
    lines = [_lined_up(parts, settings) for parts in splits if parts]
    cuts = np.unique(np.concatenate([whole.count.cumsum(), *(cells.count.cumsum() for cells, _ in lines)]))
    codes = [owner[np.searchsorted(cells.count.cumsum(), cuts)] for cells, owner in lines]
    within = whole.take(np.searchsorted(whole.count.cumsum(), cuts))
    slices = {
        name: _stored_grouping(groups, dataset.slice_summaries[name], codes[index])
        for index, (name, groups) in enumerate(dataset.slices.items())
    }
    timeline = None
    if dataset.trend and (days := dataset.source.window or dataset.source.dates):
        starts = np.array([period.start for period in dataset.periods.values()], "datetime64[D]")
        counted_in = np.append(starts, np.datetime64("NaT", "D"))[codes[-1]]
        timeline = Timeline(dataset.trend.unit, starts.take(codes[-1], mode="clip"), *days, counted_in)
    cells = Cells(within.actual, within.predicted, np.diff(cuts, prepend=0))
    return Tally(
        cells,
        slices=slices,
        timeline=timeline,
        incomplete=dataset.incomplete,
        declines=dataset.unanswered is not None,
    )


def _stored_grouping(groups: dict[str, Group], summary: SliceSummary, codes: Ints) -> Grouping:
    incomplete = {code: group.incomplete for code, group in enumerate(groups.values())} | {
        -1: summary.ungrouped
    }
    return Grouping(
        tuple(summary.columns),
        tuple(groups),
        codes,
        {code: cases for code, cases in incomplete.items() if cases},
        summary.unevaluated_groups,
        {code: group.pooled for code, group in enumerate(groups.values()) if group.pooled},
        {name: group.crossed for name, group in groups.items()},
    )


def _lined_up(parts: Iterable[Evaluation], settings: Settings) -> tuple[Cells, Ints]:
    """The cells of all parts in order of truth and answer, and the part that each belongs to."""
    tables = [cells_of(part.confusion, settings) for part in parts]
    actual, predicted, count = np.hstack([(table.actual, table.predicted, table.count) for table in tables])
    if (count <= 0).any():
        raise ValueError("a stored count is positive")
    owner = np.repeat(np.arange(len(tables)), [len(table.count) for table in tables])
    order = np.lexsort((predicted, actual))
    return Cells(actual, predicted, count).take(order), owner[order]


def _challenger(stored: Challenger, model: Evaluation, settings: Settings) -> Challenger:
    rival = evaluate(
        cells_of(stored.confusion, settings),
        settings,
        all_classes=True,
    )
    # The test on accuracy needs only who is right where. Class 0 stands for right, and 1 for wrong.
    ours, theirs = (each.metrics["accuracy"].count or 0 for each in (model, rival))
    wins = stored.comparison.only_model_right
    losses = wins - ours + theirs
    counts = np.array([wins, losses, model.rows.evaluated - wins - losses])
    if (counts < 0).any():
        raise ValueError("no two models differ like this")
    cells = Cells(np.zeros(3, np.int64), np.array([0, 1, 0]), counts)
    paired = compare_answers(cells, np.array([1, 0, 0]), Settings(settings.classes, level=settings.level))
    comparison = replace(
        stored.comparison,
        p_accuracy=paired.p_accuracy,
        accuracy=paired.accuracy,
        only_challenger_right=paired.only_challenger_right,
        differences=stored.comparison.differences | paired.differences,
    )
    return Challenger(**asdict(rival), comparison=comparison)
