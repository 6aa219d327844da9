"""What other releases worked out otherwise, which is no sign that a report was changed."""

from collections.abc import Iterable

import numpy as np

from reportgen.checks.requirements import may_be_mispaired
from reportgen.config import Config
from reportgen.config.requirement import Requirement
from reportgen.fingerprint import made_by_this_code
from reportgen.report import Report
from reportgen.verify.observations import Difference

SIMULATION_MARGIN = 0.02
_SIMULATED = {"low", "high", "p_skill"}
_WIDENED = ("average_precision", "brier", "log_loss")
_WIDENED_WITH_WEIGHTS = {"comparison", "costs", "brier_skill"}
_TESTS = {"low", "high", "p_accuracy", "p_recall", "p_specificity"}


def beyond_releases(report: Report, found: Iterable[Difference]) -> list[Difference]:
    """Another NumPy may draw other numbers from the same seed, and a later reportgen may add fields."""
    if by_these_releases(report):
        return list(found)
    older = not made_by_this_code(report.versions)

    def explained(difference: Difference) -> bool:
        key = difference.path[-1]
        added = older and difference.stored is None and key != "value" and "confusion" not in difference.path
        return added or (key in _SIMULATED and difference.within(SIMULATION_MARGIN))

    return [difference for difference in found if not explained(difference)]


def by_these_releases(report: Report) -> bool:
    return made_by_this_code(report.versions) and report.versions.get("numpy") == np.__version__


def is_first_release(report: Report) -> bool:
    return report.versions.get("reportgen", "").startswith("0.1.")


def as_then(config: Config, report: Report) -> Config:
    """0.1.0 showed every group, and took the positive answer for the favourable one."""
    if not is_first_release(report):
        return config
    return config.model_copy(update={"min_group": 1, "favourable": config.positive})


def _is_before_0_3_1(report: Report) -> bool:
    return report.versions.get("reportgen", "").startswith(("0.1.", "0.2.", "0.3.0"))


def was_narrower(report: Report, difference: Difference) -> bool:
    """An interval or test of a dataset, which made less allowance for the cases that a sample lacks."""
    if not _is_before_0_3_1(report):
        return False
    _, name, *path = difference.path
    if report.datasets[name].weighted and _WIDENED_WITH_WEIGHTS.intersection(path):
        return path[-1] in _TESTS or path[-2:] == ["comparison", "accuracy"]
    return path[-1] in ("low", "high") and path[-2] in _WIDENED


def was_judged_on_less(report: Report, rule: Requirement, config: Config) -> bool:
    """Without the prevalence in use, the declined cases that are in no group, or a doubt about the join."""
    in_use = config.prevalence and rule.metric in ("coverage", "selection_rate", "impact_ratio")
    dataset = report.datasets.get(rule.dataset or report.lead_name)
    mispaired = dataset and may_be_mispaired(rule, dataset)
    return _is_before_0_3_1(report) and bool(in_use or mispaired or (rule.metric == "coverage" and rule.each))
