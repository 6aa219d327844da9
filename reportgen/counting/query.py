"""The tally query, written once in DuckDB's dialect: GROUP BY the raw values of every column at once."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from enum import IntEnum
from math import isfinite

import numpy as np

from reportgen.config.dataset import SliceRef
from reportgen.counting.cut_points import cut_points
from reportgen.counting.roles import Predictor, Roles
from reportgen.counting.spelling import meaning
from reportgen.counting.weights import band_sql, ratio_sql
from reportgen.sources.sql import (
    ONCE,
    UNREADABLE,
    Number,
    comma_use,
    day,
    double,
    identity,
    number,
    number_list,
    paired_off,
    text,
)
from reportgen.sources.table import Column

NOT_A_NUMBER = -1  # in place of the band of a slice with edges
UNDECIDED = 2  # in place of whether `where` keeps a row, when it rests on an empty cell
RATIO = "weight_ratio"
SCORE_BAND = "score_band"  # with no cut-off, it shows whether the truths that are missing follow the score
_BAND = "weight_band"
_INPUT = re.compile(r"\bin_\d+\b")
_LIST = re.compile(r'" list \d+"')
_LARGEST_LOGIT = 1e290  # infinite ones would give no number when subtracted
_LOWEST_EXPONENT = -700  # PostgreSQL refuses an exponential that underflows


class State(IntEnum):
    """Of one model's scores in one row."""

    SOUND = 0
    PARTLY_EMPTY = 1
    EMPTY = 2
    OUT_OF_RANGE = 3
    WRONG_SUM = 4
    ROUNDED = 5  # sound, once a probability a hair outside 0 to 1 is clipped
    SHARES = 6  # sound as logits, though they would also do as probabilities


USABLE = (State.SOUND, State.ROUNDED, State.SHARES)


class Query:
    """Cells are read once, as `inputs`. The `keys` to group by are expressions over those."""

    def __init__(
        self, roles: Roles, where: str | None, lacking: str | None, singles: Collection[str]
    ) -> None:
        """`where` and `lacking` (the side of a join that a row lacks) are SQL over the table.

        `singles` are the columns, as SQL, that hold 32-bit floats.
        """
        self.roles, self.where, self._singles = roles, where, set(singles)
        self._lists: dict[str, str] = {}  # columns of lists, parsed before their items are read
        self._inputs: dict[str, str] = {}
        self._worked_out: dict[str, str] = {}
        self._softmax: tuple[dict[str, str], ...] = ({}, {}, {})  # steps, each over those before it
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
            self.keys["day_key"] = self._input(
                day(roles[dataset.date], dataset.moment_format, dataset.timezone)
            )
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
        rows = rows or f"{self.roles.table.relation} AS source"
        if self._lists:
            rows = f"{_adding(self._lists, rows)} AS source"
        source = f"(SELECT {inputs} FROM {rows})"
        if self._worked_out:
            source = _adding(self._worked_out, f"{source} AS parsed")
        for step in filter(None, self._softmax):
            source = _adding(step, f"{source} AS {ONCE}")
        keys = [f"{self._if_kept(key)} AS {key}" for key in self.keys]
        return f"(SELECT {', '.join(keys + self.score_inputs + self._ratio)} FROM {source} AS cells) AS cases"

    def tally(self, *, also: Sequence[str] = (), only: str = "", rows: str = "") -> str:
        """The keys as text, the number of rows, and `also` these aggregates; of `only` some rows."""
        return self.grouped(f"{self.cases(rows)}{only and f' WHERE {only}'}", also)

    def grouped(self, cases: str, also: Sequence[str]) -> str:
        keys = [f"{self.as_text(key)} AS {key}" for key in self.keys]
        grouped = ", ".join(f"cases.{name}" for name in self.keys)
        selected = ", ".join([*keys, "count(*) AS n", *also])
        return f"SELECT {selected} FROM {cases} GROUP BY {grouped}"

    def as_text(self, key: str) -> str:
        value = text(f"cases.{key}")
        return identity(value) if key == "cluster_id" else value

    def inline(self, sql: str) -> str:
        """An expression over the inputs as one over the table, in which rows can be located."""
        cells = {name: cell for cell, name in self._inputs.items()}
        sql = _INPUT.sub(lambda found: f"({cells[found[0]]})", self._worked_out.get(sql, sql))
        return _LIST.sub(lambda found: self._lists.get(found[0], found[0]), sql)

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
        value = self._as_meant(column, number(column, absent, per_cent=probability), [*marks, *markers])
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
        logits = bool(model.answers.logits)
        marks = cut_points(model.answers, self.roles.plan)
        columns = self._items(model) if model.listed else model.columns
        numbers = [self._number(c, marks, probability=model.is_probability and not logits) for c in columns]
        self.model_numbers[model.number] = numbers
        self.keys[model.state_key] = _state(numbers, logits=logits)
        values = {at: value.sql for at, value in zip(model.scores, numbers, strict=True)}
        if logits:
            values = self._probabilities(model, values)
        self.scores |= {(model.number, at): name for at, name in values.items() if positive in (None, at)}
        if not model.is_probability:
            self._watch_commas(*model.scores.values())
        if model.answers.predicted:
            return
        if positive is not None and not model.answers.has_cut_off:
            answer = str(1 - positive)
            if (
                model.name is None
                and self.roles.dataset.missing == "exclude"
                and self.roles.dataset.has_truth
            ):
                self.keys[SCORE_BAND] = _rough(numbers[0])
        elif threshold is not None and positive is not None:
            above = 1 - positive if model.falling else positive
            answer = f"CASE WHEN {values[positive]} >= {double(threshold)} THEN {above} ELSE {1 - above} END"
        else:
            # The largest logit has a power of exactly 1.
            ranked = {at: f"power_{model.number}_{at}" for at in values} if logits else values
            largest = "1" if logits else self._largest(model, values.values())
            answer = f"CASE {largest} {' '.join(f'WHEN {name} THEN {at}' for at, name in ranked.items())} END"
        self.keys[model.predicted_key] = answer

    def _largest(self, model: Predictor, values: Iterable[str]) -> str:
        self._worked_out[name := f"largest_{model.number}"] = paired_off([*values], "greatest({}, {})")
        return name

    def _items(self, model: Predictor) -> list[Column]:
        """Of a column of lists. A list of another length is unreadable, unless it holds no number at all."""
        (column,), size = model.columns, len(model.scores)
        name = f'" list {column.position}"'
        self._lists[name] = number_list(column, self.roles.dataset.missing_values)
        items = [f"nullif({name}[{at}], 'NaN')" for at in range(1, size + 1)]
        items[0] = (
            f"CASE WHEN len({name}) = {size} THEN {items[0]} "
            f"WHEN list_min({name}) <= 'Infinity' THEN {double(UNREADABLE)} END"
        )
        if column.sql in self._singles:
            self._singles.update(items)
        return [replace(column, sql=item, kind="float") for item in items]

    def _probabilities(self, model: Predictor, logits: dict[int, str]) -> dict[int, str]:
        """The softmax, less the largest logit so that nothing overflows. A lone logit stands against 0."""

        def finite(logit: str) -> str:
            return f"greatest(least({logit}, {double(_LARGEST_LOGIT)}), {double(-_LARGEST_LOGIT)})"

        logits = {at: logits.get(at, double(0)) for at in range(len(self.roles.classes))}
        largest, (powers, sums, shares) = self._largest(model, logits.values()), self._softmax
        names = {at: f"{model.number}_{at}" for at in logits}
        sums[f"powers_{model.number}"] = total([f"power_{name}" for name in names.values()])
        for at, name in names.items():
            gap = f"{finite(logits[at])} - {finite(largest)}"
            powers[f"power_{name}"] = f"exp(greatest({gap}, {double(_LOWEST_EXPONENT)}))"
            shares[f"share_{name}"] = f"power_{name} / powers_{model.number}"
        return {at: f"share_{name}" for at, name in names.items()}


def _adding(columns: dict[str, str], rows: str) -> str:
    return f"(SELECT *, {', '.join(f'{sql} AS {name}' for name, sql in columns.items())} FROM {rows})"


def _rough(score: Number) -> str:
    """Rises with the score, in a few steps to each power of e."""
    steps, size = 2 if score.is_probability else 8, f"least(abs({score.sql}), {double(_LARGEST_LOGIT)})"
    level = f"sign({score.sql}) * floor({steps} * (ln(greatest({size}, {double(1e-30)})) + 70))"
    return f"CASE WHEN {score.is_sound} THEN CAST({level} AS INTEGER) END"


def total(values: Sequence[str]) -> str:
    return paired_off(values, "({} + {})")


def _state(numbers: list[Number], *, logits: bool) -> str:
    values = [value.sql for value in numbers]
    sound, empty = f"{State.SOUND}", f"{State.EMPTY}"
    exact = paired_off([f"{value} BETWEEN 0 AND 1" for value in values], "({} AND {})")
    slack = double(min(0.01 + 0.005 * len(values), 0.1))  # each may be rounded to two decimals
    adds_up = f"abs({total(values)} - 1) <= {slack}"
    if logits:
        shares = f"CASE WHEN {adds_up} THEN {State.SHARES} ELSE {sound} END" if values[1:] else State.SHARES
        sound = f"CASE WHEN {exact} THEN {shares} ELSE {sound} END"
    elif numbers[0].is_probability:
        sound = f"CASE WHEN {exact} THEN {sound} ELSE {State.ROUNDED} END"
        if values[1:]:
            sound = f"CASE WHEN {adds_up} THEN {sound} ELSE {State.WRONG_SUM} END"
    if values[1:]:
        none = f"{paired_off(values, 'coalesce({}, {})')} IS NULL"
        empty = f"CASE WHEN {none} THEN {empty} ELSE {State.PARTLY_EMPTY} END"
    all_sound = paired_off([value.is_sound for value in numbers], "({} AND {})")
    any_faulty = paired_off([value.is_faulty for value in numbers], "({} OR {})")
    return f"CASE WHEN {all_sound} THEN {sound} WHEN {any_faulty} THEN {State.OUT_OF_RANGE} ELSE {empty} END"
