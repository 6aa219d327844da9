"""How many different values a column may hold before it is taken for a mistake."""

from collections.abc import Sequence

from reportgen.config.model import MAX_CLASSES
from reportgen.datasets.query import Query
from reportgen.datasets.roles import title
from reportgen.errors import DataError

MAX_GROUPS = 2_000  # of one slice
MAX_SPELLINGS = 4 * MAX_CLASSES  # of a label or slice column; past it, values are not even looked at
SLICE_ADVICE = (
    "Slice on a column with fewer values, or cut a numeric one, as in {column: age, edges: [40, 65]}."
)


def watched_keys(query: Query) -> list[str]:
    return [*query.roles.labels, *(key for ref, key in query.roles.slices.items() if not ref.edges)]


def too_many_values(query: Query, key: str, examples: Sequence[str | None]) -> DataError:
    roles = query.roles
    ref = roles.labels.get(key) or next(ref for ref, own in roles.slices.items() if own == key)
    shown = ", ".join(repr(value[:40]) for value in [value for value in examples[:4] if value][:3])
    advice = (
        "It holds ids or scores, not classes: is it the right column?"
        if key in roles.labels
        else SLICE_ADVICE
    )
    return DataError(
        f"{roles.table.name}: {title(roles[ref])!r} has more than {MAX_SPELLINGS:,} different values, "
        f"such as {shown}. {advice}"
    )
