"""Every metric, declared once. Computing, the config and the pages all read these declarations."""

from typing import TypeVar

from reportgen.metrics.kinds import Definition
from reportgen.metrics.of_counts import OF_COUNTS
from reportgen.metrics.of_scores import OF_SCORES
from reportgen.report.evaluation import ClassResult

Kind = TypeVar("Kind")

METRICS = OF_COUNTS | OF_SCORES
# Those that each class has against the rest.
CLASS_METRICS = tuple(name for name in METRICS if name in ClassResult.__struct_fields__)
TRACKED = tuple(name for name, metric in METRICS.items() if metric.tracked)


def formulas(kind: type[Kind]) -> dict[str, Kind]:
    return {name: metric.formula for name, metric in METRICS.items() if isinstance(metric.formula, kind)}


def of_counts(*, two_classes: bool) -> dict[str, Definition]:
    return {name: metric for name, metric in OF_COUNTS.items() if two_classes or metric.needs == "counts"}
