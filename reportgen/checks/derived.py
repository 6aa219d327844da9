"""Where the report holds each figure that is not a metric of a table or of scores."""

from reportgen.config.requirement import Requirement
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import Evaluation
from reportgen.report.parts import Group
from reportgen.report.record import Metric


def derived_figure(requirement: Requirement, part: Evaluation, dataset: DatasetResult) -> Metric:
    name = requirement.metric or ""
    calibration = dataset.scores.calibration if dataset.scores else None
    found = part.metrics.get(name)
    if name == "cost" and dataset.costs:
        found = dataset.costs.model
    elif name == "observed_expected" and calibration and part is dataset:
        found = calibration.observed_over_expected_in_use or calibration.observed_over_expected or found
    elif requirement.slice:
        found = next((drift.psi for drift in dataset.stability if drift.slice == requirement.slice), None)
    elif isinstance(part, Group) and name in ("selection_rate", "impact_ratio"):
        found = getattr(part, name)
        if found and found.value == 1 and found.low is None:
            # The reference was picked as the highest. In truth another group may be higher.
            ratios = (group.impact_ratio for group in dataset.slices[requirement.each or ""].values())
            found = Metric(1.0, 1 / max([1.0, *(each.high for each in ratios if each and each.high)]), 1.0)
    return found or Metric(None, reason="no_cases")
