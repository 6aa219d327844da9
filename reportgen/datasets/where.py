"""The user's `where` on local data. A text file has no types, yet `age >= 18` must work on it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations, islice

import duckdb
from duckdb import DuckDBPyConnection

from reportgen.config.dataset import ColumnRef
from reportgen.datasets.columns import find_column, matching_columns, offer_columns
from reportgen.datasets.expressions import ABSENT, THOUSANDS, comma_use
from reportgen.datasets.table import Column, Table
from reportgen.errors import ConfigError, DataError

_TOKEN = re.compile(r"""'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/|"(?:[^"]|"")*"|\w+|[<>=!:]+|\S|\s+""", re.DOTALL)
# A condition's shape has a character a token: c is a column, 0 a number, < an ordering, = an equality,
# b BETWEEN, and & what parts one comparison from the next.
_SHAPES = {
    word: shape
    for shape, words in {
        "<": "< <= > >=",
        "=": "= == <> != in not",
        "(": "( - .",
        "b": "between",
        "&": "and or when then",
    }.items()
    for word in words.split()
}
_EQUAL_TO_NUMBER = re.compile(r"c=+\(*0|0=c")
_ORDERING = re.compile(r"[^&]*(?:<[^&]*|b[^&]*&[^&]*)")
_LOCAL_DATE = re.compile(r"[0-9]{1,2}[/. -]+(?:[0-9]{1,2}|[^\W0-9]+)[/. -]+[0-9]{2}")
_PEEK = 100_000  # rows in which to look for a comma that can only be decimal
_RESERVED = frozenset(
    "and as case cast else end false from in is like not null or select then true when between".split()  # noqa: SIM905
)
_MOST_TRIES = 200


def check_condition(where: str, key: str) -> str:
    """One expression and no more, closed so that a trailing comment ends with it."""
    try:
        duckdb.SQLExpression(where)
    except duckdb.Error as error:
        raise ConfigError(f"{key}: {where!r} is not a SQL condition. {str(error).splitlines()[0]}") from None
    return f"({where}\n)"


@dataclass(frozen=True)
class Condition:
    key: str  # in the config, for messages
    table: Table
    tokens: list[str | Column]

    @classmethod
    def parse(cls, where: str, key: str, table: Table) -> "Condition":
        words = _TOKEN.findall(check_condition(where, key))
        tokens: list[str | Column] = []
        for at, word in enumerate(words):
            before, after = _neighbour(words[:at][::-1]), _neighbour(words[at + 1 :])
            name = word[1:-1].replace('""', '"') if word[0] == '"' else word
            # A function, a type or a date part may share a column's name, as in DATE '2026-01-01'.
            grammar = (
                after == "("
                or after.startswith("'")
                or after.lower() == "from"
                or before.lower() in ("as", "::")
            )
            bare = word.isidentifier() and word.lower() not in _RESERVED and not grammar
            ref = ColumnRef(column=name) if name and (bare or word[0] == '"') else None
            tokens.append(
                find_column(table, ref, key) if ref and matching_columns(table.columns, ref) else word
            )
        return cls(key, table, tokens)

    @property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(token for token in self.tokens if isinstance(token, Column)))

    def sql(self, connection: DuckDBPyConnection) -> str:
        """Text stays text, but for the columns that the condition compares or needs as numbers or dates."""
        texts = [column for column in self.columns if column.kind == "text"]
        typed = {column: cast for column in texts if (cast := _cast(connection, self.table, column))}
        ordered = self._columns_in(_ORDERING)
        # The first value of each column that is put in order and holds neither numbers nor ISO dates.
        words = {c: _first(connection, self.table, c) for c in texts if c in ordered and c not in typed}
        self._refuse_ordered_text_dates(words)
        # These would bind as text, and then 10 is less than 9, or 39.6 is rounded to equal 40.
        likely = (ordered | self._columns_in(_EQUAL_TO_NUMBER)) & set(typed)
        changes = (some for size in range(len(typed) + 1) for some in combinations(typed, size))
        failure = None
        for some in islice(changes, _MOST_TRIES):
            sql = self._written({column: typed[column] for column in likely.symmetric_difference(some)})
            try:
                connection.sql(f"SELECT 1 FROM {self.table.relation} AS source WHERE {sql}")
            except (duckdb.BinderException, duckdb.CatalogException) as error:
                failure = failure or error
            else:
                return sql
        if words and "Cannot compare" in str(failure):
            column, value = next(iter(words.items()))
            raise DataError(
                f"{self.key}: {column.name!r} is compared as a number or a date, "
                f"but its first value in {self.table.name} is {value[:30]!r}."
            )
        raise ConfigError(f"{self.key}: {self._explained(str(failure))}")

    def _refuse_ordered_text_dates(self, first_values: dict[Column, str]) -> None:
        if any(isinstance(token, str) and "strptime" in token.lower() for token in self.tokens):
            return
        for column, value in first_values.items():
            if _LOCAL_DATE.match(value):
                raise ConfigError(
                    f"{self.key}: {column.name!r} holds dates such as {value[:30]!r}, which SQL would "
                    f"put in the wrong order. Use date and window, or strptime({column.sql}, '%d/%m/%Y')."
                )

    def _written(self, casts: dict[Column, str]) -> str:
        def cell(column: Column) -> str:
            return casts.get(column) or (f"trim({column.sql})" if column.kind == "text" else column.sql)

        return "".join(cell(token) if isinstance(token, Column) else token for token in self.tokens)

    def _columns_in(self, use: re.Pattern[str]) -> set[Column]:
        solid = [token for token in self.tokens if isinstance(token, Column) or token.strip()]
        shape = "".join(
            "c"
            if isinstance(token, Column)
            else _SHAPES.get(token.lower(), "0" if token[0].isdigit() else " ")
            for token in solid
        )
        return {
            token
            for found in use.finditer(shape)
            for token in solid[found.start() : found.end()]
            if isinstance(token, Column)
        }

    def _explained(self, error: str) -> str:
        if unknown := re.search(r'column "+(.+?)"+ (was )?not found', error):
            offer = offer_columns(unknown[1], [column.name for column in self.table.columns])
            return f"{self.table.name} has no column {unknown[1]!r}. Text goes in 'single quotes'. {offer}"
        return error.splitlines()[0]


def _neighbour(words: Collection[str]) -> str:
    return next((word for word in words if word.strip()), "")


def _filled(column: Column) -> str:
    return f"CASE WHEN trim({column.sql}) NOT IN {ABSENT} THEN trim({column.sql}) END"


def _first(connection: DuckDBPyConnection, table: Table, column: Column) -> str:
    cell = _filled(column)
    row = connection.execute(
        f"SELECT {cell} FROM {table.relation} AS source WHERE {cell} IS NOT NULL LIMIT 1"
    ).fetchone()
    return row[0] if row else ""


def _cast(connection: DuckDBPyConnection, table: Table, column: Column) -> str | None:
    """The column as the type of its first value. A later misfit is an error, and is not filtered out."""
    cell, rows = _filled(column), f"{table.relation} AS source"
    iso = f"CASE WHEN regexp_matches({cell}, '^[0-9]{{4}}') THEN {cell} ELSE 'not year first: ' || {cell} END"
    cells = {"DOUBLE": f"replace({cell}, ',', '.')", "TIMESTAMPTZ": iso, "BOOLEAN": cell}
    fits = ", ".join(f"TRY_CAST({sql} AS {type_}) IS NOT NULL" for type_, sql in cells.items())
    first = connection.execute(f"SELECT {fits} FROM {rows} WHERE {cell} IS NOT NULL LIMIT 1").fetchone()
    type_ = next((type_ for type_, fitting in zip(cells, first or (True,), strict=False) if fitting), None)
    if type_ == "DOUBLE":
        uses = f"SELECT bool_or(use = 0) FROM (SELECT {comma_use(column)} AS use FROM {rows} LIMIT {_PEEK})"
        if not connection.execute(uses).fetchall()[0][0]:
            doubt = f"error('the comma of ' || {cell} || ' could mark decimals or thousands.')"
            cells[type_] = (
                f"CASE WHEN regexp_matches({cell}, '{THOUSANDS}') THEN {doubt} ELSE {cells[type_]} END"
            )
    return type_ and f"CAST({cells[type_]} AS {type_})"
