"""What sampling weights add to an evaluation: their totals, and doubt about what a thin sample missed."""

from dataclasses import replace as with_fields
from math import sqrt

import numpy as np
from msgspec.structs import asdict, replace

from reportgen.compute.counts.count_table import CountTable
from reportgen.compute.inference.intervals import widest
from reportgen.compute.tally import Cells, Floats, Ints
from reportgen.report.evaluation import ClassResult, Evaluation, Weighted
from reportgen.report.record import Metric

HEAVY = 1.5  # times the weight of the cases that were seen
_FEW = 10  # cases of a kind, below which their own weights may mislead
_EVEN = 1.2  # the heaviest over the lightest


def allowance(z: float) -> float:
    """Wilson's limit allows z² cases where none was seen, and this share of one seen gives the same."""
    return z**2 / (1 + z**2 / 2 + z * sqrt(1 + z**2 / 4))


def usual_weights(cells: Cells, side: Ints, classes: int) -> Floats:
    """By truth or by answer, the weight that a case of the population would have if it were sampled."""
    masses = np.bincount(side, cells.mass, classes)
    return np.bincount(side, cells.mass * cells.unit.astype(float), classes) / np.maximum(masses, 1)


def _is_even(cells: Cells, side: Ints, classes: int) -> bool:
    lightest = np.full(classes, np.inf)
    np.minimum.at(lightest, side, cells.unit)
    return bool((cells.unit <= _EVEN * lightest[side]).all())


def unseen_cases(table: CountTable) -> Cells | None:
    """One case of each kind that is rare in the sample, and may outweigh the rest of its class."""
    cells, size = table.cells, len(table.support)
    if cells.scale is None or not table.total:
        return None
    right = cells.actual == cells.predicted
    by_answer = usual_weights(cells, cells.predicted, size)
    hits, errors = (cells.only(side) for side in (right, ~right))
    classes, (heaviest, second) = np.arange(size), np.argsort(-by_answer)[:2]
    found = []
    for own, others, answers in (
        (errors, hits, np.where(classes == heaviest, second, heaviest)),
        (hits, errors, classes),
    ):
        rest = usual_weights(others, cells.actual, size)
        heavy = (
            (np.bincount(cells.actual, own.count, size) < _FEW)
            & (rest > 0)
            & (by_answer[answers] > HEAVY * rest)
        )
        found.append(np.array([classes, answers])[:, heavy])
    actual, predicted = np.hstack(found)
    if not len(actual) or (
        _is_even(cells, cells.actual, size) and not _is_even(cells, cells.predicted, size)
    ):
        return None  # the weights follow the truth alone
    weight = np.rint(by_answer[predicted]).astype(np.int64)
    return Cells(actual, predicted, np.ones_like(weight), None, weight, cells.scale)


def extra_weights(table: CountTable) -> Floats:
    """By class, how much more than the lightest case one more badly scored case might weigh."""
    cells = table.cells
    weights = usual_weights(cells, cells.actual, len(table.support))
    if unseen := unseen_cases(table):
        np.maximum.at(weights, unseen.actual, unseen.mass * (unseen.actual != unseen.predicted))
    extra: Floats = np.maximum(weights - cells.unit.min(), 0)
    return extra


def doubting(table: CountTable, unseen: Cells) -> Cells:
    cells, own = table.cells, np.ceil(unseen.mass * allowance(table.settings.level.z)).astype(np.int64)
    return with_fields(
        cells,
        actual=np.append(cells.actual, unseen.actual),
        predicted=np.append(cells.predicted, unseen.predicted),
        count=np.append(cells.count, unseen.count),
        weight=np.append(cells.mass, own),
        cluster=None
        if cells.cluster is None
        else np.append(cells.cluster, cells.cluster.max() + unseen.count.cumsum()),
    )


def as_sampled(evaluation: Evaluation, doubted: Evaluation, table: CountTable) -> Evaluation:
    """Its intervals and verdict also hold for the `doubted` table, and no mass passes for a count."""
    names, cells, scale = table.settings.classes, table.cells, table.cells.scale or 1
    confusion: dict[str, dict[str, float]] = {names[at]: {} for at in table.present.tolist()}
    for actual, answer, mass in zip(
        table.actual.tolist(), table.predicted.tolist(), table.mass.tolist(), strict=True
    ):
        confusion[names[actual]][names[answer]] = mass * scale
    squares = float((cells.mass * cells.unit.astype(float)).sum())
    ours, theirs, baseline = evaluation.verdict, doubted.verdict, evaluation.baseline
    unproven = ours.skill in ("shown", "inverted") and ours.skill != theirs.skill
    return replace(
        evaluation,
        metrics={name: widest([own, doubted.metrics[name]]) for name, own in evaluation.metrics.items()},
        per_class={name: _wider(own, doubted.per_class[name]) for name, own in evaluation.per_class.items()},
        baseline=replace(
            baseline,
            gain=widest([baseline.gain, doubted.baseline.gain]),
            p_better=None
            if baseline.p_better is None
            else max(baseline.p_better, doubted.baseline.p_better or 0),
            p_worse=None
            if baseline.p_worse is None
            else max(baseline.p_worse, doubted.baseline.p_worse or 0),
        ),
        verdict=replace(
            ours,
            skill="not_shown" if unproven else ours.skill,
            accuracy=ours.accuracy if ours.accuracy == theirs.accuracy else "not_distinguishable",
            p_skill=None if ours.p_skill is None else max(ours.p_skill, theirs.p_skill or 0),
        ),
        weighted=Weighted(
            {names[at]: int(table.support[at]) * scale for at in table.present.tolist()},
            confusion,
            table.total**2 / squares if squares else 0.0,
        ),
    )


def _wider(own: ClassResult, other: ClassResult) -> ClassResult:
    metrics = {name: each for name, each in asdict(own).items() if isinstance(each, Metric)}
    return replace(own, **{name: widest([each, getattr(other, name)]) for name, each in metrics.items()})
