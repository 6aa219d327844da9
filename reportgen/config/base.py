"""What all parts of the config share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    """A mapping in the config. Scalars arrive as the text that was typed; each field decides its type."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )


Text = Annotated[str, Field(min_length=1)]
