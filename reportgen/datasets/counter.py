"""What reading a dataset asks of an engine, near or far."""

from abc import ABC, abstractmethod
from typing import Literal

from reportgen.datasets.account import Account
from reportgen.datasets.cells import Arrangement, ScoreColumns
from reportgen.datasets.groups import Groups
from reportgen.datasets.query import Query


class Counter(ABC):
    """An opened source, with the query that counts it."""

    kind: Literal["files", "frame", "database", "spark"]
    engine: str  # name and version
    query: Query
    statement: str | None = None  # what a database ran
    row_security: bool = False  # a policy of the database may have hidden rows

    @abstractmethod
    def count(self) -> Groups: ...

    @abstractmethod
    def scores(self, account: Account, arrangement: Arrangement) -> ScoreColumns:
        """For a query that has any."""
