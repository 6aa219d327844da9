"""A dataset of the config, counted."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from reportgen.compute.pooling import pool_small
from reportgen.compute.tally import Cells, Tally
from reportgen.config.model import Config
from reportgen.config.shareable import shareable_sql
from reportgen.config.window import fill_dates, window_days
from reportgen.datasets.digest import tally_sha256
from reportgen.errors import ConfigError
from reportgen.report.evaluation import Rows
from reportgen.report.source import Source

if TYPE_CHECKING:
    from reportgen.datasets.counter import Counter
    from reportgen.datasets.watch import Progress


@dataclass(frozen=True)
class Reading:
    tally: Tally
    rows: Rows
    source: Source


def read_dataset(
    config: Config, name: str, *, as_of: date, frame: object | None = None, progress: "Progress | None" = None
) -> Reading:
    """A frame takes the place of the dataset's own source. `progress` is told a share, or None if unknown."""
    dataset = config.datasets[name]
    if dataset.counts is not None:
        if frame is not None:
            raise ConfigError(f"datasets.{name} gives counts, so it has no columns to read from a frame.")
        return _read_counts(config, dataset.counts)
    # Counts alone need no engine.
    from reportgen.datasets.account import Account
    from reportgen.datasets.cells import Arrangement
    from reportgen.datasets.incomplete import uncovered
    from reportgen.datasets.model_scores import usable_scores

    if progress:
        progress(None)
    window = window_days(dataset.window, as_of)
    with _open(config, name, as_of, frame, progress) as counter:
        roles = counter.query.roles
        groups = counter.count()
        files = roles.table.finish()  # first, as a truncated file explains any fault in its last row
        account = Account(counter.query, groups, window)
        arrangement = Arrangement(account)
        scores = counter.scores(account, arrangement) if counter.query.scores else {}
        tally = arrangement.tally(usable_scores(scores, account, arrangement))
    tally = pool_small(tally, config.min_group)
    source = Source(
        counter.kind,
        tally_sha256(tally, roles.classes),
        files,
        columns=roles.named() | ({"key": ", ".join(map(str, dataset.join.key))} if dataset.join else {}),
        merges=account.merges(),
        where=shareable_sql(dataset.where),
        window=window,
        dates=arrangement.dates,
        uncovered=uncovered(account),
        timezone=dataset.timezone if dataset.date else None,
        engine=counter.engine,
        query=shareable_sql(counter.statement),
        row_security=counter.row_security,
        rounded_probabilities=account.rounded_probabilities,
    )
    return Reading(tally, account.rows, source)


def _open(
    config: Config, name: str, as_of: date, frame: object | None, progress: "Progress | None"
) -> "AbstractContextManager[Counter]":
    from reportgen.datasets.opening import open_local
    from reportgen.datasets.remote.opening import open_database, open_spark

    dataset = config.datasets[name]
    if frame is None and not (dataset.path or dataset.database or dataset.spark):
        raise ConfigError(
            f"datasets.{name} does not say where its rows are. Give it path, database, spark or counts, "
            f"or from Python pass data={{{name!r}: frame}}."
        )
    if dataset.spark if frame is None else type(frame).__module__.startswith("pyspark.sql"):
        path = dataset.path and fill_dates(dataset.path, as_of, window_days(dataset.window, as_of))
        return open_spark(config, name, path, frame)
    if dataset.database and frame is None:
        return open_database(config, name, progress)
    return open_local(config, name, as_of, frame, progress)


def _read_counts(config: Config, counts: dict[str, int | dict[str, int]]) -> Reading:
    index = {name: at for at, name in enumerate(config.classes)}
    yes = index.get(config.positive or "", 0)
    named = {"tp": (yes, yes), "fp": (1 - yes, yes), "fn": (yes, 1 - yes), "tn": (1 - yes, 1 - yes)}
    cells = []
    for key, row in counts.items():
        if isinstance(row, dict):
            cells += [(index[key], index[answer], cases) for answer, cases in row.items()]
        else:
            cells.append((*named[key], row))
    actual, predicted, count = np.array(sorted(cell for cell in cells if cell[2]), dtype=np.int64).T.copy()
    tally, total = Tally(Cells(actual, predicted, count)), int(count.sum())
    return Reading(tally, Rows(total, total, {}), Source("counts", tally_sha256(tally, list(index))))
