"""Read a dataset, and spell its tally out in names."""

from collections import Counter
from datetime import date

import numpy as np
import pytest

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


def totals(reading, labels):
    """Cases by label, given one label for each cell."""
    found = Counter()
    for label, count in zip(labels, reading.tally.cells.count.tolist(), strict=True):
        found[label] += count
    return dict(found)


def confusion(reading, classes="ab"):
    cells = reading.tally.cells
    return totals(
        reading, [classes[y] + classes[p] for y, p in zip(cells.actual, cells.predicted, strict=True)]
    )


def groups(reading, name):
    """In the order to show."""
    grouping = reading.tally.slices[name]
    found = totals(reading, [grouping.names[code] for code in grouping.codes])
    return [(group, found[group]) for group in grouping.names]


def periods(reading):
    return totals(reading, map(str, reading.tally.timeline.starts))


def scores(reading, class_=1, challenger=None):
    """(actual, score) of every case, sorted."""
    tally = reading.tally
    column = (tally.challengers[challenger].scores if challenger else tally.scores).columns[class_]
    pairs = np.column_stack([np.repeat(tally.cells.actual, column.sizes), column.values])
    return sorted(
        map(tuple, np.repeat(pairs, 1 if column.weights is None else column.weights, axis=0).tolist())
    )
