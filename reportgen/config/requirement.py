"""A bound that the model must keep, declared before the data is seen."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from reportgen.config.dataset import SCORE_KEYS, Answers, Classes, ColumnRef, Dataset, slice_name
from reportgen.config.keys import KeyPath, Keys, Objection, Text, suggest
from reportgen.metrics import CLASS_METRICS, FIGURES, METRICS
from reportgen.metrics.kinds import Derived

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
    amber: float | None = Field(None, description="An estimate between it and the bound gets an amber light.")
    beats: Text | None = Field(None, description="baseline, or the name of a challenger or of a dataset.")
    margin: float | None = Field(None, gt=0, description="With beats: it may be worse by up to this.")
    dataset: Text | None = Field(None, description="Default: the first.")
    class_: Text | None = Field(None, alias="class")
    each: Annotated[Text, BeforeValidator(_slice_name, str | ColumnRef)] | None = Field(
        None, description="A slice, every group of which must keep the bound."
    )
    among: Literal["answered"] | None = Field(None, description="Do not count unanswered cases as errors.")
    basis: Literal["interval", "estimate"] = "interval"


_DEPENDS_ON = {"each": ("slices",), "beats": ("challengers",)}


Faults = Iterator[tuple[str, str]]  # the key at fault, if it is one, and what is wrong


class Context(NamedTuple):
    datasets: dict[str, Dataset]
    classes: Classes
    given: frozenset[str]  # the top-level keys that are on


def requirement_problems(requirement: Requirement, at: KeyPath, context: Context) -> Iterator[Objection]:
    datasets = context.datasets
    name = requirement.dataset or next(iter(datasets))
    dataset = datasets.get(name)
    slices = [slice_name(columns) for columns in dataset.slices] if dataset else []
    rivals = [
        "baseline",
        *(dataset.challengers if dataset else ()),
        *(key for key in datasets if key != name),
    ]
    for key, value, known, kind in (
        ("dataset", name, list(datasets), "a dataset"),
        ("metric", requirement.metric, list(FIGURES), "a metric"),
        ("class", requirement.class_, list(context.classes), "a class"),
        ("each", requirement.each, slices, f"a slice of {name!r}"),
        ("beats", requirement.beats, rivals, "a rival"),
    ):
        if value is not None and value not in known:
            message = f"{value!r} is not {kind}. {suggest(value, known)}"
            yield Objection((*at, key), message, _DEPENDS_ON.get(key, ()))
            return
    check = _contest if requirement.beats else _bound
    for key, message in check(requirement, datasets[name], context):
        yield Objection((*at, key) if key else at, message, (*SCORE_KEYS, "threshold", "predicted"))


def rival_dataset(requirement: Requirement, dataset: Dataset) -> str | None:
    """A challenger of the same name comes first."""
    return None if requirement.beats in ("baseline", *dataset.challengers) else requirement.beats


def _contest(requirement: Requirement, dataset: Dataset, context: Context) -> Faults:
    metric, margin, rival = requirement.metric or "accuracy", requirement.margin, str(requirement.beats)
    if (requirement.min, requirement.max, requirement.amber, requirement.class_) != (None,) * 4:
        yield "", "with beats takes no min, max, amber or class."
    if rival == "baseline":
        compared = ["accuracy", "balanced_accuracy"]
        if margin:
            yield "margin", "goes with a challenger or a dataset, not with the baseline."
        if not dataset.has_cut_off:
            yield "beats", "baseline needs a threshold. Without one, write {metric: auc, min: 0.5}."
    else:
        compared = [name for name, each in METRICS.items() if each.better != "neither"]
        if requirement.each:
            yield "each", "goes with a bound or with beats: baseline."
    if metric not in compared:
        yield "metric", f"{metric!r} is not compared here. Choose from: {', '.join(compared)}."
    elif rival != "baseline":
        other = dataset.challengers.get(rival) or context.datasets[rival]
        if lacks := _lacks(requirement, dataset, context):
            yield "metric", lacks
        elif lacks := _lacks(requirement, other, context):
            yield "metric", f"{lacks.removesuffix('.')}, in {rival!r} too."
        if margin and margin >= 1 and METRICS[metric].high <= 2:
            yield (
                "margin",
                f"{margin:g} would let any model pass. For {margin:g} points, write {margin / 100:g}.",
            )


def _bound(requirement: Requirement, dataset: Dataset, context: Context) -> Faults:
    metric, low, high, amber = requirement.metric, requirement.min, requirement.max, requirement.amber
    if requirement.margin:
        yield "margin", "goes with beats, which names the challenger or the dataset."
    if metric is None or (low is None and high is None):
        yield "", "needs a metric with min or max, or beats."
        return
    figure = FIGURES[metric]
    for key, bound in (("min", low), ("max", high), ("amber", amber)):
        if bound is not None and not figure.low <= bound <= figure.high:
            hint = f" For {bound:g}%, write {bound / 100:g}." if figure.high == 1 < bound <= 100 else ""
            yield key, f"{bound:g} is outside {metric}'s range, {figure.low:g} to {figure.high:g}.{hint}"
    if low is not None and high is not None:
        if low > high:
            yield "min", f"{low:g} is above max, {high:g}."
        if amber is not None:
            yield "amber", "goes with min or with max, not both. Write two requirements."
    elif amber is not None and (amber <= low if low is not None else high is not None and amber >= high):
        yield (
            "amber",
            f"must be {'below max' if low is None else 'above min'}: it warns before the bound breaks.",
        )
    if requirement.class_ and metric not in CLASS_METRICS:
        yield "class", f"goes with one of: {', '.join(CLASS_METRICS)}."
    elif lacks := _lacks(requirement, dataset, context):
        yield "metric", lacks


def _lacks(requirement: Requirement, model: Answers, context: Context) -> str | None:
    """What the metric needs, and this model or config does not give."""
    metric = requirement.metric or "accuracy"
    figure, many = FIGURES[metric], len(context.classes) > 2
    if figure.needs == "two_classes" and many and not requirement.class_:
        return f"{metric!r} needs two classes. Add class, or bound an average such as recall_macro."
    derived = figure.formula if isinstance(figure.formula, Derived) else None
    two_probabilities = model.has_probabilities and not many
    given = context.given | {key for key in ("no_answer",) if getattr(model, key, None)}
    given |= {"probability"} if two_probabilities else set()
    of_answers = not figure.from_scores and metric not in ("prevalence", "observed_expected")
    needs = {
        "a score or probability column": figure.needs == "scores" and not model.has_scores,
        "a probability column": figure.needs == "probabilities" and not model.has_probabilities,
        "a cut-off: add threshold or predicted, or name a metric of scores such as auc": of_answers
        and not model.has_cut_off,
        "ordered: true": figure.needs == "order" and "ordered" not in given,
        "a reference standard": figure.needs_reference and "reference_standard" not in given,
        f"{derived and derived.key} in the config": derived and derived.key not in given,
        "the whole dataset when there are weights, so it takes no each": metric == "coverage"
        and requirement.each
        and getattr(model, "weight", None),
        "each, which names the slice": derived and derived.of_groups == "only" and not requirement.each,
        "the whole dataset, so it takes no each": derived
        and derived.of_groups == "never"
        and requirement.each,
    }
    return next((f"{metric!r} needs {what}." for what, lacking in needs.items() if lacking), None)
