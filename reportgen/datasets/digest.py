"""A hash of what was counted, the same whatever the order of the rows, the file format or the engine."""

import hashlib
import json
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.compute.tally import ScoreColumn, Tally
from reportgen.datasets.spelling import group_identity


def tally_sha256(tally: Tally, classes: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for heading, numbers in _parts(tally, classes):
        digest.update(json.dumps([heading, len(numbers)]).encode())
        digest.update(numbers.astype("<i8").tobytes())
    return digest.hexdigest()


def _parts(tally: Tally, classes: Sequence[str]) -> Iterator[tuple[object, np.ndarray]]:
    cells = tally.cells
    yield ("actual", list(classes)), cells.actual
    yield "predicted", cells.predicted
    yield "count", cells.count
    if cells.cluster is not None:
        yield "cluster", cells.cluster
    for grouping in tally.slices.values():
        names = [[group_identity(part) for part in name.split(" × ")] for name in grouping.names]
        yield ("slice", names), grouping.codes
    if tally.timeline:
        yield tally.timeline.unit, tally.timeline.starts
    for name, rival in tally.challengers.items():
        yield ("challenger", name), rival.predicted
    for scored in (tally.scores, *(rival.scores for rival in tally.challengers.values())):
        for column in scored.columns.values() if scored else ():
            if not column.binned:
                yield "scores", _checksums(column)


def _checksums(column: ScoreColumn) -> np.ndarray:
    """Each cell's scores, as integers, added up with wrap-around: the same however they are aggregated."""
    bits = column.values.view(np.int64)
    weighted = bits if column.weights is None else bits * column.weights
    return np.add.reduceat(weighted, np.cumsum(column.sizes) - column.sizes)
