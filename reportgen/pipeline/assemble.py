"""A config and its data to a Report."""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import partial
from importlib.metadata import version

from msgspec.structs import replace

from reportgen.checks.findings import find
from reportgen.checks.requirements import ToBeat, figure_to_beat, judge_requirement
from reportgen.compute.analysis import analyse
from reportgen.compute.compare.shift import shift
from reportgen.compute.tally import Settings, Tally
from reportgen.config import Config
from reportgen.config.keys import suggest
from reportgen.config.requirement import rival_dataset
from reportgen.config.shareable import analysis_part
from reportgen.counting.count import count_dataset
from reportgen.counting.roles import plan_of
from reportgen.errors import ConfigError
from reportgen.fingerprint import code_fingerprint
from reportgen.pipeline.gather import gather_document
from reportgen.report import FORMAT, Report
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
    settings, rules = settings_of(config), list(enumerate(config.requirements))
    datasets: dict[str, DatasetResult] = {}
    judged: dict[int, RequirementResult] = {}
    to_beat: dict[int, ToBeat] = {}
    waiting: dict[int, Tally] = {}  # a tally is kept only until its requirements can be judged
    for name in config.datasets:
        told = partial(progress, name) if progress else None
        counted = count_dataset(plan_of(config, name, as_of, frames.get(name)), told)
        result = analyse(counted.tally, settings, counted.rows, counted.source)
        lead = next(iter(datasets.values()), None)
        datasets[name] = replace(result, against_lead=shift(lead, result, settings.level)) if lead else result
        for at, rule in rules:
            own = rule.dataset or next(iter(datasets))
            rival = rival_dataset(rule, config.datasets[own])
            if own == name:
                waiting[at] = counted.tally
            elif rival == name:
                to_beat[at] = figure_to_beat(rule, result, counted.tally, settings)
            if at in waiting and (rival is None or at in to_beat):
                judged[at] = judge_requirement(
                    rule, own, datasets[own], waiting.pop(at), settings, to_beat.get(at)
                )
    report = Report(
        format=FORMAT,
        name=config.name,
        created=created,
        as_of=as_of,
        versions=_versions(),
        classes=list(config.classes),
        positive=config.positive,
        interval=config.interval,
        datasets=datasets,
        requirements=[judged[at] for at in sorted(judged)],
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
        cut_off=config.cut_off,
    )


def _versions() -> dict[str, str]:
    return {
        "reportgen": VERSION,
        "code": code_fingerprint(),
        "numpy": version("numpy"),
        "scipy": version("scipy"),
    }
