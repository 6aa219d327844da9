"""Do a report's figures follow from the counts that it holds?"""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from reportgen.archive.remark import Remark, differs, holds, unchecked
from reportgen.checks.findings import find
from reportgen.checks.requirements import judge_requirements
from reportgen.compute.shift import shift
from reportgen.config import load_config
from reportgen.errors import ConfigError
from reportgen.pipeline.assemble import settings_of
from reportgen.pipeline.differences import Difference, describe, differences
from reportgen.pipeline.recompute import recompute, unequal_sums
from reportgen.report import Report
from reportgen.report.metrics import MEASURES
from reportgen.version import VERSION

_FROM_SCORES = {name for name, measure in MEASURES.items() if measure.needs in ("scores", "probabilities")}
_FROM_CLUSTERS = {"low", "high", "p_better", "p_worse", "p_binomial", "p_accuracy"}
_SIMULATED = {"low", "high", "p_skill"}
_SIMULATION_MARGIN = 0.02


def check_figures(report: Report) -> Iterator[Remark]:
    try:
        found = beyond_releases(report, _differences(report))
    except (ArithmeticError, LookupError, ValueError, TypeError, ConfigError):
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
    named = " and ".join(", ".join(name for name, present in parts.items() if present).rsplit(", ", 1))
    yield holds(f"Count-based figures and verdicts follow from the counts, for {named}.")
    if report.requirements:
        yield holds("Each requirement's status follows from its bound and the figures.")
    if report.history:
        yield unchecked("The figures that are quoted from earlier runs, and the change since the last.")
    if not _by_these_releases(report):
        yield unchecked(
            f"Simulated limits to better than ±{_SIMULATION_MARGIN}, and what has been added to reportgen "
            "since: the report names other releases of it or of NumPy."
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


def beyond_releases(report: Report, found: Iterable[Difference]) -> list[Difference]:
    """Another NumPy may draw other numbers from the same seed, and a later reportgen may add fields."""
    if _by_these_releases(report):
        return list(found)
    older = report.versions.get("reportgen") != VERSION

    def explained(difference: Difference) -> bool:
        key = difference.path[-1]
        added = older and difference.stored is None and key != "value" and "confusion" not in difference.path
        return added or (key in _SIMULATED and difference.within(_SIMULATION_MARGIN))

    return [difference for difference in found if not explained(difference)]


def _by_these_releases(report: Report) -> bool:
    return (report.versions.get("reportgen"), report.versions.get("numpy")) == (VERSION, np.__version__)


def _differences(report: Report) -> Iterator[Difference]:
    config = load_config(report.config)
    declared = list(config.classes), config.positive, config.interval, list(config.datasets)
    yield from differences(
        (report.classes, report.positive, report.interval, list(report.datasets)), declared, "classes"
    )
    if (report.classes, list(report.datasets)) != (list(config.classes), list(config.datasets)):
        return
    settings = settings_of(config)
    for name, dataset in report.datasets.items():
        if unequal := list(unequal_sums(dataset, name)):
            yield from unequal
            continue
        fresh = recompute(dataset, settings)
        if name != report.lead_name:
            fresh = replace(fresh, against_lead=shift(report.lead, dataset))
        clustered = bool(dataset.clusters and config.datasets[name].cluster)
        for difference in differences(dataset, fresh, "datasets", name):
            if _follows_from_counts(difference, clustered=clustered):
                yield difference
    yield from differences(report.requirements, judge_requirements(config, report.datasets), "requirements")
    if report.versions.get("reportgen") == VERSION:  # other releases look for other things
        findings = find(report.datasets, report.positive, report.document.reference_standard)
        yield from differences(report.findings, findings, "findings")


def _follows_from_counts(difference: Difference, *, clustered: bool) -> bool:
    """Keys are told by their position, since a group or a class may be named `auc`."""
    path = difference.path[2:]  # within the dataset
    if path[0] in ("scores", "clusters"):
        return False
    depth = {"slices": 3, "periods": 2, "challengers": 2}.get(path[0], 0)
    field, *rest = path[depth:] or ("",)
    measure = {"metrics": rest[:1], "per_class": rest[1:2]}.get(field, [])
    if _FROM_SCORES.intersection(measure):
        return False
    if not clustered or field in ("confusion", "against_lead"):
        return True
    flag = difference.stored is True or difference.fresh is True  # each is the outcome of a test
    tested = field in ("verdict", "worse", "impact_ratio", "slice_summaries")
    return not (flag or tested or path[-1] in _FROM_CLUSTERS or (field, *rest) == ("comparison", "accuracy"))
