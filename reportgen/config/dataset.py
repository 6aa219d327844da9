"""One dataset: where its rows are and what its columns mean."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    model_serializer,
    model_validator,
)

from reportgen.config.base import Section, Text
from reportgen.config.window import Window
from reportgen.report.parts import PeriodUnit

MAX_CASES = 2**53  # counts above it are not exact in JSON or in floating point


class ColumnRef(Section):
    """A column, by name or by position."""

    column: Text | None = None
    position: int | None = Field(None, ge=1, description="Counted from 1.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.column is None) == (self.position is None):
            raise ValueError("give either column or position")
        return self

    def __str__(self) -> str:
        return self.column or f"column {self.position}"


class LabelRef(ColumnRef):
    values: dict[str, Text] = Field({}, description="What this column writes for each class: value: class.")


class SliceRef(ColumnRef):
    edges: tuple[float, ...] = Field((), description="Cut a numeric column here. An edge starts a group.")

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if list(self.edges) != sorted(set(self.edges)):
            raise ValueError("edges must rise")
        return self


class KeyRef(ColumnRef):
    """A column of a join's key. A position is the same in each file."""

    @model_serializer
    def _as_written(self) -> str | dict[str, int | None]:
        return self.column or {"position": self.position}


def _named(value: Any) -> Any:
    return {"column": value} if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("is not a time zone; write one like UTC or Europe/Paris") from None


def _date_format(pattern: str) -> str:
    """strptime fills in whatever a format leaves open, with January 1900."""
    sample = datetime(2026, 11, 23, tzinfo=UTC)
    try:
        read = (
            datetime.strptime(sample.strftime(pattern), pattern) if re.search("%[YyGcx]", pattern) else None
        )
    except (ValueError, re.error):
        read = None
    if pattern != "%Y" and (read is None or (read.year, read.month) != (sample.year, sample.month)):
        raise ValueError(
            "is not a format that fixes the year and month, like %d/%m/%Y; a week needs its weekday"
        )
    return pattern


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("is not a text encoding; write one like windows-1252 or utf-16") from None
    return name


AnyColumn = Annotated[ColumnRef, BeforeValidator(_named, str | ColumnRef)]
LabelColumn = Annotated[LabelRef, BeforeValidator(_named, str | LabelRef)]
SliceColumn = Annotated[SliceRef, BeforeValidator(_named, str | SliceRef)]
KeyColumn = Annotated[KeyRef, BeforeValidator(_named, str | KeyRef)]
Slice = Annotated[
    tuple[SliceColumn, ...], Field(min_length=1), BeforeValidator(_listed, SliceColumn | list[SliceColumn])
]
Count = Annotated[int, Field(ge=0, le=MAX_CASES)]
CountOrRow = Annotated[
    Annotated[Count, Tag("<count>")] | Annotated[dict[Text, Count], Tag("<row>")],
    Discriminator(lambda value: "<row>" if isinstance(value, dict) else "<count>"),
]


def slice_name(columns: tuple[SliceRef, ...]) -> str:
    return " × ".join(map(str, columns))


class FileSource(Section):
    path: Text | None = Field(None, description="A file, a glob or a Parquet folder, relative to the config.")
    encoding: Annotated[Text, AfterValidator(_text_encoding)] | None = Field(
        None, description="Of a text file. Default: UTF-8."
    )
    sheet: Text | None = Field(None, description="Of a workbook.")


class Join(FileSource):
    """A second file, matched row to row on a key."""

    path: Text
    key: Annotated[
        tuple[KeyColumn, ...], Field(min_length=1), BeforeValidator(_listed, KeyColumn | list[KeyColumn])
    ]


SCORE_KEYS = ("probability", "confidence", "score", "probabilities")


class Answers(Section):
    """The columns that hold what a model said."""

    predicted: LabelColumn | None = None
    probability: AnyColumn | None = Field(None, description="Of the positive class, from 0 to 1.")
    confidence: AnyColumn | None = Field(None, description="The probability of the class in predicted.")
    score: AnyColumn | None = Field(None, description="Any number that is higher for the positive class.")
    probabilities: dict[Text, AnyColumn] = Field({}, description="class: column, for every class.")
    threshold: float | None = Field(None, description="A score at or above it is a positive prediction.")

    @property
    def has_probabilities(self) -> bool:
        return bool(self.probability or self.confidence or self.probabilities)

    @property
    def has_scores(self) -> bool:
        return self.has_probabilities or self.score is not None


class Dataset(Answers, FileSource):
    description: Text | None = Field(None, description="Markdown.")
    counts: dict[Text, CountOrRow] | None = Field(
        None, description="tp, fp, fn and tn; or actual: {predicted: count}."
    )
    database: Text | None = Field(None, description="A SQLAlchemy URL, usually ${VARIABLE}.")
    spark: Text | None = Field(None, description="A Spark master or Spark Connect URL.")
    table: Text | None = None
    query: Text | None = None
    timeout: float = Field(600, gt=0, description="Seconds that a database or Spark may take.")
    join: Join | None = None
    where: Text | None = Field(None, description="A SQL condition; other rows are left out and counted.")

    actual: LabelColumn | None = Field(None, description="The column that holds the truth.")
    count: AnyColumn | None = Field(None, description="How many cases each row stands for.")
    missing: Literal["refuse", "exclude"] = "refuse"
    missing_values: Annotated[tuple[Text, ...], BeforeValidator(_listed, str | list[str])] = Field(
        (), description="Labels, scores and dates that stand for an empty cell, such as NA or -999."
    )
    cluster: AnyColumn | None = Field(None, description="Rows that share it are not independent.")
    slices: Annotated[tuple[Slice, ...], BeforeValidator(_listed, SliceColumn | list[Slice])] = ()
    challengers: dict[Text, Answers] = Field({}, description="Other models, on the same rows.")

    date: AnyColumn | None = None
    date_format: Annotated[Text, AfterValidator(_date_format)] | None = Field(
        None, description="Such as %d/%m/%Y."
    )
    timezone: Annotated[Text, AfterValidator(_time_zone)] = "UTC"
    period: PeriodUnit | None = None
    window: Window | None = None
