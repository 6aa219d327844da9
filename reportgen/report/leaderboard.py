"""The model and its challengers, ranked."""

from reportgen.report.record import Record


class Leaderboard(Record, frozen=True):
    metric: str
