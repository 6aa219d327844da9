"""A bound that the model must keep, declared before the data is seen."""

from typing import Literal

from pydantic import Field

from reportgen.config.base import Section, Text


class Requirement(Section):
    metric: Text | None = Field(None, description="With beats, the default is accuracy.")
    min: float | None = None
    max: float | None = None
    beats: Text | None = Field(None, description="baseline, or the name of a challenger.")
    dataset: Text | None = Field(None, description="Default: the first.")
    class_: Text | None = Field(None, alias="class")
    each: Text | None = Field(None, description="A slice, every group of which must keep the bound.")
    basis: Literal["interval", "estimate"] = "interval"
