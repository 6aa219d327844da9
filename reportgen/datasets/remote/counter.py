"""Counting on another engine: one query for the counts, then what the scores need."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from reportgen.compute.tally import ScoreColumn
from reportgen.config.model import Config
from reportgen.datasets.account import Account
from reportgen.datasets.blanks import set_blanks_apart
from reportgen.datasets.cells import Arrangement, ScoreColumns
from reportgen.datasets.counter import Counter
from reportgen.datasets.groups import Coded, Groups
from reportgen.datasets.limits import MAX_SPELLINGS, too_many_values, watched_keys
from reportgen.datasets.model_scores import of_models
from reportgen.datasets.query import Query
from reportgen.datasets.remote.bins import binned_column
from reportgen.datasets.remote.evaluated import Evaluated
from reportgen.datasets.remote.server import Server, deadline
from reportgen.datasets.remote.table import RemoteTable
from reportgen.datasets.roles import Roles
from reportgen.datasets.scores import exact_scores
from reportgen.datasets.where_tree import draws_at_random

MAX_EXACT = 500_000  # scores: evaluated rows times columns. More are binned.


@contextmanager
def open_counter(server: Server, config: Config, name: str) -> Iterator[Counter]:
    try:
        with server.connected(), deadline(server.dataset.timeout, server.cancel, server.name):
            yield RemoteCounter(server, config, name)
    except Exception as error:
        # Not chained, as the engine's own error may quote the address.
        if explained := server.explain(error):
            raise explained from None
        raise


class RemoteCounter(Counter):
    def __init__(self, server: Server, config: Config, name: str) -> None:
        self.kind, self.engine, self._in_process = server.kind, server.engine, server.in_process
        self._table = table = RemoteTable(server)
        self.query = Query(Roles(config, name, table), table.where, None, table.singles)
        # Rows drawn at random cannot be looked at again, so their scores come back with the counts.
        drawn = draws_at_random(server.where) or draws_at_random(server.source)
        self._drawn = {name: array("d") for name in self.query.score_inputs if drawn}
        self._tally = ", ".join([self.query.tally(also=list(self._drawn)), *self._drawn])
        self.statement = table.translate(self._tally)
        self.row_security = server.hides_rows(self.statement)

    def count(self) -> Groups:
        keys = list(self.query.keys)
        limits = [MAX_SPELLINGS if key in watched_keys(self.query) else np.inf for key in keys]
        seen: list[dict[str | None, int]] = [{} for _ in keys]
        codes, rows = [array("i") for _ in keys], array("q")
        for row in self._table.run(self._tally):
            rows.append(row[len(keys)])
            for column, score in zip(self._drawn.values(), row[len(keys) + 1 :], strict=True):
                column.append(score or 0.0)
            for key, value, known, own, limit in zip(keys, row, seen, codes, limits, strict=False):
                own.append(known.setdefault(value, len(known)))
                if len(known) > limit:
                    raise too_many_values(self.query, key, list(known))
        coded = {
            key: Coded(list(known), np.asarray(own))
            for key, known, own in zip(keys, seen, codes, strict=True)
        }
        clusters = None
        if ids := coded.get("cluster_id"):
            places = {id_: place for place, id_ in enumerate(sorted(filter(None, ids.values)))}
            clusters = ids.map(lambda id_: places.get(id_ or "", -1))
        return set_blanks_apart(self.query, Groups(coded, np.asarray(rows), clusters), self._table.run)

    def scores(self, account: Account, arrangement: Arrangement) -> ScoreColumns:
        if self._drawn:
            pieces = {name: [np.asarray(column)] for name, column in self._drawn.items()}
            entries = np.ones_like(account.groups.rows)
            cases = account.weights * account.groups.rows
            columns = exact_scores(pieces, entries, arrangement.cell_of_group, cases)
            return {key: columns[name] for key, name in self.query.scores.items()}
        evaluated = Evaluated(self._table, self.query, account, arrangement)
        size = account.groups.rows[account.evaluated].sum() * len(self.query.score_inputs)
        if size <= MAX_EXACT or self._in_process:
            return of_models(evaluated.exact_scores(), account, arrangement)
        models = self.query.roles.models
        binned = {key: binned_column(evaluated, models[key[0]], key[1]) for key in self.query.scores}
        if len(binned) == 1:
            ((key, column),) = binned.items()
            # Where every bin holds one value, as with rounded scores, nothing was lost.
            if np.isin(column.values, column.unmixed).all():
                return {key: ScoreColumn(column.sizes, column.values, column.weights)}
        return binned
