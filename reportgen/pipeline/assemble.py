"""A config and its data to a Report."""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import partial
from importlib.metadata import version

from msgspec.structs import replace

from reportgen.compute.tally import Settings, Tally
from reportgen.config import Config
from reportgen.config.keys import suggest
from reportgen.config.shareable import analysis_part
from reportgen.counting.count import CountedDataset, count_dataset
from reportgen.counting.roles import plan_of
from reportgen.errors import ConfigError
from reportgen.fingerprint import code_fingerprint
from reportgen.pipeline.gather import gather_document
from reportgen.report import FORMAT, Report
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.judgements import RequirementResult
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
    datasets: dict[str, DatasetResult] = {}
    judged: dict[int, RequirementResult] = {}
    for name in config.datasets:
        told = partial(progress, name) if progress else None
        reading = count_dataset(plan_of(config, name, as_of, frames.get(name)), told)
        datasets[name] = _analyse(config, reading, lead=next(iter(datasets.values()), None))
        judged |= _judge(config, name, datasets[name], reading.tally)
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
    )
    return with_findings(report)


def with_findings(report: Report) -> Report:
    from reportgen.checks.findings import find

    return replace(report, findings=find(report))


def settings_of(config: Config) -> Settings:
    return Settings(
        classes=tuple(config.classes),
        positive=config.index_of(config.positive),
        interval=config.interval,
        costs=(config.costs.fn, config.costs.fp) if config.costs else None,
        prevalence=config.prevalence,
        favourable=config.index_of(config.favourable),
    )


def _analyse(config: Config, reading: CountedDataset, lead: DatasetResult | None) -> DatasetResult:
    # Imported here so that they can load in the background while the first dataset is scanned.
    from reportgen.compute.analysis import analyse
    from reportgen.compute.compare.shift import shift

    settings = settings_of(config)
    result = analyse(reading.tally, settings, reading.rows, reading.source)
    return replace(result, against_lead=shift(lead, result, settings.level)) if lead else result


def _judge(config: Config, name: str, dataset: DatasetResult, tally: Tally) -> dict[int, RequirementResult]:
    """The dataset's requirements, by their place in the config, while its tally is at hand."""
    from reportgen.checks.requirements import judge_requirement

    return {
        at: judge_requirement(requirement, name, dataset, tally, settings_of(config))
        for at, requirement in enumerate(config.requirements)
        if (requirement.dataset or next(iter(config.datasets))) == name
    }


def _versions() -> dict[str, str]:
    return {
        "reportgen": VERSION,
        "code": code_fingerprint(),
        "numpy": version("numpy"),
        "scipy": version("scipy"),
    }
