"""A dataset of the config, counted."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np

from reportgen.compute.tally import Cells, Tally
from reportgen.config.model import Config
from reportgen.datasets.labels import Labels
from reportgen.errors import DataError
from reportgen.report.evaluation import Rows
from reportgen.report.source import Source


@dataclass(frozen=True)
class Reading:
    tally: Tally
    rows: Rows
    source: Source


def read_dataset(
    config: Config,
    name: str,
    *,
    as_of: date,
    frame: object | None = None,
    progress: Callable[[float | None], None] | None = None,
) -> Reading:
    dataset = config.datasets[name]
    classes = list(config.classes)
    cells: Counter[tuple[int, int]] = Counter()
    files = []
    if dataset.counts is not None:
        yes = classes.index(config.positive) if config.positive else 0
        named = {"tp": (yes, yes), "fp": (1 - yes, yes), "fn": (yes, 1 - yes), "tn": (1 - yes, 1 - yes)}
        for key, row in dataset.counts.items():
            if isinstance(row, dict):
                cells.update({(classes.index(key), classes.index(said)): n for said, n in row.items()})
            else:
                cells[named[key]] = row
    else:
        from reportgen.datasets.columns import find_column
        from reportgen.datasets.engine import connect
        from reportgen.datasets.files import open_files, open_frame

        assert dataset.actual and dataset.predicted
        refs = [dataset.actual, dataset.predicted]
        with connect() as connection:
            if frame is not None:
                table = open_frame(connection, frame, name, refs)
            else:
                table = open_files(connection, dataset, dataset.path or "", config.folder, refs)
            columns = ", ".join(f"CAST({find_column(table, ref, 'actual').sql} AS TEXT)" for ref in refs)
            rows = connection.execute(
                f"SELECT {columns}, count(*) FROM {table.relation} GROUP BY ALL"
            ).fetchall()
            files = table.finish()
        truth, answer = (Labels(config.classes, ref.values) for ref in refs)
        for actual, predicted, count in rows:
            if actual or predicted:
                pair = truth.candidates(actual or "") + answer.candidates(predicted or "")
                if len(pair) != 2:
                    raise DataError(f"{table.name}: {actual!r}, {predicted!r} is missing or not a class.")
                cells[pair[0], pair[1]] += count
    ordered = sorted((*pair, n) for pair, n in cells.items() if n)
    actual, predicted, count = np.array(ordered, dtype=np.int64).reshape(-1, 3).T
    total = int(count.sum())
    digest = hashlib.sha256(json.dumps(ordered).encode()).hexdigest()
    source = Source("files" if files else "counts", digest, files)
    return Reading(Tally(Cells(actual, predicted, count)), Rows(total, total, {}), source)
