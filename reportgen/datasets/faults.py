"""Says where in the data a fault first is. This scans again, so it is for errors only."""

from collections.abc import Collection

from reportgen.datasets.engine import literal
from reportgen.datasets.expressions import paired_off, text
from reportgen.datasets.groups import Groups, Mask
from reportgen.datasets.query import Query
from reportgen.datasets.table import Place
from reportgen.datasets.where_tree import draws_at_random
from reportgen.errors import DataError

_MOST_VALUES = 5_000  # in a condition


def cases_of(number: int) -> str:
    return f"{number:,} case{'' if number == 1 else 's'}"


def shown(value: str | None) -> str:
    value = value or ""
    return repr(value if len(value) <= 60 else value[:60] + "…")


class Locator:
    def __init__(self, query: Query, groups: Groups) -> None:
        self._query, self._groups = query, groups

    def error(self, faulty: Mask, message: str, *, also: str = "TRUE") -> DataError:
        return DataError(f"{self.first(faulty, also=also).where}: {message}")

    def first(self, faulty: Mask, value: str = "NULL", *, also: str = "TRUE") -> Place:
        """The first row of some groups that `also` meets a condition, and the SQL `value` there."""
        table = self._query.roles.table
        return table.locate(f"{self.condition(faulty)} AND {also}", value) or Place(table.name, None)

    def condition(self, chosen: Mask) -> str:
        """SQL over the table for the rows whose every key has a value that some of the chosen groups have."""
        query, terms = self._query, ["TRUE"]
        computed = {model.predicted_key for model in query.roles.models if not model.answers.predicted}
        if draws_at_random(query.roles.dataset.where):
            computed.add("kept")  # asked again, it would pick other rows
        for key, coded in self._groups.keys.items():
            values = coded.among(chosen)
            if (
                key in query.keys
                and key not in (*computed, "cluster_id")
                and len(values) < len(coded.values)
                and len(values) <= _MOST_VALUES
            ):
                terms.append(one_of(text(query.inline(query.keys[key])), values))
        return paired_off(terms, "({} AND {})")


def one_of(sql: str, values: Collection[str | None]) -> str:
    listed = [literal(value.replace("\0", "")) for value in values if value is not None]
    terms = [f"{sql} IN ({', '.join(listed)})"] if listed else []
    if None in values:
        terms.append(f"{sql} IS NULL")
    return f"({' OR '.join(terms) or 'FALSE'})"
