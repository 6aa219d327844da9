"""A config and its data to a Report."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace as with_fields
from datetime import date, datetime
from functools import cache, partial
from importlib.metadata import version

from msgspec.structs import replace

from reportgen.checks.findings import find
from reportgen.checks.requirements import ToBeat, figure_to_beat, judge_requirement
from reportgen.compute.analysis import analyse, without_truth
from reportgen.compute.compare.shift import shift
from reportgen.compute.compare.stability import Reference
from reportgen.compute.condensed import format_for
from reportgen.compute.tally import Settings, Tally
from reportgen.config import Config
from reportgen.config.keys import suggest
from reportgen.config.requirement import rival_dataset
from reportgen.config.shareable import analysis_part
from reportgen.counting.count import CountedDataset, count_dataset
from reportgen.counting.roles import plan_of
from reportgen.counting.spelling import group_identity
from reportgen.errors import ConfigError
from reportgen.fingerprint import code_fingerprint
from reportgen.pipeline.gather import gather_document
from reportgen.report import Report
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.judgements import RequirementResult
from reportgen.report.record import Level
from reportgen.version import VERSION


def assemble(
    config: Config,
    *,
    created: datetime,
    as_of: date,
    frames: Mapping[str, object],
    progress: Callable[[str, float | None], None] | None,
) -> Report:
    for name in frames:
        if name not in config.datasets:
            raise ConfigError(f"data has {name!r}, which is not a dataset. {suggest(name, config.datasets)}")
    document = gather_document(config)
    settings = settings_of(config)

    def count(name: str) -> CountedDataset:
        told = partial(progress, name) if progress else None
        return count_dataset(plan_of(config, name, as_of, frames.get(name)), told)

    datasets, requirements = _judged(config, settings, _analysed(config, settings, count))
    report = Report(
        format=format_for(datasets.values()),
        name=config.name,
        created=created,
        as_of=as_of,
        versions=dict(_versions()),
        classes=list(config.classes),
        positive=config.positive,
        interval=config.interval,
        datasets=datasets,
        requirements=requirements,
        findings=[],
        document=document,
        config=analysis_part(config),
        favourable=config.favourable,
        min_group=config.min_group,
        confidence_level=None if settings.level == Level() else config.confidence_level,
        ordered=config.ordered,
        cut_off=config.cut_off,
    )
    return with_findings(report)


def _analysed(
    config: Config, settings: Settings, count: Callable[[str], CountedDataset]
) -> Iterator[tuple[str, DatasetResult, Tally]]:
    """One dataset at a time, the reference first."""
    reference = None
    for name in sorted(config.datasets, key=lambda name: name != config.reference_name):
        dataset, counted = config.datasets[name], count(name)
        own = settings
        if not (dataset.has_probabilities or dataset.has_cut_off):
            own = with_fields(settings, decision_thresholds=())
        result = (analyse if dataset.has_truth else without_truth)(
            counted.tally, own, counted.rows, counted.source
        )
        if config.measures_stability:
            answers = dataset.has_cut_off
            reference = reference or Reference.of(
                counted.tally, result, settings, group_identity, has_answers=answers
            )
            drifts = reference.drifts(
                counted.tally, has_answers=answers, is_itself=name == config.reference_name
            )
            main = {"psi": drifts[0].psi} if drifts and drifts[0].psi and drifts[0].of != "slice" else {}
            result = replace(result, stability=drifts, metrics=result.metrics | main)
        yield name, result, counted.tally


def _judged(
    config: Config, settings: Settings, analysed: Iterable[tuple[str, DatasetResult, Tally]]
) -> tuple[dict[str, DatasetResult], list[RequirementResult]]:
    datasets: dict[str, DatasetResult] = {}
    judged: dict[int, RequirementResult] = {}
    to_beat: dict[int, ToBeat] = {}
    waiting: dict[int, Tally] = {}  # a tally is kept only until its requirements can be judged
    lead, *others = config.datasets
    for name, result, tally in analysed:
        datasets[name] = result
        for at, rule in enumerate(config.requirements):
            own = rule.dataset or lead
            rival = rival_dataset(rule, config.datasets[own])
            if own == name:
                waiting[at] = tally
            elif rival == name:
                to_beat[at] = figure_to_beat(rule, result, tally, settings)
            if at in waiting and (rival is None or at in to_beat):
                judged[at] = judge_requirement(
                    rule, own, datasets[own], waiting.pop(at), settings, to_beat.get(at)
                )
    for name in others:
        if datasets[name].has_truth:
            change = shift(datasets[lead], datasets[name], settings.level)
            datasets[name] = replace(datasets[name], against_lead=change)
    return {name: datasets[name] for name in config.datasets}, [judged[at] for at in sorted(judged)]


def with_findings(report: Report) -> Report:
    return replace(report, findings=find(report))


def settings_of(config: Config) -> Settings:
    return Settings(
        classes=tuple(config.classes),
        positive=config.index_of(config.positive),
        interval=config.interval,
        costs=(config.costs.fn, config.costs.fp) if config.costs else None,
        prevalence=config.prevalence,
        favourable=config.index_of(config.favourable),
        level=Level(config.confidence_level),
        ordered=config.ordered,
        rank_by=config.rank_by,
        decision_thresholds=config.decision_thresholds,
        cut_off=config.cut_off,
    )


@cache
def _versions() -> dict[str, str]:
    return {
        "reportgen": VERSION,
        "code": code_fingerprint(),
        "numpy": version("numpy"),
        "scipy": version("scipy"),
    }
