"""Everything that one tally says."""

from dataclasses import replace as with_fields
from itertools import chain

import numpy as np
from msgspec.structs import asdict, replace

from reportgen.compute.compare.challengers import challenge
from reportgen.compute.compare.groups import Splitter, flag_rankings, flag_shortfalls
from reportgen.compute.compare.leaderboard import leaderboard, paired_gaps
from reportgen.compute.compare.periods import Calendar, calendar, periods, trend
from reportgen.compute.compare.slices import compare_groups
from reportgen.compute.corrections import uneven_truth
from reportgen.compute.counts.class_effects import describe_clusters
from reportgen.compute.counts.costs import at_prevalence, costs_in_use, expected_costs
from reportgen.compute.counts.evaluate import evaluate_table
from reportgen.compute.counts.strategies import break_even, imbalance, strategies
from reportgen.compute.scores.estimates import Sample
from reportgen.compute.scores.ratings import back_test, grade_metrics
from reportgen.compute.scores.score_metrics import ScoreMetrics
from reportgen.compute.scores.survey import ScoreSurvey
from reportgen.compute.tally import GRADES, Settings, Tally
from reportgen.compute.unanswered import coverage, if_unanswered
from reportgen.compute.usefulness import curve_thresholds, net_benefits
from reportgen.report.dataset_result import DatasetResult, Imbalance
from reportgen.report.evaluation import Baseline, Evaluation, Rows, Verdict, combined
from reportgen.report.record import Metric
from reportgen.report.source import Source


def analyse(tally: Tally, settings: Settings, rows: Rows, source: Source) -> DatasetResult:
    """The result of a dataset, short of its comparison with other datasets."""
    ratings = tally.slices.get(GRADES)
    tally = with_fields(tally, slices={name: each for name, each in tally.slices.items() if name != GRADES})
    dates = calendar(tally.timeline) if tally.timeline else None  # first, because it may refuse
    sample = Sample(tally.cells, settings)
    whole = evaluate_table(sample.table, all_classes=True)
    costs = in_use = None
    if settings.cut_off:
        costs = (
            costs_in_use(whole, settings) if settings.prevalence else expected_costs(tally.cells, settings)
        )
        in_use = at_prevalence(whole, settings)
    incomplete = combined([tally.incomplete])
    if tally.declines:
        answering = coverage(tally.cells, incomplete, tally.incomplete_mass, settings)
        whole = replace(whole, metrics=whole.metrics | {"coverage": answering})
    score_metrics = measured = scores = None
    if tally.scores:
        score_metrics = ScoreMetrics(tally.scores, tally.cells, settings)
        survey = ScoreSurvey(tally.scores, score_metrics, sample)
        paired = any(rival.scores for rival in tally.challengers.values())
        measured = score_metrics.measure(sample, paired=paired, visit=survey.visit)
        whole = score_metrics.added_to(whole, sample, measured)
        scores = survey.result(whole, measured, costs)
    result = DatasetResult(
        **asdict(replace(whole, rows=rows)),
        source=source,
        imbalance=imbalance(whole, settings),
        baselines=strategies(whole, settings) if settings.cut_off else [],
        break_even=break_even(whole, settings),
        accuracy_if_missing_wrong=_accuracy_if_missing_wrong(whole, rows),
        incomplete=tally.incomplete,
        uneven_truth=uneven_truth(tally, settings),
        clusters=describe_clusters(sample.table),
        costs=costs,
        at_prevalence=in_use,
        unanswered=incomplete.unanswered if tally.declines else None,
        if_unanswered=if_unanswered(tally, settings) if tally.declines else [],
        scores=scores,
        challengers={
            name: challenge(rival, sample, measured, settings) for name, rival in tally.challengers.items()
        },
    )
    result = replace(result, leaderboard=leaderboard(result, settings, paired_gaps(tally, settings)))
    if ratings:
        stated = None if score_metrics is None or score_metrics.stated is None else score_metrics.stated[0]
        result = replace(result, metrics=result.metrics | grade_metrics(ratings, stated, sample))
        if score_metrics:
            grades, together = back_test(ratings, score_metrics, sample)
            result = replace(result, grades=grades, all_grades=together)
    if declared := settings.decision_thresholds:
        slack = (scores and scores.cut_error_bound) or 0
        curve = net_benefits(sample, tally.scores, curve_thresholds(declared), settings.prevalence, slack)
        points = [point for threshold in declared for point in curve if point.threshold == threshold]
        result = replace(result, net_benefit=points, decision_curve=curve if curve[1:] else [])
    if not (tally.slices or dates):
        return result
    return _with_parts(result, tally, dates, sample, score_metrics, settings)


def without_truth(tally: Tally, settings: Settings, rows: Rows, source: Source) -> DatasetResult:
    """Of a dataset whose outcomes are not known yet. Its stability comes later."""
    ratings, undefined = tally.slices.get(GRADES), Metric(None, reason="no_cases")
    return DatasetResult(
        rows=rows,
        confusion={},
        metrics=grade_metrics(ratings, None, Sample(tally.cells, settings)) if ratings else {},
        per_class={},
        baseline=Baseline(None, None, None, None, None, undefined, 0, 0),
        verdict=Verdict("not_assessable", "not_distinguishable", None),
        source=source,
        imbalance=Imbalance({}, "", "", 1.0, None, 0.0),
        baselines=[],
        incomplete=tally.incomplete,
        has_truth=False,
    )


def _with_parts(
    result: DatasetResult,
    tally: Tally,
    dates: Calendar | None,
    sample: Sample,
    score_metrics: ScoreMetrics | None,
    settings: Settings,
) -> DatasetResult:
    splitter = Splitter(sample, score_metrics, settings)
    by_slice = {
        name: splitter.split(each.codes, len(each.names), each.pooled, each.large)
        for name, each in tally.slices.items()
    }
    by_period = []
    if dates:
        pooled = dates.pooled(tally.cells.count)
        by_period = splitter.split(
            dates.counted_in,
            len(dates.spans),
            pooled,
            np.where(np.isin(dates.codes, list(pooled)), dates.codes, -1),
        )
    flag_shortfalls([*chain(*by_slice.values()), *by_period], settings.level.tail)
    if not settings.cut_off:
        flag_rankings([*by_slice.values(), by_period], settings.level)
    slices, summaries = {}, {}
    for name, grouping in tally.slices.items():
        # The weights of a group's unanswered cases are not kept.
        for code, part in enumerate(by_slice[name] if tally.declines and tally.cells.weight is None else ()):
            own = tally.cells.take(np.flatnonzero(grouping.codes == code))
            answering = coverage(own, combined([grouping.incomplete.get(code)]), None, settings)
            part.evaluation = replace(
                part.evaluation, metrics=part.evaluation.metrics | {"coverage": answering}
            )
        slices[name], summaries[name] = compare_groups(grouping, by_slice[name], result, settings)
    return replace(
        result,
        slices=slices,
        slice_summaries=summaries,
        periods=periods(dates, by_period) if dates else {},
        trend=trend(dates, tally.cells, score_metrics, settings) if dates else None,
    )


def _accuracy_if_missing_wrong(whole: Evaluation, rows: Rows) -> float | None:
    excluded = rows.excluded or {}
    unanswered = excluded.get("missing_prediction", 0) + excluded.get("no_matching_prediction", 0)
    if not unanswered or whole.weighted or not whole.confusion:
        return None
    right = sum(answers.get(actual, 0) for actual, answers in whole.confusion.items())
    return right / (whole.rows.evaluated + unanswered)
