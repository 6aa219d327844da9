"""Do a report's figures follow from the counts that it holds?"""

from collections.abc import Iterator

from msgspec.structs import replace

from reportgen.checks.findings import find
from reportgen.checks.measurement import NeedsRowsError
from reportgen.checks.requirements import figure_to_beat, judge_requirement
from reportgen.compute.compare.shift import shift
from reportgen.compute.scores.without_cut_off import ranking_verdict
from reportgen.compute.tally import Settings, Tally
from reportgen.config import Config, load_config
from reportgen.config.requirement import Requirement, rival_dataset
from reportgen.errors import ConfigError
from reportgen.fingerprint import made_by_this_code
from reportgen.metrics import METRICS
from reportgen.pipeline.assemble import settings_of
from reportgen.report import Report
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import ON_PURPOSE
from reportgen.report.judgements import RequirementResult
from reportgen.report.parts import Group, hides_any
from reportgen.verify.invariants import as_limits_allow, evaluations, unequal_sums, wrong_estimates
from reportgen.verify.observations import (
    SIMULATION_MARGIN,
    Difference,
    Observation,
    beyond_simulation,
    describe_differences,
    differences,
    differs,
    has_this_numpy,
    holds,
    unchecked,
)
from reportgen.verify.recompute import recompute, reranked, stored_tally, with_stand_in_answers

_FROM_SCORES = {name for name, measure in METRICS.items() if measure.from_scores}
_FROM_ROWS = {*_FROM_SCORES, "psi", "concentration", "jeffreys_p"}
_FROM_CLUSTERS = {"low", "high", "p_better", "p_worse", "p_binomial", "p_accuracy"}


def check_figures(report: Report) -> Iterator[Observation]:
    try:
        found = beyond_simulation(report.versions, _differences(report))
    except (ArithmeticError, LookupError, ValueError, TypeError, ConfigError):
        yield differs("The counts, classes and config in the report do not fit together.")
        return
    yield from describe_differences(found, "when recomputed")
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
    if not made_by_this_code(report.versions):
        yield holds(f"The counts add up, and the estimates follow from the counts, for {named}.")
        if report.requirements:
            yield holds("No requirement's status is better than its stored limits allow.")
        yield unchecked(
            "The limits, tests and findings, which were not recomputed: other code made the report, and "
            "its methods and rules may differ. Build it again to judge it by today's."
        )
    else:
        yield _what_followed(report, named)
        if report.requirements:
            yield holds("Each requirement's status follows from its bound and the figures.")
        if not has_this_numpy(report.versions):
            yield unchecked(f"Simulated limits to better than ±{SIMULATION_MARGIN}: another NumPy made them.")
    if report.history:
        yield unchecked("The figures that are quoted from earlier runs, and the change since the last.")


def _what_followed(report: Report, parts: str) -> Observation:
    if not report.cut_off:
        return holds(f"The class sizes add up, and each verdict follows from its AUC, for {parts}.")
    if any(dataset.weighted for dataset in report.datasets.values()):
        return holds(f"The estimates follow from the counts or their weighted totals, for {parts}.")
    return holds(f"Count-based figures and verdicts follow from the counts, for {parts}.")


def needs_rows(report: Report) -> Iterator[Observation]:
    """What only the data can confirm."""
    datasets = report.datasets.values()
    yield unchecked("That the counts are those of the data: give --config to read it again.")
    if any(each.metrics.keys() & _FROM_SCORES for d in datasets for each in (d, *d.challengers.values())):
        yield unchecked("AUC, calibration and all else that needs each case's score.")
    if any(dataset.stability or dataset.grades for dataset in datasets):
        yield unchecked("Stability and the tests of the grades.")
    if any(dataset.clusters for dataset in datasets):
        yield unchecked("Intervals, tests and verdicts of clustered data, which need each cluster's counts.")
    if any(dataset.weighted for dataset in datasets):
        yield unchecked(
            "Intervals, tests, verdicts and comparisons of weighted data, which need the weights."
        )
    if any(result.margin for result in report.requirements):
        yield unchecked("Paired differences that a margin is judged on, except that in accuracy.")
    if any(dataset.challengers for dataset in datasets):
        yield unchecked("Paired intervals of recall and specificity against a challenger.")
    if any(dataset.leaderboard for dataset in datasets):
        yield unchecked("The intervals of the gaps in a leaderboard.")
    if any(result.corrected or result.prevalence for result in report.requirements):
        yield unchecked(
            "Requirements' corrected figures, where they rest on scores, clusters or a challenger."
        )
    if any(hides_any(split) for d in datasets for split in d.splits):
        yield unchecked(
            "The trend and the flags, as far as they rest on groups or periods too small to show."
        )


def _differences(report: Report) -> Iterator[Difference]:
    config = load_config(report.config)
    declared = list(config.classes), config.positive, config.interval, list(config.datasets)
    yield from differences(
        (report.classes, report.positive, report.interval, list(report.datasets)), declared, "classes"
    )
    if (report.classes, list(report.datasets)) != (list(config.classes), list(config.datasets)):
        return
    yield from differences(report.level.confidence, config.confidence_level, "confidence_level")
    yield from differences(len(report.requirements), len(config.requirements), "requirements", "(number)")
    settings = settings_of(config)
    for name, dataset in report.datasets.items():
        path = "datasets", name
        yield from differences(dataset.has_truth, config.datasets[name].has_truth, *path, "has_truth")
        if unequal := list(unequal_sums(dataset, path)):
            yield from unequal
            return
    if made_by_this_code(report.versions):
        yield from _by_todays_methods(report, config, settings)
        return
    for name, dataset in report.datasets.items():
        yield from wrong_estimates(dataset, settings, ("datasets", name))
    for at, (rule, stored) in enumerate(zip(config.requirements, report.requirements, strict=False)):
        dataset = report.datasets[rule.dataset or report.lead_name]
        due = as_limits_allow(rule, stored, dataset, settings.level)
        yield from differences(stored, due, "requirements", str(at))


def _by_todays_methods(report: Report, config: Config, settings: Settings) -> Iterator[Difference]:
    """Recomputes all that the stored counts decide: limits, tests, statuses and findings too."""
    for key in ("favourable", "min_group", "ordered", "cut_off"):
        yield from differences(getattr(report, key), getattr(config, key), key)
    for name, dataset in report.datasets.items():
        counted = dataset if report.cut_off else with_stand_in_answers(dataset, settings)
        tally = stored_tally(counted, settings)
        left_out = sum(n for why, n in (dataset.rows.excluded or {}).items() if why not in ON_PURPOSE)
        described = dataset.incomplete.cases if dataset.incomplete else 0
        yield from differences(described, left_out, "datasets", name, "incomplete", "(sum)")
        if dataset.has_truth:
            clustered = bool(dataset.clusters and config.datasets[name].cluster)
            yield from _of_dataset(report, name, tally, settings, clustered=clustered)
        for at, (rule, stored) in enumerate(zip(config.requirements, report.requirements, strict=False)):
            if (rule.dataset or report.lead_name) == name:
                rival = report.datasets.get(rival_dataset(rule, config.datasets[name]) or "")
                due = _judged_again(rule, stored, name, dataset, tally, settings, rival)
                yield from differences(stored, due, "requirements", str(at))
    yield from differences(report.findings, find(report), "findings")


def _of_dataset(
    report: Report, name: str, tally: Tally, settings: Settings, *, clustered: bool
) -> Iterator[Difference]:
    dataset, path = report.datasets[name], ("datasets", name)
    from_counts = report.cut_off and not dataset.weighted
    if not from_counts:
        yield from wrong_estimates(dataset, settings, path)
    for own_path, part in evaluations(dataset, path) if not report.cut_off else ():
        verdict = ranking_verdict(part.metrics["auc"], settings.level)
        yield from differences(part.verdict, verdict, *own_path, "verdict")
    fresh = recompute(dataset, tally, settings) if from_counts else dataset
    fresh = replace(fresh, leaderboard=reranked(dataset, settings))
    if name != report.lead_name:
        fresh = replace(fresh, against_lead=shift(report.lead, dataset, settings.level))
    if dataset.scores and dataset.scores.kind == "probability":
        fresh = replace(fresh, net_benefit=dataset.net_benefit, decision_curve=dataset.decision_curve)
    for difference in differences(dataset, fresh, *path):
        follows = not from_counts or _follows_from_counts(difference, clustered=clustered)
        if follows and not _is_hidden(difference, dataset):
            yield difference


def _judged_again(
    rule: Requirement,
    stored: RequirementResult,
    name: str,
    dataset: DatasetResult,
    tally: Tally,
    settings: Settings,
    rival: DatasetResult | None,
) -> RequirementResult:
    try:
        to_beat = None
        if rival:
            counted = rival if settings.cut_off else with_stand_in_answers(rival, settings)
            to_beat = figure_to_beat(rule, rival, stored_tally(counted, settings), settings)
        due = judge_requirement(rule, name, dataset, tally, settings, to_beat)
    except NeedsRowsError:
        return as_limits_allow(rule, stored, dataset, settings.level)
    # A group that took in small ones keeps its own failure, which the stored counts cannot show.
    hosts = [label for label, group in dataset.slices.get(rule.each or "", {}).items() if group.pooled]
    if stored.status == "not_met" and any(stored.groups.get(host) == "not_met" for host in hosts):
        return as_limits_allow(rule, stored, dataset, settings.level)
    return due


def _is_hidden(difference: Difference, dataset: DatasetResult) -> bool:
    """It rests on the counts of groups or periods that are too small to be stored."""
    field, *rest = difference.path[2:]
    hides_periods = any(period.hidden for period in dataset.periods.values())
    if field == "trend" or (field == "periods" and rest[1:2] in (["hidden"], ["pooled"])):
        return hides_periods
    part: Group | None = None
    if field == "slices" and rest[1:]:
        part = dataset.slices.get(rest.pop(0), {}).get(rest[0])
    elif field == "periods" and rest:
        part = dataset.periods.get(rest[0])
    return bool(part and part.pooled and rest[1:2] in (["worse"], ["too_small"]))


def _follows_from_counts(difference: Difference, *, clustered: bool) -> bool:
    """Keys are told by their position, since a group or a class may be named `auc`."""
    path = difference.path[2:]  # within the dataset
    if path[0] in ("scores", "clusters", "grades", "all_grades", "stability"):
        return False
    if path[:3] == ("trend", "shift", "differences") and _FROM_SCORES.intersection(path[3:4]):
        return False
    if path[:3] == ("trend", "shift", "established"):  # it allows for the tests of scores and of clusters too
        return False
    depth = {"slices": 3, "periods": 2, "challengers": 2}.get(path[0], 0)
    field, *rest = path[depth:] or ("",)
    measure = {"metrics": rest[:1], "per_class": rest[1:2]}.get(field, [])
    if _FROM_ROWS.intersection(measure):
        return False
    if not clustered or field in ("confusion", "against_lead"):
        return True
    flag = difference.stored is True or difference.fresh is True  # each is the outcome of a test
    tested = field in ("verdict", "worse", "impact_ratio", "slice_summaries", "uneven_truth")
    return not (flag or tested or path[-1] in _FROM_CLUSTERS or (field, *rest) == ("comparison", "accuracy"))
