"""A bound that the model must keep, declared before the data is seen."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from reportgen.config.base import Section, Text
from reportgen.config.dataset import ColumnRef

# By spelling alone, the nearest name to "sensitivity" would be "specificity".
_ALSO_CALLED = {
    **dict.fromkeys(("sensitivity", "sensibilité", "sensibilite", "rappel", "tpr"), "recall"),
    **dict.fromkeys(("ppv", "vpp", "précision"), "precision"),
    **dict.fromkeys(("tnr", "spécificité"), "specificity"),
    "vpn": "npv",
    "justesse": "accuracy",
}


def _usual_name(metric: str) -> str:
    return _ALSO_CALLED.get(metric.lower(), metric.lower())


def _slice_name(value: Any) -> Any:
    by_position = isinstance(value, dict) and value.keys() == {"position"}
    return f"column {value['position']}" if by_position else value


class Requirement(Section):
    metric: Annotated[Text, AfterValidator(_usual_name)] | None = Field(
        None, description="With beats, the default is accuracy."
    )
    min: float | None = None
    max: float | None = None
    beats: Text | None = Field(None, description="baseline, or the name of a challenger.")
    dataset: Text | None = Field(None, description="Default: the first.")
    class_: Text | None = Field(None, alias="class")
    each: Annotated[Text, BeforeValidator(_slice_name, str | ColumnRef)] | None = Field(
        None, description="A slice, every group of which must keep the bound."
    )
    among: Literal["answered"] | None = Field(None, description="Do not count unanswered cases as errors.")
    basis: Literal["interval", "estimate"] = "interval"
