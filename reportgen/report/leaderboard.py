"""The model and its challengers, ranked."""

from reportgen.report.record import Metric, Record


class Placing(Record, frozen=True):
    challenger: str | None  # None: the model itself
    rank: int | None  # equal values share one; None where the metric is undefined
    # Its value minus the first's. The interval allows for every pair of models having been compared.
    gap: Metric | None = None
    behind: bool = False  # that interval excludes zero


class Leaderboard(Record, frozen=True):
    metric: str
    standings: list[Placing]  # the best first
