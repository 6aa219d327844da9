"""Do a report's figures follow from the counts that it holds?"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from msgspec.structs import asdict, replace

from reportgen.archive.remark import Remark, differs, holds, unchecked
from reportgen.checks.findings import find
from reportgen.checks.requirements import judge_requirements
from reportgen.compute.analysis import analyse
from reportgen.compute.evaluate import cells_of, evaluate
from reportgen.compute.paired import compare_answers
from reportgen.compute.shift import shift
from reportgen.compute.tally import Cells, Grouping, Ints, Settings, Tally, Timeline
from reportgen.config import load_config
from reportgen.errors import ConfigError
from reportgen.pipeline.differences import Difference, describe, differences
from reportgen.report import Report
from reportgen.report.dataset import DatasetResult
from reportgen.report.evaluation import Evaluation
from reportgen.report.metrics import MEASURES
from reportgen.report.parts import Challenger
from reportgen.version import VERSION

_FROM_SCORES = {name for name, measure in MEASURES.items() if measure.needs in ("scores", "probabilities")}
_FROM_CLUSTERS = {"low", "high", "p_better", "p_worse", "p_binomial", "p_accuracy"}
_SIMULATED = {"low", "high", "p_skill"}
_SIMULATION_MARGIN = 0.02


def check_figures(report: Report) -> Iterator[Remark]:
    try:
        found = beyond_simulation(report, _differences(report))
    except (ArithmeticError, LookupError, ValueError, TypeError, StopIteration, ConfigError):
        yield differs("The counts, classes and config in the report do not fit together.")
        return
    yield from describe(found, "when recomputed")
    if found:
        return
    datasets = report.datasets.values()
    parts = {
        "the datasets": True,
        "groups": any(dataset.slices for dataset in datasets),
        "periods": any(dataset.periods for dataset in datasets),
        "challengers": any(dataset.challengers for dataset in datasets),
    }
    named = ", ".join(name for name, present in parts.items() if present)
    yield holds(f"Count-based figures and verdicts follow from the counts, for {named}.")
    if report.requirements:
        yield holds("Each requirement's status follows from its bound and the figures.")
    if not _by_these_releases(report):
        yield unchecked(
            f"Limits beyond ±{_SIMULATION_MARGIN}: other releases made them, and some are simulated."
        )


def needs_rows(report: Report) -> Iterator[Remark]:
    """What only the data can confirm."""
    datasets = report.datasets.values()
    yield unchecked("That the counts are those of the data: give --config to read it again.")
    if any(each.metrics.keys() & _FROM_SCORES for d in datasets for each in (d, *d.challengers.values())):
        yield unchecked("AUC, calibration and all else that needs each case's score.")
    if any(dataset.clusters for dataset in datasets):
        yield unchecked("Intervals, tests and verdicts of clustered data, which need each cluster's counts.")
    if any(dataset.challengers for dataset in datasets):
        yield unchecked("Paired intervals of recall and specificity against a challenger.")


def beyond_simulation(report: Report, found: Iterable[Difference]) -> list[Difference]:
    """Another NumPy may draw other numbers from the same seed."""
    if _by_these_releases(report):
        return list(found)
    return [d for d in found if not (d.path[-1] in _SIMULATED and d.within(_SIMULATION_MARGIN))]


def _by_these_releases(report: Report) -> bool:
    return (report.versions.get("reportgen"), report.versions.get("numpy")) == (VERSION, np.__version__)


def _differences(report: Report) -> Iterator[Difference]:
    config = load_config(report.config)
    declared = list(config.classes), config.positive, config.interval, list(config.datasets)
    yield from differences(
        (report.classes, report.positive, report.interval, list(report.datasets)), declared, "classes"
    )
    settings = Settings(
        classes=tuple(report.classes),
        positive=None if report.positive is None else report.classes.index(report.positive),
        interval=report.interval,
        costs=(config.costs.fn, config.costs.fp) if config.costs else None,
        prevalence=config.prevalence,
    )
    for name, dataset in report.datasets.items():
        fresh = _recompute(dataset, settings)
        if name != report.lead_name:
            fresh = replace(fresh, against_lead=shift(report.lead, dataset))
        for difference in differences(dataset, fresh, "datasets", name):
            if _follows_from_counts(difference.path[2:], clustered=dataset.clusters is not None):
                yield difference
        for path, parts in [(("slices", key), groups) for key, groups in dataset.slices.items()] + (
            [(("periods",), dataset.periods)] if dataset.periods else []
        ):
            yield from differences(dataset.confusion, _sum(parts), "datasets", name, *path, "(sum)")
    yield from differences(report.requirements, judge_requirements(config, report.datasets), "requirements")
    if report.versions.get("reportgen") == VERSION:  # other releases look for other things
        findings = find(report.datasets, report.positive, report.document.reference_standard)
        yield from differences(report.findings, findings, "findings")


def _recompute(dataset: DatasetResult, settings: Settings) -> DatasetResult:
    """Each slice is known only by itself, so each is analysed as a tally of its own."""

    def analysed(tally: Tally) -> DatasetResult:
        evaluated = int(tally.cells.count.sum())
        read = evaluated + sum((dataset.rows.excluded or {}).values())
        return analyse(tally, settings, replace(dataset.rows, evaluated=evaluated, read=read), dataset.source)

    fresh = analysed(Tally(cells_of(dataset.confusion, settings)))
    for name, groups in dataset.slices.items():
        cells, codes = _stacked(groups, settings)
        grouping = Grouping(tuple(dataset.slice_summaries[name].columns), tuple(groups), codes)
        part = analysed(Tally(cells, slices={name: grouping}))
        summaries = fresh.slice_summaries | part.slice_summaries
        fresh = replace(fresh, slices=fresh.slices | part.slices, slice_summaries=summaries)
    if dataset.trend and (days := dataset.source.window or dataset.source.dates):
        cells, codes = _stacked(dataset.periods, settings)
        starts = np.array([period.start for period in dataset.periods.values()], "datetime64[D]")
        part = analysed(Tally(cells, timeline=Timeline(dataset.trend.unit, starts[codes], *days)))
        fresh = replace(fresh, periods=part.periods, trend=part.trend)
    rivals = {name: _challenger(rival, fresh, settings) for name, rival in dataset.challengers.items()}
    return replace(fresh, challengers=rivals)


def _stacked(parts: Mapping[str, Evaluation], settings: Settings) -> tuple[Cells, Ints]:
    """The cells of all parts, and the part that each belongs to."""
    tables = [cells_of(part.confusion, settings) for part in parts.values()]
    actual, predicted, count = np.hstack([(table.actual, table.predicted, table.count) for table in tables])
    codes = np.repeat(np.arange(len(tables)), [len(table.count) for table in tables])
    return Cells(actual, predicted, count), codes


def _sum(parts: Mapping[str, Evaluation]) -> dict[str, dict[str, int]]:
    total: dict[str, dict[str, int]] = {}
    for part in parts.values():
        for actual, answers in part.confusion.items():
            row = total.setdefault(actual, {})
            for predicted, count in answers.items():
                row[predicted] = row.get(predicted, 0) + count
    return total


def _challenger(stored: Challenger, model: Evaluation, settings: Settings) -> Challenger:
    rival = evaluate(
        cells_of(stored.confusion, settings),
        settings,
        all_classes=len(stored.per_class) == len(settings.classes),
    )
    # The test on accuracy needs only who is right where. Class 0 stands for right, and 1 for wrong.
    ours, theirs = (each.metrics["accuracy"].count or 0 for each in (model, rival))
    wins = stored.comparison.only_model_right
    losses = wins - ours + theirs
    counts = np.array([wins, losses, model.rows.evaluated - wins - losses])
    cells = Cells(np.zeros(3, np.int64), np.array([0, 1, 0]), counts)
    paired = compare_answers(cells, np.array([1, 0, 0]), Settings(settings.classes))
    comparison = replace(
        paired, differences=stored.comparison.differences | paired.differences, p_auc=stored.comparison.p_auc
    )
    return Challenger(**asdict(rival), comparison=comparison)


def _follows_from_counts(path: tuple[str, ...], *, clustered: bool) -> bool:
    """`path` starts within a dataset. Keys are told by their position, since a group may be named `auc`."""
    if path[0] in ("scores", "clusters"):
        return False
    depth = {"slices": 3, "periods": 2, "challengers": 2}.get(path[0], 0)
    field, *rest = path[depth:] or ("",)
    measure = {"metrics": rest[:1], "per_class": rest[1:2], "trend": rest[2:3]}.get(field, [])
    if _FROM_SCORES.intersection(measure):
        return False
    if not clustered or field in ("confusion", "against_lead"):
        return True
    tested = field in ("verdict", "worse", "too_small", "slice_summaries") or path[-1] == "flattered"
    return not (tested or path[-1] in _FROM_CLUSTERS or (field, *rest) == ("comparison", "accuracy"))
