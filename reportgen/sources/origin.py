"""All that a source is told."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from reportgen.config.dataset import Dataset
from reportgen.config.window import fill_dates, window_days


@dataclass(frozen=True)
class Origin:
    name: str
    dataset: Dataset
    folder: Path  # what its paths are relative to
    as_of: date
    frame: object | None = None  # it takes the place of the dataset's own source

    @property
    def key(self) -> str:
        return f"datasets.{self.name}"

    @property
    def window(self) -> tuple[date, date] | None:
        return window_days(self.dataset.window, self.as_of, self.dataset.lag)

    def dated(self, path: str) -> str:
        return fill_dates(path, self.as_of, self.window)
