"""Read a dataset, and spell its tally out in names."""

from collections import Counter
from datetime import date

import numpy as np
import pytest

from reportgen.compute.available_cases import Needs, available
from reportgen.config import load_config
from reportgen.counting.count import count_dataset
from reportgen.counting.roles import plan_of
from reportgen.errors import ReportgenError

AS_OF = date(2026, 4, 15)


def configure(classes=("a", "b"), **dataset):
    """Columns are y and p, and the second of two classes is positive, unless said otherwise."""
    given = {
        key: value
        for key, value in ({"actual": "y", "predicted": "p"} | dataset).items()
        if value is not None
    }
    positive = {"positive": list(classes)[1]} if len(classes) == 2 else {}
    listed = classes if isinstance(classes, dict) else list(classes)
    return load_config({"classes": listed, "min_group": 1, "datasets": {"d": given}} | positive)


def read(frame=None, **keys):
    return count_dataset(plan_of(configure(**keys), "d", AS_OF, frame))


def read_csv(folder, text, other=None, key="id", **keys):
    """Rows are parted by | or by line ends. `other` is a file to join."""
    (folder / "d.csv").write_text(text.replace("|", "\n") + "\n", encoding="utf-8")
    if other:
        (folder / "t.csv").write_text(other.replace("|", "\n") + "\n", encoding="utf-8")
        keys["join"] = {"path": str(folder / "t.csv"), "key": key}
    return read(path=str(folder / "d.csv"), **keys)


def refusal(reader, *arguments, **keys):
    with pytest.raises(ReportgenError) as caught:
        reader(*arguments, **keys)
    return str(caught.value)


def evaluated(reading):
    """The tally of the cases that have a truth and an answer, or with no cut-off a score."""
    has_answers = bool((reading.tally.cells.predicted >= 0).any())
    return available(reading.tally, Needs(truth=True, answer=has_answers, score=not has_answers))


def totals(tally, labels):
    """Cases by label, given one label for each cell."""
    found = Counter()
    for label, count in zip(labels, tally.cells.count.tolist(), strict=True):
        found[label] += count
    return dict(found)


def confusion(reading, classes="ab"):
    tally = evaluated(reading)
    pairs = zip(tally.cells.actual, tally.cells.predicted, strict=True)
    return totals(tally, [classes[y] + classes[p] for y, p in pairs])


def groups(reading, name):
    """The evaluated cases of each group, in the order to show."""
    tally = evaluated(reading)
    grouping = tally.slices[name]
    found = totals(tally, [grouping.names[code] for code in grouping.codes])
    return [(group, found.get(group, 0)) for group in grouping.names]


def periods(reading):
    tally = evaluated(reading)
    return totals(tally, map(str, tally.timeline.starts))


def scores(reading, class_=1, challenger=None):
    """(actual, score) of every case that has both, sorted."""
    model = reading.tally.as_model(challenger) if challenger else reading.tally
    tally = available(model, Needs(truth=True, score=True))
    column = tally.scores.columns[class_]
    pairs = np.column_stack([np.repeat(tally.cells.actual, column.sizes), column.values])
    return sorted(
        map(tuple, np.repeat(pairs, 1 if column.weights is None else column.weights, axis=0).tolist())
    )
