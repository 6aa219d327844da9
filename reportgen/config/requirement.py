"""A bound that the model must keep, declared before the data is seen."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from reportgen.config.dataset import SCORE_KEYS, Classes, ColumnRef, Dataset, slice_name
from reportgen.config.keys import KeyPath, Keys, Objection, Text, suggest
from reportgen.metrics import CLASS_METRICS, METRICS

# By spelling alone, the nearest name to "sensitivity" would be "specificity".
_ALSO_CALLED = {other: name for name, metric in METRICS.items() for other in metric.also_called}


def _usual_name(metric: str) -> str:
    return _ALSO_CALLED.get(metric.lower(), metric.lower())


def _slice_name(value: Any) -> Any:
    by_position = isinstance(value, dict) and value.keys() == {"position"}
    return f"column {value['position']}" if by_position else value


class Requirement(Keys):
    metric: Annotated[Text, AfterValidator(_usual_name)] | None = Field(
        None, description="With beats, the default is accuracy."
    )
    min: float | None = None
    max: float | None = None
    beats: Text | None = Field(None, description="baseline, or the name of a challenger.")
    dataset: Text | None = Field(None, description="Default: the first.")
    class_: Text | None = Field(None, alias="class")
    each: Annotated[Text, BeforeValidator(_slice_name, str | ColumnRef)] | None = Field(
        None, description="A slice, every group of which must keep the bound."
    )
    among: Literal["answered"] | None = Field(None, description="Do not count unanswered cases as errors.")
    basis: Literal["interval", "estimate"] = "interval"


_DEPENDS_ON = {"each": ("slices",), "beats": ("challengers",)}


def requirement_problems(
    requirement: Requirement,
    at: KeyPath,
    datasets: dict[str, Dataset],
    classes: Classes,
    reference_standard: bool,
) -> Iterator[Objection]:
    name = requirement.dataset or next(iter(datasets))
    dataset = datasets.get(name)
    slices = [slice_name(columns) for columns in dataset.slices] if dataset else []
    for key, value, known, kind in (
        ("dataset", name, list(datasets), "a dataset"),
        ("metric", requirement.metric, list(METRICS), "a metric"),
        ("class", requirement.class_, list(classes), "a class"),
        ("each", requirement.each, slices, f"a slice of {name!r}"),
        ("beats", requirement.beats, ["baseline", *(dataset.challengers if dataset else ())], "a rival"),
    ):
        if value is not None and value not in known:
            message = f"{value!r} is not {kind}. {suggest(value, known)}"
            yield Objection((*at, key), message, _DEPENDS_ON.get(key, ()))
            return
    if requirement.beats:
        faults = _contest(requirement, datasets[name], classes)
    else:
        faults = _bound(requirement, datasets[name], classes, reference_standard)
    for key, message in faults:
        yield Objection((*at, key) if key else at, message, SCORE_KEYS)


def _contest(requirement: Requirement, dataset: Dataset, classes: Classes) -> Iterator[tuple[str, str]]:
    if requirement.min is not None or requirement.max is not None or requirement.class_:
        yield "", "with beats takes no min, max or class."
    compared = ["accuracy"]
    if requirement.beats == "baseline":
        compared.append("balanced_accuracy")
    else:
        if requirement.each:
            yield "each", "goes with a bound or with beats: baseline."
        if len(classes) == 2:
            compared += ["recall", "specificity"]
            if dataset.has_scores and dataset.challengers[str(requirement.beats)].has_scores:
                compared.append("auc")
    if requirement.metric and requirement.metric not in compared:
        yield "metric", f"{requirement.metric!r} is not compared here. Choose from: {', '.join(compared)}."


def _bound(
    requirement: Requirement, dataset: Dataset, classes: Classes, reference_standard: bool
) -> Iterator[tuple[str, str]]:
    metric, low, high = requirement.metric, requirement.min, requirement.max
    if metric is None or (low is None and high is None):
        yield "", "needs a metric with min or max, or beats."
        return
    measure = METRICS[metric]
    for key, bound in (("min", low), ("max", high)):
        if bound is not None and not measure.low <= bound <= measure.high:
            hint = f" For {bound:g}%, write {bound / 100:g}." if measure.high == 1 < bound <= 100 else ""
            yield key, f"{bound:g} is outside {metric}'s range, {measure.low:g} to {measure.high:g}.{hint}"
    if low is not None and high is not None and low > high:
        yield "min", f"{low:g} is above max, {high:g}."
    if requirement.class_ and metric not in CLASS_METRICS:
        yield "class", f"goes with one of: {', '.join(CLASS_METRICS)}."
    elif measure.needs == "two_classes" and len(classes) > 2 and not requirement.class_:
        yield "metric", f"{metric!r} needs two classes. Add class, or bound an average such as recall_macro."
    elif measure.needs == "scores" and not dataset.has_scores:
        yield "metric", f"{metric!r} needs a score or probability column."
    elif measure.needs == "probabilities" and not dataset.has_probabilities:
        yield "metric", f"{metric!r} needs a probability column."
    elif measure.needs_reference and not reference_standard:
        yield "metric", f"{metric!r} needs a reference standard."
