"""Random tables of counts, degenerate ones included, and short ways to evaluate a table."""

import msgspec
import numpy as np

from reportgen.compute.counts.evaluate import evaluate
from reportgen.compute.tally import Cells, Settings
from reportgen.report.record import Metric


def settings_of(classes, **options):
    return Settings(tuple(map(str, range(classes))), 1 if classes == 2 else None, **options)


def cells_from(matrix):
    matrix = np.array(matrix, np.int64)
    actual, predicted = np.indices(matrix.shape).reshape(2, -1)
    return Cells(actual, predicted, matrix.ravel())


def evaluated(matrix, **options):
    return evaluate(cells_from(matrix), settings_of(len(matrix), **options), all_classes=True)


def binary(tp, fp, fn, tn):
    return [[tn, fp], [fn, tp]]


def random_tables(number, classes=(2, 2, 3, 4, 9), most=30, seed=0):
    """Tables with at least one case. Many have empty cells, rows or columns."""
    random = np.random.default_rng(seed)
    for _ in range(number):
        size = random.choice(classes)
        matrix = (most ** random.random((size, size))).astype(np.int64)
        matrix *= random.random((size, size)) < random.choice([0.4, 0.8, 1])
        matrix *= (random.random((size, 1)) < 0.9) & (random.random(size) < 0.9)
        if matrix.any():
            yield matrix


def figures(metric):
    return metric.value, metric.low, metric.high


def metrics_in(result):
    """Every Metric in a record, however deep."""
    if isinstance(result, Metric):
        yield result
    elif isinstance(result, msgspec.Struct):
        yield from metrics_in(msgspec.structs.astuple(result))
    elif isinstance(result, dict | list | tuple):
        for item in result.values() if isinstance(result, dict) else result:
            yield from metrics_in(item)


def assert_sound(record):
    """It survives JSON, unlike NaN, infinity and NumPy's numbers, and intervals hold their estimates."""
    assert msgspec.json.decode(msgspec.json.encode(record), type=type(record)) == record
    for metric in metrics_in(record):
        assert (metric.value is None) == (metric.reason is not None)
        if metric.value is None:  # only an infinite ratio has a limit
            assert metric.high is None
            assert metric.low is None or metric.reason in ("no_false_alarms", "no_true_negatives")
        elif metric.low is not None:
            assert metric.low <= metric.value <= metric.high
