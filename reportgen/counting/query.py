"""The tally query, written once in DuckDB's dialect: GROUP BY the raw values of every column at once."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from enum import IntEnum
from math import isfinite

import numpy as np

from reportgen.config.dataset import SliceRef
from reportgen.counting.roles import Predictor, Roles
from reportgen.counting.spelling import meaning
from reportgen.counting.weights import band_sql, ratio_sql
from reportgen.sources.sql import Number, comma_use, day, double, identity, number, paired_off, text
from reportgen.sources.table import Column

NOT_A_NUMBER = -1  # in place of the band of a slice with edges
UNDECIDED = 2  # in place of whether `where` keeps a row, when it rests on an empty cell
RATIO = "weight_ratio"
_BAND = "weight_band"
_INPUT = re.compile(r"\bin_\d+\b")


class State(IntEnum):
    """Of one model's scores in one row."""

    SOUND = 0
    PARTLY_EMPTY = 1
    EMPTY = 2
    OUT_OF_RANGE = 3
    WRONG_SUM = 4
    ROUNDED = 5  # sound, once a probability a hair outside 0 to 1 is clipped


class Query:
    """Cells are read once, as `inputs`. The `keys` to group by are expressions over those."""

    def __init__(
        self, roles: Roles, where: str | None, lacking: str | None, singles: Collection[str]
    ) -> None:
        """`where` and `lacking` (the side of a join that a row lacks) are SQL over the table.

        `singles` are the columns, as SQL, that hold 32-bit floats.
        """
        self.roles, self.where, self._singles = roles, where, singles
        self._inputs: dict[str, str] = {}
        self._worked_out: dict[str, str] = {}
        self.commas: dict[str, Column] = {}  # by key: text columns where 1,234 could be read in two ways
        self.scores: dict[tuple[int, int], str] = {}  # the input that holds each model's score for a class
        self.model_numbers: dict[int, list[Number]] = {}  # of all its columns of scores, by model

        dataset = roles.dataset
        self.keys = {key: self._input(roles[ref].sql) for key, ref in roles.labels.items()}
        self.keys.setdefault("actual", "0")  # until the truth is known, a stand-in that is never reported
        for model in roles.models:
            if model.scores:
                self._add_scores(model)
        for ref, key in roles.slices.items():
            self.keys[key] = self._band(ref) if ref.edges else self._input(roles[ref].sql)
        if dataset.date:
            self.keys["day_key"] = self._input(day(roles[dataset.date], dataset.date_format))
        if dataset.cluster:
            self.keys["cluster_id"] = self._input(roles[dataset.cluster].sql)
        if lacking:
            self.keys["lacking"] = self._input(lacking)
        if where:
            # Written once, as random() < 0.5 answers anew each time. NOT makes a truth value of any number.
            self.keys["kept"] = self._input(f"coalesce(1 - CAST(NOT {where} AS INTEGER), {UNDECIDED})")
        if dataset.count:
            self.keys["repeats"] = self._input(roles[dataset.count].sql)
        self._ratio: list[str] = []
        if dataset.weight:
            self._watch_commas(roles[dataset.weight])
            weight = self._input(number(roles[dataset.weight], dataset.missing_values))
            self._worked_out[_BAND], self.keys["band"] = band_sql(weight), _BAND
            self._ratio = [f"{ratio_sql(weight, _BAND)} AS {RATIO}"]

    @property
    def row_inputs(self) -> list[str]:
        """What is kept of each row, if there are scores."""
        return self.score_inputs + [RATIO] * bool(self._ratio and self.scores)

    @property
    def sums(self) -> list[str]:
        return [f"CAST(sum({RATIO}) AS BIGINT) AS ratios"] * len(self._ratio)

    @property
    def score_inputs(self) -> list[str]:
        return list(dict.fromkeys(self.scores.values()))

    def cases(self, rows: str = "") -> str:
        """The keys and the scores of each row of the table, or of some `rows` of it: what follows FROM."""
        inputs = ", ".join(f"{sql} AS {name}" for sql, name in self._inputs.items())
        source = f"(SELECT {inputs} FROM {rows or f'{self.roles.table.relation} AS source'})"
        if self._worked_out:
            once = ", ".join(f"{sql} AS {name}" for name, sql in self._worked_out.items())
            source = f"(SELECT *, {once} FROM {source} AS parsed)"
        keys = [f"{self._if_kept(key)} AS {key}" for key in self.keys]
        return f"(SELECT {', '.join(keys + self.score_inputs + self._ratio)} FROM {source} AS cells) AS cases"

    def tally(self, *, also: Sequence[str] = (), only: str = "", rows: str = "") -> str:
        """The keys as text, the number of rows, and `also` these aggregates; of `only` some rows."""
        keys = [f"{self.as_text(key)} AS {key}" for key in self.keys]
        grouped = ", ".join(f"cases.{name}" for name in self.keys)
        selected = ", ".join([*keys, "count(*) AS n", *also])
        return f"SELECT {selected} FROM {self.cases(rows)}{only and f' WHERE {only}'} GROUP BY {grouped}"

    def as_text(self, key: str) -> str:
        value = text(f"cases.{key}")
        return identity(value) if key == "cluster_id" else value

    def inline(self, sql: str) -> str:
        """An expression over the inputs as one over the table, in which rows can be located."""
        cells = {name: cell for cell, name in self._inputs.items()}
        return _INPUT.sub(lambda found: f"({cells[found[0]]})", self._worked_out.get(sql, sql))

    def _if_kept(self, key: str) -> str:
        """Rows that `where` leaves out are only counted, whatever they hold."""
        if self.where is None or key in ("kept", "repeats", "lacking"):
            return self.keys[key]
        kept = f"{self.keys['kept']} > 0"
        return f"CASE WHEN {kept} THEN {self.keys[key]} END"

    def _input(self, sql: str) -> str:
        return self._inputs.setdefault(sql, f"in_{len(self._inputs)}")

    def _number(self, column: Column, marks: Sequence[float], *, probability: bool) -> Number:
        absent = self.roles.dataset.missing_values
        figures = (meaning(word) for word in absent if not word.isalpha())  # false means 0 only as a label
        markers = [float(figure) for figure in figures if isinstance(figure, Decimal)]
        # Where the label 0 stands for no answer, a probability of 0 is still one.
        markers = [m for m in markers if isfinite(m) and not (probability and 0 <= m <= 1)]
        value = self._as_meant(column, number(column, absent), [*marks, *markers])
        return Number(self._input(value), probability, markers)

    def _as_meant(self, column: Column, value: str, marks: Sequence[float]) -> str:
        """A 32-bit 0.7 is a little under 0.7, but is meant to reach a threshold or an edge there."""
        if column.sql in self._singles:
            with np.errstate(over="ignore"):
                stored = {
                    float(np.float32(mark)): mark for mark in marks if float(str(np.float32(mark))) == mark
                }
            if meant := " ".join(f"WHEN {double(near)} THEN {double(mark)}" for near, mark in stored.items()):
                value = f"CASE {value} {meant} ELSE {value} END"
        return value

    def _watch_commas(self, column: Column) -> None:
        if column.kind == "text":
            key = f"comma_{column.position}"
            self.commas[key], self.keys[key] = column, self._input(comma_use(column))

    def _band(self, ref: SliceRef) -> str:
        column = self.roles[ref]
        self._watch_commas(column)
        value = self._number(column, ref.edges, probability=False)
        bands = " ".join(f"WHEN {value.sql} < {double(edge)} THEN {at}" for at, edge in enumerate(ref.edges))
        return (
            f"CASE WHEN {value.is_sound} THEN CASE {bands} ELSE {len(ref.edges)} END "
            f"WHEN {value.is_faulty} THEN {NOT_A_NUMBER} END"
        )

    def _add_scores(self, model: Predictor) -> None:
        threshold, positive = model.answers.threshold, self.roles.positive
        marks = () if threshold is None else (threshold,)
        numbers = [self._number(c, marks, probability=model.is_probability) for c in model.scores.values()]
        self.model_numbers[model.number] = numbers
        values = {at: value.sql for at, value in zip(model.scores, numbers, strict=True)}
        self.scores |= {(model.number, at): name for at, name in values.items() if positive in (None, at)}
        self.keys[model.state_key] = _state(numbers)
        if not model.is_probability:
            self._watch_commas(*model.scores.values())
        if model.answers.predicted:
            return
        if positive is not None and not model.answers.has_cut_off:
            answer = str(1 - positive)
        elif threshold is not None and positive is not None:
            above = 1 - positive if model.falling else positive
            answer = f"CASE WHEN {values[positive]} >= {double(threshold)} THEN {above} ELSE {1 - above} END"
        else:
            self._worked_out[largest := f"largest_{model.number}"] = paired_off(
                [*values.values()], "greatest({}, {})"
            )
            answer = f"CASE {largest} {' '.join(f'WHEN {name} THEN {at}' for at, name in values.items())} END"
        self.keys[model.predicted_key] = answer


def total(values: Sequence[str]) -> str:
    return paired_off(values, "({} + {})")


def _state(numbers: list[Number]) -> str:
    values = [value.sql for value in numbers]
    sound, empty = f"{State.SOUND}", f"{State.EMPTY}"
    if numbers[0].is_probability:
        exact = paired_off([f"{value} BETWEEN 0 AND 1" for value in values], "({} AND {})")
        sound = f"CASE WHEN {exact} THEN {sound} ELSE {State.ROUNDED} END"
    if len(values) > 1:
        slack = double(min(0.01 + 0.005 * len(values), 0.1))  # each may be rounded to two decimals
        sound = f"CASE WHEN abs({total(values)} - 1) <= {slack} THEN {sound} ELSE {State.WRONG_SUM} END"
        none = f"{paired_off(values, 'coalesce({}, {})')} IS NULL"
        empty = f"CASE WHEN {none} THEN {empty} ELSE {State.PARTLY_EMPTY} END"
    all_sound = paired_off([value.is_sound for value in numbers], "({} AND {})")
    any_faulty = paired_off([value.is_faulty for value in numbers], "({} OR {})")
    return f"CASE WHEN {all_sound} THEN {sound} WHEN {any_faulty} THEN {State.OUT_OF_RANGE} ELSE {empty} END"
